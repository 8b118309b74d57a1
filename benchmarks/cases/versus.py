"""The same conversations on LiteBot and on LangGraph."""

import sys
from collections.abc import AsyncIterator
from importlib.metadata import version

from benchmarks.bench import Bench
from benchmarks.callers import Caller, Socket
from benchmarks.conversations import ORDER, steps
from benchmarks.table import Row, at_least
from tests.support.server import Server

# A conversation, its callers, and the least ratio on each server.
RACES: list[tuple[str, type[Caller], int, dict[str, float]]] = [
    ("order", Socket, 64, {"daphne": 7, "uvicorn": 10}),
    ("order", Caller, 64, {"daphne": 4, "uvicorn": 7}),
    ("order", Socket, 1, {"daphne": 2, "uvicorn": 2.5}),
    ("order", Caller, 1, {"daphne": 1.5, "uvicorn": 2}),
    ("steps", Socket, 1, {"daphne": 20, "uvicorn": 20}),
]
NAMES = {"order": "A three-turn order with a tool call", "steps": "A turn of 100 steps"}


async def versus(bench: Bench) -> AsyncIterator[Row]:
    peer = Server(LANGSMITH_TRACING="false")
    listening = ["--port", str(peer.port), "--no-access-log"]
    peer.launch([sys.executable, "-m", "uvicorn", "benchmarks.peer:application", *listening])
    bench.adopt(peer)
    bots = {"order": bench.publish(ORDER, id="order"), "steps": bench.publish(steps(100), id="steps")}

    for name, kind, callers, targets in RACES:
        ours, theirs = await bench.time(
            bench.talking(bots[name], kind, callers),
            bench.talking(bots[name], kind, callers, peer, bench.connect(peer.url)),
            seconds=1,
        )
        ratio = ours.per_second / theirs.per_second
        yield Row(
            f"{NAMES[name]}, {kind.label}, {callers} at a time",
            ours.as_rate,
            f"LangGraph {version('langgraph')}: {theirs.as_rate}",
            ratio,
            at_least(targets[bench.options.server], "×", ratio),
        )
