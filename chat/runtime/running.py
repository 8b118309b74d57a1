"""One turn from start to finish: the engine runs it, and nothing is sent before it is stored."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from typing import TypeAlias

from msgspec import json
from msgspec.structs import replace

from chat.runtime import frames, metrics, news, store
from chat.runtime.inbox import InboxKeeper
from chat.runtime.outside import Outside, recent
from chat.runtime.sessions import LiveSession, cache
from chat.runtime.writer import Commit
from flows.engine.bot import BotSettings
from flows.engine.ports import Interrupted
from flows.engine.record import Message, Snapshot, TurnRecord, Visit
from flows.engine.state import Branch, OpenWait, Status
from flows.engine.turn import Turn
from flows.engine.values import JsonObject, as_text

logger = logging.getLogger(__name__)

# How long a turn may go without renewing its lease before another server takes it over.
LEASE_SECONDS = 10
# A turn that is partly stored may have had effects, so it tries this long to store the rest.
PATIENCE_SECONDS = 8
LARGEST_TRACED_INPUT = 32 * 1024

# Takes the frames of a turn as they come, for the caller who began it.
Listener: TypeAlias = Callable[[JsonObject], None]

_encoder = json.Encoder()
_encode = _encoder.encode

# The turns that this process is running, by session.
under_way: dict[str, "RunningTurn"] = {}


class RunningTurn:
    # The commit that is being written, what to send after it, whether it is the last, and when to give up.
    _in_flight: tuple[Commit, list[Message | Snapshot], bool, float]

    def __init__(
        self,
        session: LiveSession,
        bot: BotSettings,
        record: TurnRecord,
        *,
        message_id: str | None = None,
        listener: Listener | None = None,
        tracing: bool = False,
        anonymous: bool,
    ) -> None:
        self.session = session
        self.message_id = message_id
        self.listener = listener
        self.is_stored = False
        self.outside = Outside(session, record.seq, self.checkpoint, listener and self._stream, anonymous)
        self.turn = Turn(
            session_id=session.id,
            bot=bot,
            state=session.state,
            variables=session.variables,
            record=record,
            ports=self.outside,
            tracing=tracing,
        )
        self._inbox = None if session.preview else InboxKeeper(session.state)
        self._trace: list[JsonObject] = []
        self._reply: JsonObject | None = None
        self._visits = b""
        self._visits_encoded = 0
        self._loop = asyncio.get_running_loop()
        self._task = asyncio.current_task(self._loop)
        # Who waits for the commit that is being written, and who for the one after it.
        self._writing: list[asyncio.Future[None]] = []
        self._next: list[asyncio.Future[None]] = []
        self._failure: Interrupted | None = None

    async def run(self, engine: Callable[[Turn], Coroutine[None, None, None]]) -> None:
        session, began = self.session, time.monotonic()
        under_way[session.id] = self
        try:
            await engine(self.turn)
            await self.checkpoint()
        finally:
            del under_way[session.id]
            # The engine refers back to this object. Without the cycle, both go without a garbage collection.
            del self.outside.checkpoint, self.outside.on_text
        if session.history is not None:
            session.history = recent(session.history + self.turn.record.messages)
            session.weight += sum(len(message.text) for message in session.history)
        cache.put(session)
        metrics.count_turn(session.state.status, time.monotonic() - began)

    def reply(self) -> JsonObject:
        """For the caller who began the turn, once it has finished."""
        if self._reply is None:
            session, signed_in = self.session, not self.outside.anonymous
            self._reply = frames.reply(session.id, self.turn.record, self.message_id, signed_in)
            if self.turn.tracing:
                self._reply["trace"] = self._trace
            if session.preview:
                self._reply["waits"] = frames.waits(session.state)
        return self._reply

    def cancel(self) -> None:
        if self._task and self.session.state.status is Status.RUNNING and not self.turn.cancelled:
            self.turn.cancelled = True
            self._task.cancel()

    def checkpoint(self) -> asyncio.Future[None]:
        """Branches that ask while a commit is being written share the next one."""
        if self._failure:
            raise self._failure
        waiter = self._loop.create_future()
        self._next.append(waiter)
        if not self._writing:
            self._write()
        return waiter

    def _write(self) -> None:
        self._writing, self._next = self._next, []
        turn = self.turn
        try:
            commit, is_last = self._commit(), turn.state.status is not Status.RUNNING
            self._in_flight = commit, turn.outbox, is_last, time.monotonic() + PATIENCE_SECONDS
            turn.outbox, turn.notices = [], []
            store.submit(commit, self._written)
        except Exception as error:
            logger.exception("A turn of the session %s could not be encoded", self.session.id)
            self._wake_waiters(store.Unavailable(str(error)))

    def _written(self, error: Interrupted | None) -> None:
        commit, outbox, is_last, deadline = self._in_flight
        if isinstance(error, store.Unavailable) and self.is_stored and time.monotonic() < deadline:
            self._loop.call_later(0.5, store.submit, commit, self._written)
            return
        try:
            if error is None:
                self.session.revision, self.is_stored = commit.revision, True
                # First, so that the frames leave before the turn is cleared away.
                self._publish(outbox, is_last)
        finally:
            self._wake_waiters(error)
            if self._next and not error:
                self._write()

    def _wake_waiters(self, error: Interrupted | None) -> None:
        self._failure = error
        waiters, self._writing = self._writing + (self._next if error else []), []
        for waiter in waiters:
            if waiter.done():
                continue
            if error:
                waiter.set_exception(error)
            else:
                waiter.set_result(None)

    def _commit(self) -> Commit:
        session, turn = self.session, self.turn
        state, record, variables = session.state, turn.record, session.variables
        waits = state.waiting()
        if state.status is Status.RUNNING:
            session.wake_at = time.time() + LEASE_SECONDS
        else:
            session.wake_at = _first_due(waits, session.preview.clock_offset if session.preview else 0)
        encoded = _encode(state).decode()
        session.weight = len(encoded) + variables.size
        preview = None
        if session.preview:
            session.weight += Outside.limits.flow_bytes // 4
            if session.revision is None:
                preview = _encode(session.preview).decode()
        else:
            session.bot = turn.bot.pk
        return Commit(
            session.id,
            session.revision,
            store.new_revision(),
            (session.bot, str(state.status), encoded, session.wake_at),
            (session.first_bot, session.private, preview),
            (
                record.seq,
                self.message_id,
                record.version,
                str(record.summary.status),
                record.at,
                _encode(record.event).decode(),
                _encode(record.summary).decode(),
                _encode(record.messages).decode(),
                self._encoded_visits().decode(),
                _encode(record.undo).decode(),
            ),
            variables.take_changes(),
            self._inbox.changes(turn, waits) if self._inbox else None,
        )

    def _encoded_visits(self) -> bytes:
        fresh = self.turn.record.visits[self._visits_encoded :]
        lines = _encoder.encode_lines(fresh)
        if len(lines) > LARGEST_TRACED_INPUT:
            lines = _encoder.encode_lines(map(_clipped, fresh))
        self._visits += lines
        self._visits_encoded += len(fresh)
        return self._visits

    def _publish(self, outbox: list[Message | Snapshot], is_last: bool) -> None:
        session_id, listener = self.session.id, self.listener
        messages = []
        for item in outbox:
            if isinstance(item, Message):
                messages.append(item)
                if listener and item.role != "user":
                    listener(frames.message_frame(session_id, item))
            else:
                self._trace.append(frames.flow_step(item))
                if listener:
                    listener({"type": "flow_step", "sessionId": session_id, **self._trace[-1]})
        if listener and is_last:
            listener(frames.closing(self.reply()))
        news.announce(self.session, news.Update(self.turn.record, messages, self.message_id, is_last))

    def _stream(self, text: str) -> None:
        if self.listener:
            self.listener({"type": "delta", "sessionId": self.session.id, "text": text})


def _first_due(waits: list[tuple[Branch, OpenWait]], clock_offset: float) -> float | None:
    """By the real clock, which the session's is ahead of by `clock_offset`."""
    dues = [wait.due for _, wait in waits if wait.due]
    return min(dues) - clock_offset if dues else None


def _clipped(visit: Visit) -> Visit:
    """A large result is stored once, with its call. The trace keeps only the start of its copies."""

    def clip(values: JsonObject | None) -> JsonObject | None:
        return values and {
            name: value if len(_encode(value)) <= LARGEST_TRACED_INPUT else f"{as_text(value)[:1000]}…"
            for name, value in values.items()
        }

    return replace(visit, input=clip(visit.input), wrote=clip(visit.wrote))
