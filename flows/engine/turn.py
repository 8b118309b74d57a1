"""What the parts of the engine share while one turn runs."""

from collections.abc import Awaitable
from typing import TYPE_CHECKING, Literal

from msgspec import UNSET

from flows.engine.bot import BotSettings
from flows.engine.events import Event
from flows.engine.ports import Ports
from flows.engine.record import Message, Notice, Overwrite, Snapshot, Summary, TurnRecord
from flows.engine.state import Run, Speech, State
from flows.engine.values import JsonObject
from flows.engine.variables import Variables
from flows.engine.wording import sentence

if TYPE_CHECKING:
    from flows.engine.graph import Graph


def new_record(state: State, event: Event, at: float) -> TurnRecord:
    """Gives the next turn of a session its number."""
    state.seq += 1
    return TurnRecord(state.seq, at, event, Summary(state.bots[-1]))


class Turn:
    """The engine changes `state`, `variables` and `record` in place; storing them is the caller's part."""

    def __init__(
        self,
        *,
        session_id: str,
        bot: BotSettings,
        state: State,
        variables: Variables,
        record: TurnRecord,
        ports: Ports,
        tracing: bool = False,
    ) -> None:
        self.session_id = session_id
        self.bot = bot
        self.state = state
        self.variables = variables
        self.record = record
        self.ports = ports
        self.tracing = tracing
        # To be sent once the next commit is through. The caller empties these two.
        self.outbox: list[Message | Snapshot] = []
        self.notices: list[Notice] = []
        # Set by the caller just before it cancels the turn's task, to abort the run and not the turn.
        self.cancelled = False
        self.calls_in_flight = 0
        self.graphs: dict[int, Graph] = {}
        self.bots = {bot.id: bot}
        # Variables whose old value is in the undo log since its last mark.
        self.logged: set[str] = set()

    @property
    def run(self) -> Run:
        assert self.state.run is not None
        return self.state.run

    async def load(self, bot_id: str, version: int) -> "Graph":
        """Fetches what a frame needs, so that scheduling it waits for nothing."""
        if bot_id not in self.bots:
            self.bots[bot_id] = await self.ports.bot(bot_id) or self.bot
        if version not in self.graphs:
            self.graphs[version] = await self.ports.graph(version)
        return self.graphs[version]

    async def load_run(self) -> None:
        for frame, _ in self.run.frame.walk():
            await self.load(frame.bot, frame.version)

    def begin_call(self) -> Awaitable[None]:
        """Counts the call before its commit, so that what other branches do meanwhile gets one too."""
        self.calls_in_flight += 1
        return self.ports.checkpoint()

    def ms_since(self, began: float) -> float:
        return int((self.ports.now() - began) * 100_000) / 100

    def hear(self, role: Literal["user", "operator"], text: str) -> None:
        """Records the message that began the turn."""
        message = Message(self.record.seq, role, text)
        self.record.messages.append(message)
        self.outbox.append(message)

    def say(self, speech: Speech) -> None:
        self.state.seq += 1
        message = Message(self.state.seq, "bot", speech.text, speech.options, speech.expects)
        self.record.messages.append(message)
        self.outbox.append(message)

    def say_sentence(self, key: str, **details: str) -> None:
        self.say(Speech(sentence(self.bot, key, **details)))

    def write(self, writes: JsonObject) -> None:
        """Sets session variables, or removes those that are UNSET, in a way that can be undone."""
        for name in writes:
            old = self.variables.values.get(name, UNSET)
            if self.variables.put(name, writes[name]) and name not in self.logged:
                self.logged.add(name)
                self.record.undo.append(Overwrite(name, old))

    def notify(self, kind: Literal["unknown", "failed", "escalation"], node: str | None, text: str) -> None:
        self.notices.append(Notice(kind, self.state.next_id(), self.bot.pk, node, text))
