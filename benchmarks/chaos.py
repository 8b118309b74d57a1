"""What crashes cost. Run `python -m benchmarks.chaos --kills 200`; it exits with 1 if anything was lost.

Callers place orders at two servers, some of them twice at once, and resend whatever gets no reply. Meanwhile
the servers are killed, and PostgreSQL and Redis are restarted. Then the transcripts, and what the shop
received, are compared with what the callers were told. The seed fixes every choice, though not the timing.
"""

import argparse
import json
import math
import signal
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import count
from random import Random
from threading import Event, Lock

import httpx2
import psycopg
from prometheus_client.parser import text_string_to_metric_families

from flows.engine.values import JsonObject
from tests.support.api import Answer, ApiStandIn
from tests.support.conversations import data_of
from tests.support.flows import ask, chain, draw, end, node, say, start
from tests.support.server import Exited, Server
from tests.support.services import Postgres, Redis
from tests.support.waiting import wait_for

EFFECTS = {"/reserve": 0.02, "/pay": 0.2, "/ship": 0.05, "/remind": 0.05}
REMINDER = "Your order is on its way."
# How long callers go on resending once the faults have stopped, and how long sessions then get to finish.
SETTLING_SECONDS = 45
LONGEST_LIFE_SECONDS = 15
LONGEST_START_SECONDS = 180

FAULTS = (
    "acknowledged turns lost",
    "messages run twice",
    "effects repeated",
    "effects dropped without notice",
    "timers lost",
    "timers doubled",
    "sessions stuck",
    "unexpected answers",
)


def create_shop(server: Server, api: ApiStandIn) -> str:
    def post(path: str) -> JsonObject:
        url = api.on(path, Answer({}, delay=EFFECTS[path]))
        # Not in a body, which a kill can part from its headers.
        query = "?session={{sys.sessionId}}&item={{item}}"
        return node("http", method="POST", url=url + query, onError="continue")

    shipping = server.create_bot(chain(start(), post("/ship"), end("Shipping is booked.")))
    flow = draw(
        "start -> item -> reserve -> pay -> ordered -> nap -> remind -> reminder -> end",
        "reserve -> ship -> ordered",
        start=start(),
        item=ask("Which item?", "item"),
        reserve=post("/reserve"),
        pay=post("/pay"),
        ship=node("triggerFlow", botId=shipping),
        ordered=say("Ordered {{item}}."),
        nap=node("sleep", seconds=5.1),
        remind=post("/remind"),
        reminder=say(REMINDER),
        end=end(),
    )
    return server.create_bot(flow)


