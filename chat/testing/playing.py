"""Playing one flow test on the engine."""

import asyncio
from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec import to_builtins

from chat.testing.canned import CannedResults
from chat.testing.cast import Cast
from chat.testing.expectations import Mismatch, mismatches, quote, unexpected_failure
from chat.testing.format import FlowTest, ScriptedTurn
from chat.testing.watched import Scene, WatchedSession
from flows.engine.bot import BotSettings
from flows.engine.calls import Call, ToolSpec
from flows.engine.delivery import Rejected
from flows.engine.events import Event, OperatorMessage, Release, Retry, Settle, Timer, UserMessage
from flows.engine.record import TurnRecord
from flows.engine.state import WaitKind

SESSION_ID = "test-session"
# A fixed Monday morning, so that a test which passes today passes tomorrow.
DEFAULT_NOW = datetime(2027, 3, 1, 9)
MOST_TIMERS = 1000


class Playthrough(WatchedSession):
    def __init__(self, cast: Cast, test: FlowTest) -> None:
        self.zone = ZoneInfo(cast.bot.time_zone)
        clock = self._timestamp(test.now or DEFAULT_NOW)
        super().__init__(cast, cast.bot, self._answer, clock=clock, seed=test.seed, session_id=SESSION_ID)
        self.canned = CannedResults(test)
        for bot_id in test.stand_ins:
            self.bots.setdefault(bot_id, BotSettings(id=bot_id, name=bot_id))

    async def play(self, turn: ScriptedTurn) -> Scene:
        """Raises Mismatch at the first thing that is not as `turn` expects."""
        scene = self.begin_scene()
        self.canned.expected = turn.calls
        self.clock = self._timestamp(turn.at) if turn.at else self.clock
        try:
            await (self.deliver(self._event(turn)) if turn.wait is False else self._wait(turn.wait))
        except Rejected as rejection:
            message = f"This turn is not possible now. {rejection.message}"
            raise Mismatch(message, self.last_own_node()) from None
        mismatch = unexpected_failure(turn, self, scene) or self._missing_call()
        if mismatch := mismatch or next(mismatches(turn, self, scene), None):
            raise mismatch
        return scene

    async def deliver(self, event: Event) -> TurnRecord:
        # Without a real pause, the time limit of the test could never strike.
        await asyncio.sleep(0)
        return await super().deliver(event)

    async def tool(self, name: str) -> ToolSpec:
        return self.canned.tool(name)

    async def _answer(self, call: Call, node_id: str) -> object:
        try:
            return self.canned.answer(call, node_id)
        except Mismatch as mismatch:
            mismatch.node_id = self.own_node(node_id)
            raise

    def _timestamp(self, moment: datetime) -> float:
        return moment.replace(tzinfo=moment.tzinfo or self.zone).timestamp()

    def _event(self, turn: ScriptedTurn) -> Event:
        if turn.user is not None or turn.open:
            return UserMessage(turn.user, 0 if turn.late else None, turn.restart, turn.input, turn.given)
        if turn.operator is not None:
            return OperatorMessage(turn.operator, turn.by)
        if turn.release:
            return Release(turn.by)
        if turn.retry:
            return Retry(self.state.run.failed_at if self.state.run else 0, turn.by)
        node = turn.approve or turn.reject
        approvals = [(b.node, w) for b, w in self.state.waiting() if w.kind is WaitKind.APPROVAL]
        for waiting, wait in approvals:
            if node in (True, waiting):
                return Settle(wait.id, turn.reject is False, turn.by, turn.comment)
        where = "" if node is True else f' at "{node}"'
        waiting_at = [waiting for waiting, _ in approvals]
        raise Mismatch(f"No approval is open{where}.", self.last_own_node(), node, waiting_at)

    async def _wait(self, seconds: float) -> None:
        """True stands for the time until the next timer."""
        until = self.next_due() if seconds is True else self.clock + seconds
        if until is None:
            raise Mismatch("There is no Sleep or time-out to wait for.", self.last_own_node())
        for _ in range(MOST_TIMERS):
            if (due := self.next_due()) is None or due > until:
                self.clock = max(self.clock, until)
                return
            self.clock = max(self.clock, due)
            await self.deliver(Timer())
        raise Mismatch(f"Over {MOST_TIMERS:,} timers fall due. Wait less long.", self.last_own_node())

    def _missing_call(self) -> Mismatch | None:
        for call in self.canned.expected:
            named = {k: v for k, v in to_builtins(call).items() if k in ("node", "tool", "kind", "with")}
            return Mismatch(
                f"Expected the call {quote(named)}, but it was not made.", self.last_own_node(), named
            )
        return None
