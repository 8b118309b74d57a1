"""A session that lives in memory, on the real engine: for flow tests, replay and the command line."""

import itertools
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeAlias

from flows.engine import delivery
from flows.engine.bot import BotSettings
from flows.engine.calls import Call, ToolSpec
from flows.engine.events import Event
from flows.engine.graph import Graph
from flows.engine.limits import Limits
from flows.engine.ports import PROMPT_VERSION, OnText
from flows.engine.record import Message, TurnRecord, Undo
from flows.engine.scripts import Scripts
from flows.engine.state import FORMAT, State
from flows.engine.turn import Turn, new_record
from flows.engine.variables import Variables
from flows.steps import PROMPT_GRAPH

# Answers a call that the node with this id makes.
Perform: TypeAlias = Callable[[Call, str], Awaitable[object]]


class OfflineSession:
    """Its own ports. The clock moves only when it is set, or when a step sleeps."""

    def __init__(
        self,
        bot: BotSettings,
        *,
        graphs: Mapping[int, Graph],
        perform: Perform,
        scripts: Scripts,
        limits: Limits,
        bots: Mapping[str, BotSettings] | None = None,
        clock: float = 0,
        seed: int = 0,
        session_id: str = "offline",
    ) -> None:
        self.id = session_id
        self.bots = {**(bots or {}), bot.id: bot}
        self.graphs = graphs
        self.answer = perform
        self.scripts = scripts
        self.limits = limits
        self.clock = clock
        self.on_text: OnText | None = None
        self.state = State(FORMAT, [bot.id], seed)
        self.variables = Variables()
        self.records: list[TurnRecord] = []
        self._keys = itertools.count(1)

    def turn_for(self, record: TurnRecord) -> Turn:
        bot = self.bots[self.state.bots[-1]]
        return Turn(
            session_id=self.id, bot=bot, state=self.state, variables=self.variables, record=record, ports=self
        )

    async def deliver(self, event: Event) -> TurnRecord:
        """Runs one turn. Raises `delivery.Rejected` if the event does not fit the session."""
        record = new_record(self.state, event, self.clock)
        await delivery.deliver(self.turn_for(record))
        self.records.append(record)
        return record

    def now(self) -> float:
        return self.clock

    def new_key(self) -> str:
        return f"{self.id}-{next(self._keys)}"

    async def sleep(self, seconds: float) -> None:
        self.clock += seconds

    async def bot(self, bot_id: str) -> BotSettings | None:
        return self.bots.get(bot_id)

    async def graph(self, version: int) -> Graph:
        return PROMPT_GRAPH if version == PROMPT_VERSION else self.graphs[version]

    async def tool(self, name: str) -> ToolSpec:
        return ToolSpec(name, "", {"type": "object"})

    async def perform(self, call: Call, *, node_id: str, key: str, on_text: OnText | None) -> object:
        return await self.answer(call, node_id)

    async def history(self) -> list[Message]:
        return [message for record in self.records for message in record.messages]

    async def undo_log(self, since: int) -> list[Undo]:
        return [entry for record in self.records if record.seq >= since for entry in record.undo]

    async def checkpoint(self) -> None:
        pass
