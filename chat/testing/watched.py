"""An offline session that can tell afterwards what happened, and at which node."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from django.conf import settings

from bots.scripts import sandbox
from chat.testing.cast import Cast
from chat.testing.offline import OfflineSession, Perform
from flows.engine import delivery
from flows.engine.bot import BotSettings
from flows.engine.events import Event
from flows.engine.graph import Graph
from flows.engine.record import Message, TurnRecord, Visit
from flows.engine.turn import Turn


@dataclass
class Scene:
    """What came of one thing that happened: a turn, or several where timers fell due."""

    records: list[TurnRecord] = field(default_factory=list)
    # The visit during which each text was first said.
    speakers: dict[str, Visit] = field(default_factory=dict)

    @property
    def replies(self) -> list[Message]:
        return [m for record in self.records for m in record.messages if m.role == "bot"]

    @property
    def texts(self) -> list[str]:
        return [message.text for message in self.replies]

    def visits_of(self, cast: Cast) -> list[Visit]:
        """Those to the bot under test: not to its sub-flows, or to a bot that it transferred to."""
        return [
            visit
            for record in self.records
            for visit in record.visits
            if (record.version if visit.version is None else visit.version) == cast.bot.version
        ]


class _Visits(list[Visit]):
    """The engine keeps no note of who said what, but it adds each visit as its step ends."""

    on_visit: Callable[[Visit], None]

    def append(self, visit: Visit) -> None:
        super().append(visit)
        self.on_visit(visit)


class WatchedSession(OfflineSession):
    turn: Turn

    def __init__(
        self, cast: Cast, first: BotSettings, perform: Perform, *, clock: float, seed: int, session_id: str
    ) -> None:
        super().__init__(
            first,
            graphs=cast.drafts,
            perform=perform,
            scripts=sandbox,
            limits=settings.LIMITS,
            bots=cast.others | {cast.bot.id: cast.bot},
            clock=clock,
            seed=seed,
            session_id=session_id,
        )
        self.cast = cast
        self.scenes: list[Scene] = []
        self._attributed = 0

    def begin_scene(self) -> Scene:
        self.scenes.append(Scene())
        return self.scenes[-1]

    async def graph(self, version: int) -> Graph:
        return await self.cast.graph(version)

    def turn_for(self, record: TurnRecord) -> Turn:
        record.visits = visits = _Visits()
        visits.on_visit, self._attributed = self._attribute, 0
        # Added now, so that a turn which is interrupted still shows how far it came.
        self.scenes[-1].records.append(record)
        self.turn = super().turn_for(record)
        return self.turn

    async def deliver(self, event: Event) -> TurnRecord:
        _let_other_threads_run()
        seq = self.state.seq
        try:
            return await super().deliver(event)
        except delivery.Rejected:
            self.state.seq = seq
            self.scenes[-1].records.pop()
            raise

    def next_due(self) -> float | None:
        return min((wait.due for _, wait in self.state.waiting() if wait.due), default=None)

    def last_own_node(self, up_to: Scene | None = None) -> str | None:
        """Where the bot under test last was."""
        node = None
        for scene in self.scenes:
            node = visits[-1].node if (visits := scene.visits_of(self.cast)) else node
            if scene is up_to:
                break
        return node

    def own_node(self, node_id: str) -> str | None:
        """For a step under way: its node or, inside a sub-flow, the node that entered it."""
        running = self.turn.run.frame.walk()
        own = self.cast.bot.version
        is_own = any(f.version == own and b.node == node_id and not b.child for f, b in running)
        return node_id if is_own else self.last_own_node()

    def _attribute(self, visit: Visit) -> None:
        speakers, messages = self.scenes[-1].speakers, self.turn.record.messages
        for _, branch in self.turn.run.frame.walk():
            for speech in branch.held:
                speakers.setdefault(speech.text, visit)
        for message in messages[self._attributed :]:
            if message.role == "bot":
                speakers.setdefault(message.text, visit)
        self._attributed = len(messages)


def _let_other_threads_run() -> None:
    """Offline turns never wait, so live chat would get the interpreter only every 5 ms."""
    time.sleep(1e-5)