@dataclass
class Run:
    servers: list[Server]
    postgres: Postgres
    redis: Redis
    api: ApiStandIn
    bot: str
    seed: int
    deadline: float
    is_over: Event = field(default_factory=Event)
    give_up: float = math.inf
    answered: Counter[int] = field(default_factory=Counter)
    # For each session, every text that was acknowledged, with its reply.
    replies: dict[str, list[tuple[str, JsonObject]]] = field(default_factory=lambda: defaultdict(list))
    counts: Counter[str] = field(default_factory=Counter)
    _counting: Lock = field(default_factory=Lock)

    def note(self, what: str, number: int = 1, detail: object = None) -> None:
        with self._counting:
            self.counts[what] += number
        if number and what in FAULTS:
            print(f"{what}: {detail}", file=sys.stderr)

    # Callers

    def call(self, caller: int, senders: ThreadPoolExecutor) -> None:
        random = Random(f"{self.seed} caller {caller}")

        def send(session: str, *texts: str) -> list[JsonObject]:
            """At the same moment, to different servers."""
            time.sleep(random.uniform(0, 1))
            first = random.randrange(2)
            if len(texts) == 1 and random.random() < 0.3:
                texts *= 2
                self.note("duplicates sent")
            sent = [senders.submit(self.deliver, session, text, first + n) for n, text in enumerate(texts)]
            return [each.result() for each in sent]

        for number in count():
            if self.is_over.is_set():
                return
            session = f"order-{caller}-{number}"
            send(session, "Hello")
            if send(session, "tea")[0].get("status") == "paused" and random.random() < 0.5:
                send(session, "Any news?", "Still there?")

    def deliver(self, session: str, text: str, server: int) -> JsonObject:
        body = {"botId": self.bot, "sessionId": session, "message": text, "messageId": text}
        while time.monotonic() < self.give_up:
            with suppress(httpx2.TransportError):
                response = self.servers[server % 2].editor.post("/api/chat", json=body)
                if response.is_success:
                    self.answered[server % 2] += 1
                    self.replies[session].append((text, reply := data_of(response)))
                    return reply
                if response.status_code != 503 and "taken_over" not in response.text:
                    self.note("unexpected answers", detail=(session, response.text))
            server += 1
            time.sleep(0.25)
        self.note("sessions stuck", detail=f"{session} never answered {text!r}")
        return {}

    # Faults

    def keep_killing(self, number: int, kills: int) -> None:
        random, server = Random(f"{self.seed} server {number}"), self.servers[number]
        for _ in range(kills):
            # A life is measured in replies, so that a server gets as far on a slow machine as on a fast one.
            due = self.answered[number] + random.randint(3, 12)
            with suppress(AssertionError):
                wait_for(lambda due=due: self.answered[number] >= due, LONGEST_LIFE_SECONDS)
            if self.is_over.wait(random.uniform(0, 0.5)) or time.monotonic() > self.deadline:
                return
            self.note_recoveries(server)
            server.kill()
            self.note("kills")
            print(f"Kill {self.counts['kills']}, after {self.answered.total():,} replies", file=sys.stderr)
            revive(server)

    def keep_restarting(self, every: int) -> None:
        random = Random(f"{self.seed} services")
        for due in count(every / 2, every):
            while self.counts["kills"] < due:
                if self.is_over.wait(0.1):
                    return
            for service, signals in (
                (self.redis, [signal.SIGKILL]),
                # On SIGQUIT PostgreSQL stops dead, and has to replay its log.
                (self.postgres, [signal.SIGINT, signal.SIGQUIT]),
            ):
                time.sleep(random.uniform(0, 2))
                service.stop_signal = random.choice(signals)
                service.stop()
                time.sleep(random.uniform(0, 2))
                service.start()
                self.note(f"{type(service).__name__} restarts")

    def note_recoveries(self, server: Server) -> None:
        """A server that cannot reach its database does not tell, so the total is a lower bound."""
        with suppress(httpx2.HTTPError):
            text = server.editor.get("/metrics").raise_for_status().text
            metrics = {metric.name: metric for metric in text_string_to_metric_families(text)}
            self.note("recoveries", int(metrics["litebot_recoveries"].samples[0].value))

    # The reckoning

    def column(self, query: str) -> list[str]:
        with psycopg.connect(self.postgres.url) as connection:
            return [value for (value,) in connection.execute(query)]

    def audit(self) -> None:
        with suppress(AssertionError):
            unsettled = "SELECT id FROM chat_session WHERE wake_at IS NOT NULL"
            wait_for(lambda: time.sleep(0.5) or not self.column(unsettled), SETTLING_SECONDS)
        for server in self.servers:
            self.note_recoveries(server)
        ended = set(self.column("SELECT id FROM chat_session WHERE status = 'ended'"))
        # A turn that is interrupted a fourth time fails, by design.
        given_up = set(self.column("SELECT session_id FROM chat_turn WHERE summary LIKE '%\"interrupted\"%'"))
        unknown = Counter(self.column("SELECT session_id FROM chat_inboxentry WHERE kind = 'unknown'"))
        posts = Counter((each.query["session"], each.query["item"], each.path) for each in self.api.requests)
        self.note("effects", posts.total())
        self.note("unknown outcomes", unknown.total())
        self.note("turns given up after three recoveries", len(given_up))
        self.note("sessions", len(self.replies))
        for post, times in posts.items():
            self.note("effects repeated", times - 1, post)

        for session in self.replies:
            transcript = data_of(self.servers[0].editor.get(f"/api/chat/{session}/messages"))
            self.audit_replies(session, transcript)
            reminders = sum(message["text"] == REMINDER for message in transcript)
            self.note("timers fired", reminders)
            self.note("timers doubled", reminders > 1, transcript)
            if session not in given_up:
                self.note("timers lost", reminders == 0, transcript)
                self.note("sessions stuck", session not in ended, session)
                unsent = sum((session, "tea", path) not in posts for path in EFFECTS)
                self.note("effects dropped without notice", max(0, unsent - unknown[session]), session)

    def audit_replies(self, session: str, transcript: list[JsonObject]) -> None:
        heard = Counter(message["text"] for message in transcript if message["role"] == "user")
        self.note("messages run twice", heard.total() - len(heard), transcript)
        first: dict[str, JsonObject] = {}
        for text, reply in self.replies[session]:
            told = [{"seq": reply["userSeq"], "role": "user", "text": text}, *reply["messages"]]
            self.note("acknowledged turns lost", any(each not in transcript for each in told), reply)
            self.note("unexpected answers", first.setdefault(text, reply) != reply, reply)
        self.note("acknowledged turns", len(first))


def revive(server: Server) -> None:
    """As a service manager would: a server that finds its database down exits, and is started again."""

    def is_up() -> bool:
        try:
            return bool(server.start())
        except (Exited, AssertionError):
            server.kill()
            return False

    wait_for(is_up, LONGEST_START_SECONDS)


def run(*, kills: int, seed: int = 1, callers: int = 40, minutes: float = 20) -> Counter[str]:
    with ExitStack() as stack:
        postgres, redis, api = (stack.enter_context(kind()) for kind in (Postgres, Redis, ApiStandIn))
        shared = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url, "LITEBOT_OUTBOUND_ALLOW": api.address}
        first = stack.enter_context(Server(**shared))
        second = stack.enter_context(first.peer())
        second.editor = second.client(first.token)
        deadline = time.monotonic() + 60 * minutes
        chaos = Run([first, second], postgres, redis, api, create_shop(first, api), seed, deadline)

        with ThreadPoolExecutor(2 * callers) as senders, ThreadPoolExecutor(callers + 3) as threads:
            begin: Callable[..., Future[None]] = threads.submit
            others = [begin(chaos.call, caller, senders) for caller in range(callers)]
            others.append(begin(chaos.keep_restarting, min(kills, 10)))
            try:
                for killer in [begin(chaos.keep_killing, n, (kills + n) // 2) for n in range(2)]:
                    killer.result()
            finally:
                chaos.give_up = time.monotonic() + SETTLING_SECONDS
                chaos.is_over.set()
            for other in others:
                other.result()
        chaos.audit()
        return chaos.counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--callers", type=int, default=40)
    parser.add_argument("--minutes", type=float, default=20, help="stop killing after this long")
    counts = run(**vars(parser.parse_args()))
    names = [*sorted(counts.keys() - FAULTS), *FAULTS]
    print(json.dumps({name: counts[name] for name in names}, indent=2))
    sys.exit(any(counts[fault] for fault in FAULTS))


if __name__ == "__main__":
    main()
