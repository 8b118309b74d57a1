"""How long replay takes, and what live chat feels of it. Run `python -m benchmarks.replay`.

It orders pizzas from the demo on a real server, seven turns and a tool call each, and replays those.
"""

import argparse
import copy
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from flows import templates
from flows.engine.values import JsonObject
from tests.support.server import Server

ORDER = (None, "Margherita", "Large", "2", "Delivery", "12 Harbour Street", "yes")
FLOW = templates.export("pizza")["_visualFlow"]


def edited(node_id: str, **data: str) -> JsonObject:
    flow = copy.deepcopy(FLOW)
    next(node for node in flow["nodes"] if node["id"] == node_id)["data"] |= data
    return flow


DRAFTS = {
    "unchanged": FLOW,
    "new greeting": edited("start", messageContent="Hello!"),
    "new last words": edited("placed", content="Thanks!"),
}


def order(server: Server, count: int) -> None:
    with server.socket() as chat:
        for _ in range(count):
            session = {"botId": "pizza", "sessionId": None}
            for message in ORDER:
                session = {"sessionId": chat.turn(message, **session)["sessionId"]}
            chat.frames.clear()


def live_turns(server: Server, is_done: Callable[[], bool]) -> str:
    """The time that another bot's turns take, at 50 a second."""
    taken = []
    with server.socket("lead-form") as chat:
        while len(taken) < 2 or not is_done():
            began = time.perf_counter()
            chat.turn("Hello", restart=True)
            taken.append((time.perf_counter() - began) * 1000)
            time.sleep(0.02)
    return f"live turn p50 {statistics.median(taken):.1f} ms, slowest {max(taken[1:]):.1f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=1000)
    count = parser.parse_args().conversations
    with Server("--demo") as server, ThreadPoolExecutor(1) as thread:
        order(server, count)
        until = time.monotonic() + 2
        print(f"{'no replay':16}{live_turns(server, lambda: time.monotonic() > until)}")
        for name, flow in DRAFTS.items():
            replay = thread.submit(server.create, "/api/bots/pizza/replay", flow=flow, limit=count)
            felt, report = live_turns(server, replay.done), replay.result()
            print(f"{name:16}{felt}; {report['total']} replayed in {report['ms']} ms, {report['same']} same")


if __name__ == "__main__":
    main()
