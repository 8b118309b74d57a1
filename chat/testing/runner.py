"""Running a bot's flow tests, and what they cover."""

import asyncio
import time
from collections.abc import Sequence

from msgspec import Struct, to_builtins

from bots.refusals import Refusal
from chat.testing import format
from chat.testing.cast import Cast
from chat.testing.expectations import Mismatch, path_of
from chat.testing.format import FlowTest
from chat.testing.playing import Playthrough
from chat.testing.watched import Scene
from flows.engine.graph import Graph
from flows.engine.outcomes import NORMAL
from flows.engine.record import Visit
from flows.engine.values import Json, JsonObject

SECONDS_FOR_ALL = 60
SECONDS_FOR_ONE = 10


class _Reported(Struct, rename="camel"):
    def as_json(self) -> JsonObject:
        return to_builtins(self)


class Failure(_Reported):
    # Counted from 1.
    turn: int
    message: str
    node_id: str | None
    expected: Json
    actual: Json


class Line(_Reported):
    turn: int
    role: str
    text: str


class Result(_Reported):
    name: str
    passed: bool
    failure: Failure | None
    transcript: list[Line]
    path: list[str]
    ms: float


class Exit(_Reported):
    node_id: str
    exit: str


class Coverage(_Reported):
    """Of the exits that have an edge. The normal exit is called ""."""

    uncovered_nodes: list[str]
    uncovered_exits: list[Exit]
    exits: int
    covered: int


class Report(_Reported):
    passed: int
    failed: int
    results: list[Result]
    coverage: Coverage


def run_tests(export: JsonObject, others: Sequence[JsonObject] = ()) -> Report:
    """Runs the tests in an export, with no database. `others` are exports of its sub-flows and agents.

    Raises Refusal if a bot could not be saved, as with errors in its flow or tests that cannot be read.
    """
    return run(Cast.from_exports(export, others), readable(export.get("tests", [])))


def readable(tests: Json) -> list[FlowTest]:
    try:
        return format.read(tests)
    except format.FormatError as error:
        raise Refusal(400, "invalid_tests", str(error)) from None


def run(cast: Cast, tests: list[FlowTest]) -> Report:
    """Blocks, on an event loop of its own."""
    results, taken = [], set()
    deadline = time.monotonic() + SECONDS_FOR_ALL
    for test in tests:
        session = Playthrough(cast, test)
        results.append(asyncio.run(_play(session, test, min(SECONDS_FOR_ONE, deadline - time.monotonic()))))
        taken |= {(v.node, _exit_taken(v)) for scene in session.scenes for v in scene.visits_of(session.cast)}
    passed = sum(result.passed for result in results)
    graph = cast.drafts.get(cast.bot.version or 0) or Graph()
    return Report(passed, len(results) - passed, results, _coverage(graph, taken))


async def _play(session: Playthrough, test: FlowTest, seconds: float) -> Result:
    began, failure = time.monotonic(), None
    try:
        async with asyncio.timeout(seconds):
            for turn in test.turns:
                await session.play(turn)
    except Mismatch as found:
        failure = Failure(len(session.scenes), str(found), found.node_id, found.expected, found.actual)
    except TimeoutError:
        message = f"Out of time: a test may take {SECONDS_FOR_ONE} s, and all of them {SECONDS_FOR_ALL} s."
        failure = Failure(len(session.scenes), message, session.last_own_node(), None, None)

    whole = Scene([record for scene in session.scenes for record in scene.records])
    return Result(
        test.name,
        failure is None,
        failure,
        [
            Line(number, message.role, message.text)
            for number, scene in enumerate(session.scenes, 1)
            for record in scene.records
            for message in record.messages
        ],
        path_of(session, whole),
        round((time.monotonic() - began) * 1000, 1),
    )


def _exit_taken(visit: Visit) -> str | None:
    return visit.exit or (None if visit.waiting or visit.error else NORMAL)


def _coverage(graph: Graph, taken: set[tuple[str, str | None]]) -> Coverage:
    visited = {node for node, _ in taken}
    exits = [(node.id, name) for node in graph.listed for name in node.routes]
    uncovered = [Exit(*found) for found in exits if found not in taken]
    nodes = [node for node in graph.nodes if node not in visited]
    return Coverage(nodes, uncovered, len(exits), len(exits) - len(uncovered))
