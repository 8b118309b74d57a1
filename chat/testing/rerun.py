"""Running a recorded conversation again: its events, at their times, with the results that its calls had."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec import to_builtins
from msgspec.structs import replace

from bots.tools import registry
from chat.testing.canned import describe
from chat.testing.cast import Cast
from chat.testing.recordings import Conversation, Made, calls_by_turn, last_seq, was_cancelled
from chat.testing.watched import Scene, WatchedSession
from flows.engine.bot import BotSettings
from flows.engine.calls import Call, ToolSpec
from flows.engine.delivery import Rejected
from flows.engine.errors import StepError
from flows.engine.events import Event, Retry, Settle, Timer, UserMessage
from flows.engine.ports import Interrupted
from flows.engine.record import TurnRecord
from flows.engine.state import WaitKind
from flows.engine.values import JsonObject

# How late a real timer may be before we take it that it would have fired.
TIMER_SLACK_SECONDS = 2
MOST_EXTRA_TIMERS = 100
_PARTS = {"system": "prompt", "messages": "prompt", "knowledgeBases": "knowledge base", "topK": "count"}


class Stale(Interrupted):
    """The recording has no result for a call, so the conversation cannot go on."""

    def __init__(self, reason: str, node_id: str | None) -> None:
        super().__init__(reason)
        self.node_id = node_id


@dataclass
class Take:
    """One turn of a conversation, as it was recorded or as it ran again."""

    scene: Scene
    # The recorded calls that it did not make.
    unused: list[Made] = field(default_factory=list)
    stale: Stale | None = None


class Rerun(WatchedSession):
    def __init__(self, cast: Cast, first: BotSettings, conversation: Conversation) -> None:
        super().__init__(
            cast, first, self._answer, clock=0, seed=conversation.seed, session_id=conversation.id
        )
        self.recorded = conversation.turns
        self.takes: list[Take] = []
        self._calls = calls_by_turn(self.recorded)
        # For each turn so far, this session's last number when it had ended.
        self._seqs: list[int] = []
        # Real turns took time and these take none, so their timers were due up to this much later.
        self._lag = 0.0
        self._task: asyncio.Task[object] | None = None
        self._pauses: list[float] = []

    async def take(self, number: int) -> Take | None:
        """Plays as far as that turn. None if the recording stopped applying before it."""
        while len(self.takes) <= number:
            if self.takes and self.takes[-1].stale:
                return None
            await self._play(len(self.takes))
        return self.takes[number]

    async def _play(self, number: int) -> None:
        original, take = self.recorded[number], Take(self.begin_scene(), self._calls[number])
        self.takes.append(take)
        self._task, self._pauses = asyncio.current_task(), [visit.ms for visit in original.visits]
        try:
            if not isinstance(original.event, Timer):
                await self._fire_overdue_timers(original.at)
            self.clock = original.at
            # An event that no longer fits comes to nothing, which then shows as a difference.
            with suppress(Rejected):
                await self.deliver(self._translated(original))
        except Stale as stale:
            take.stale = stale
        self._seqs.append(self.state.seq)
        self._lag = max(self._lag, sum(visit.ms for visit in original.visits) / 1000)

    async def _fire_overdue_timers(self, now: float) -> None:
        """Those that the recording does not have, as when a time-out has been shortened."""
        for _ in range(MOST_EXTRA_TIMERS):
            if (due := self.next_due()) is None or due + self._lag + TIMER_SLACK_SECONDS > now:
                return
            self.clock = due
            await self.deliver(Timer())

    def _translated(self, original: TurnRecord) -> Event:
        """The event, with the numbers of this session's messages and waits for those of the recorded one."""
        match event := original.event:
            case UserMessage(after=int(after)):
                seen = (n for n in reversed(range(len(self._seqs))) if last_seq(self.recorded[n]) <= after)
                return replace(event, after=next((self._seqs[n] for n in seen), 0))
            case Settle():
                node = original.visits[0].node if original.visits else None
                ids = [
                    w.id for b, w in self.state.waiting() if b.node == node and w.kind is not WaitKind.REPLY
                ]
                return event if event.id in ids else replace(event, id=ids[0] if ids else 0)
            case Retry() if self.state.run:
                return replace(event, seq=self.state.run.failed_at)
            case Timer():
                self._postpone_timers_that_fired_later(original)
        return event

    def _postpone_timers_that_fired_later(self, original: TurnRecord) -> None:
        woken = {visit.node for visit in original.visits if visit.resumed}
        due = [(b.node, w) for b, w in self.state.waiting() if w.due and w.due <= original.at]
        if any(node in woken for node, _ in due):
            for node, wait in due:
                if node not in woken:
                    wait.due = original.at + 1e-6

    # Ports

    async def tool(self, name: str) -> ToolSpec:
        return await registry.find(name)

    async def sleep(self, seconds: float) -> None:
        """Leaves the clock alone, since parallel branches sleep at the same time."""
        if was_cancelled(self._original):
            finished = [ms for ms in self._pauses if ms >= seconds * 1000 - 1]
            if not finished:
                await self._be_cancelled()
            self._pauses.remove(min(finished))

    async def _answer(self, call: Call, node_id: str) -> object:
        request, take = _comparable(to_builtins(call, enc_hook=str)), self.takes[-1]
        same = [made for made in take.unused if _comparable(made.recording.request) == request]
        if not same:
            earlier = [made.recording.request for made in take.unused if made.node_id == node_id]
            if was_cancelled(self._original) and not earlier:
                await self._be_cancelled()
            raise Stale(_why_stale(call, request, earlier), self.own_node(node_id))
        made = next((made for made in same if made.node_id == node_id), same[0])
        take.unused = [other for other in take.unused if other is not made]
        if error := made.recording.error:
            raise StepError(error.code, error.message, permanent=True, uncertain=error.uncertain)
        return made.recording.result

    @property
    def _original(self) -> TurnRecord:
        return self.recorded[len(self.takes) - 1]

    async def _be_cancelled(self) -> None:
        """The user cancelled while this was under way. Other branches first come as far as they did."""
        for _ in range(50):
            if len(self.turn.record.visits) >= len(self._original.visits):
                break
            await asyncio.sleep(0.001)
        if self._task and not self.turn.cancelled:
            self.turn.cancelled = True
            self._task.cancel()
        await asyncio.Future()


def _comparable(request: JsonObject) -> JsonObject:
    """A model's history is recorded only with a trace, and a change in it has shown as a difference."""
    return {name: value for name, value in request.items() if name != "history"}


def _why_stale(call: Call, request: JsonObject, earlier: list[JsonObject]) -> str:
    for old in earlier:
        if all(old.get(name) == request.get(name) for name in ("kind", "name")):
            changed = [n for n in _comparable(old) | request if old.get(n) != request.get(n)]
            parts = ", ".join(dict.fromkeys(_PARTS.get(name, name) for name in changed))
            return (
                f"It calls {describe(call)} with a changed request ({parts}), which has no recorded result."
            )
    return f"It calls {describe(call)}, which was never called here and has no recorded result."
