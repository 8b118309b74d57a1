"""Turning finished turns into counts. No database: `rollup` loads and stores them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, date, datetime

from msgspec import Struct

from flows.engine.calls import Record
from flows.engine.record import Summary, Visit
from flows.engine.state import Recording, Status


class NodeCounts(Record):
    visits: int = 0
    drop_offs: int = 0
    repeats: int = 0
    errors: int = 0
    ms: float = 0
    waits: int = 0
    wait_seconds: float = 0
    # By the exit taken, and by the node come from.
    left: dict[str, int] = {}
    arrived: dict[str, int] = {}


class Traffic(Record):
    """Everything counted on one version."""

    sessions: int = 0
    nodes: dict[str, NodeCounts] = {}

    def at(self, node: str) -> NodeCounts:
        return self.nodes.get(node) or self.nodes.setdefault(node, NodeCounts())


class Progress(Record):
    """What must be remembered of a session's earlier turns to count its next one."""

    versions: list[int] = []
    # The day on which it came to each bot, and the bots that it has finished with.
    began: dict[int, date] = {}
    completed: list[int] = []
    bot: int = 0
    # Version, node and since when. Each stands as a drop-off until the session moves on.
    waits: list[tuple[int, str, float]] = []
    # The calls of a failed step, which its retry records a second time.
    calls: list[str] = []


class FinishedTurn(Struct):
    first_bot: int
    bot: int
    at: float
    version: int | None
    summary: Summary
    visits: list[Visit]


def tokens(calls: Iterable[Recording]) -> tuple[int, int]:
    """Sent and received."""
    replies = [call.result for call in calls if call.request.get("kind") == "model" and call.result]
    return sum(r.get("inputTokens", 0) for r in replies), sum(r.get("outputTokens", 0) for r in replies)


class Tally:
    def __init__(self, traffic: dict[int, Traffic]) -> None:
        """`traffic` holds the counts so far for each version, and is added to. `days` starts from nothing."""
        self.traffic = traffic
        self.days: dict[tuple[int, date], Counter[str]] = defaultdict(Counter)

    def add(self, progress: Progress, turn: FinishedTurn) -> None:
        self._count_day(progress, turn)
        if turn.visits:
            self._count_visits(progress, turn)

    def _count_day(self, progress: Progress, turn: FinishedTurn) -> None:
        today, status = datetime.fromtimestamp(turn.at, UTC).date(), turn.summary.status
        before, progress.bot = progress.bot or turn.first_bot, turn.bot
        for bot in (before, turn.bot):
            if bot not in progress.began:
                progress.began[bot] = today
                self.days[bot, today]["conversations"] += 1

        # A session passes to another bot only when a run has finished. A cancelled run has no visits.
        finished = [before] if before != turn.bot else []
        finished += [turn.bot] if turn.visits and status in (Status.READY, Status.ENDED) else []
        for bot in finished:
            if bot not in progress.completed:
                progress.completed.append(bot)
                self.days[bot, progress.began[bot]]["completed"] += 1

        day = self.days[turn.bot, today]
        day["turns"] += 1
        day["failures"] += turn.summary.error is not None
        if calls := [call for visit in turn.visits for call in visit.calls or () if not call.error]:
            sent, received = tokens(call for call in calls if call.key not in progress.calls)
            day.update(input_tokens=sent, output_tokens=received)
            progress.calls = [call.key for call in calls] if turn.summary.error else []

    def _count_visits(self, progress: Progress, turn: FinishedTurn) -> None:
        waits = {(version, node): since for version, node, since in progress.waits}
        self._count_drop_offs(waits, -1)
        first, failure = turn.visits[0], turn.summary.error
        if first.previous is None and not first.resumed:
            waits.clear()  # A new run has begun.

        for visit in turn.visits:
            version = (turn.version or 0) if visit.version is None else visit.version
            if version <= 0:
                continue
            if version not in progress.versions:
                progress.versions.append(version)
                self.traffic[version].sessions += 1
            counts, place = self.traffic[version].at(visit.node), (version, visit.node)
            _count_step(counts, visit, stops_here=failure is not None and failure.node_id == visit.node)
            if visit.resumed and place not in waits:
                waits.clear()  # The user went back to an earlier question.
            if visit.waiting:
                waits.setdefault(place, turn.at)
            elif (since := waits.pop(place, turn.at)) < turn.at:
                counts.waits += 1
                counts.wait_seconds += turn.at - since

        if turn.summary.status not in (Status.WAITING, Status.PAUSED, Status.HANDOFF):
            waits.clear()
        self._count_drop_offs(waits, +1)
        progress.waits = [(*place, since) for place, since in waits.items()]

    def _count_drop_offs(self, places: Iterable[tuple[int, str]], change: int) -> None:
        for version, node in places:
            self.traffic[version].at(node).drop_offs += change


def _count_step(counts: NodeCounts, visit: Visit, stops_here: bool) -> None:
    counts.ms += visit.ms
    counts.errors += visit.error is not None
    counts.repeats += visit.resumed and visit.waiting
    if not visit.resumed:
        counts.visits += 1
        for source in filter(None, [visit.previous, *(visit.also_from or ())]):
            counts.arrived[source] = counts.arrived.get(source, 0) + 1
    if not visit.waiting and not (stops_here and visit.error and not visit.exit):
        counts.left[visit.exit or ""] = counts.left.get(visit.exit or "", 0) + 1
