"""The way into the runtime: every transport, operator and timer begins its turns here."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC
from typing import TypeAlias, TypeVar
from zoneinfo import ZoneInfo

from django.db import Error
from msgspec.structs import replace

from bots import directory
from bots.refusals import Refusal, storage_unavailable
from chat.models import Turn, read_event
from chat.runtime import access, frames, lanes, metrics, news, routing, sessions, store, tasks
from chat.runtime.outside import read
from chat.runtime.requests import ChatRequest, PreviewRequest, Visitor, check_length
from chat.runtime.running import Listener, RunningTurn, under_way
from chat.runtime.sessions import PREVIEW_VERSION, LiveSession, Preview
from flows.engine import delivery
from flows.engine.bot import BotSettings
from flows.engine.events import Close, Event, UserMessage
from flows.engine.record import TurnRecord
from flows.engine.state import Status
from flows.engine.turn import new_record
from flows.engine.values import JsonObject

T = TypeVar("T")

# Called when a caller has been let into a session: with its last number, and their turn if it is new.
OnAdmitted: TypeAlias = Callable[[LiveSession, int, TurnRecord | None], None]

POLL_SECONDS = 0.05
MOST_CONFLICTS = 100
CANCEL_PATIENCE_SECONDS = 1
_REJECTION_STATUS = {"invalid_request": 400, "too_large": 413}


async def converse(
    request: ChatRequest,
    visitor: Visitor,
    listener: Listener | None = None,
    *,
    on_admitted: OnAdmitted | None = None,
    voice: bool = False,
) -> JsonObject:
    """Runs a caller's turn and returns its reply. `listener` gets its frames, the closing one too.

    Run it with `tasks.spawn`, so that the turn outlives the caller's connection.
    """
    access.check_request(request, visitor)
    check_length(request.message or "")
    session_id, signed_in = request.session_id or sessions.new_id(), visitor.caller is not None

    async def attempt(session: LiveSession | None, is_fresh: bool) -> JsonObject:
        if session is None:
            session = await _open(session_id, request, visitor)
        else:
            await access.check_session(session, visitor, request.session_token)
            if request.bot_id is not None and request.bot_id not in session.state.bots:
                raise Refusal(409, "wrong_bot", f'This session is with "{session.state.bots[-1]}".')
            # A cached session skips this: its commit fails on a repeated id, and the next attempt is fresh.
            if is_fresh and (earlier := await _earlier_turn(session, request)):
                if on_admitted:
                    on_admitted(session, session.state.seq, None)
                return _repeat(session, earlier, request, listener, signed_in)
            await news.level(session)

        bot = await _bot_of(session, voice)
        if bot is None:
            raise Refusal(404, "unknown_bot", "This session's bot has been deleted.")
        event = await _event(request, session, bot, visitor, voice)
        record = new_record(session.state, event, session.clock())
        if on_admitted:
            on_admitted(session, record.seq - 1, record)
        turn = RunningTurn(
            session,
            bot,
            record,
            message_id=request.message_id,
            listener=listener,
            tracing=request.trace or isinstance(request, PreviewRequest),
            anonymous=not signed_in,
        )
        await _run(turn)
        return turn.reply()

    return await _in_session(session_id, attempt, is_new=request.session_id is None)


async def submit(session_id: str, event: Event) -> JsonObject:
    """Runs the turn of an operator or a timer. The caller has checked that they may."""

    async def attempt(session: LiveSession | None, _: bool) -> JsonObject:
        if session is None:
            raise access.unknown_session()
        await news.level(session)
        bot = await _bot_of(session)
        record = new_record(session.state, event if bot else Close(), session.clock())
        await _run(RunningTurn(session, bot or _departed(session), record, anonymous=not session.private))
        if bot is None:
            raise Refusal(409, "bot_deleted", "This session's bot has been deleted, so it has now ended.")
        return frames.reply(session_id, record, None, signed_in=True)

    return await asyncio.shield(tasks.spawn(_in_session(session_id, attempt)))


def cancel(session_id: str) -> None:
    """Aborts the session's running turn, on whichever server that is."""
    if session_id in under_way:
        _cancel_here(session_id)
    else:
        news.tell_others("cancel", session_id)
        tasks.spawn(_cancel_if_unheard(session_id))


async def _cancel_if_unheard(session_id: str) -> None:
    """Takes the turn over in order to abort it, since its server may be dead, or Redis away."""
    with suppress(Refusal, store.Unavailable, Error):
        row = await _last_turn(session_id)
        if row is None or row.status != Status.RUNNING:
            return
        await lanes.enter(session_id)
        try:
            await asyncio.sleep(CANCEL_PATIENCE_SECONDS)
            for _ in range(MOST_CONFLICTS):
                sessions.cache.take(session_id)
                session, latest = await read(sessions.load, session_id), await _last_turn(session_id)
                if not (session and latest and latest.pk == row.pk and latest.status == Status.RUNNING):
                    return
                with suppress(store.Conflict):
                    await _recover(session, cancelled=True)
        finally:
            lanes.leave(session_id)


def _cancel_here(session_id: str) -> None:
    if turn := under_way.get(session_id):
        turn.cancel()


news.on_cancel.append(_cancel_here)


async def admit(session_id: str, visitor: Visitor, token: str | None) -> LiveSession:
    """The session as it is stored, for a caller who wants to read or follow it."""
    try:
        session = await read(sessions.load, session_id)
    except store.Unavailable as error:
        raise _unavailable(error) from None
    if session is None:
        raise access.unknown_session()
    await access.check_session(session, visitor, token)
    return session


async def _in_session(
    session_id: str, attempt: Callable[[LiveSession | None, bool], Awaitable[T]], *, is_new: bool = False
) -> T:
    """Calls `attempt` with the session, and whether that is fresh from the database, until it is stored.

    An attempt that loses its first commit has done nothing outside, so it can simply be made again.
    """
    if tasks.is_closing:
        raise Refusal(503, "shutting_down", "This server is shutting down. Send the message again.")
    await lanes.enter(session_id)
    try:
        for _ in range(MOST_CONFLICTS):
            cached = sessions.cache.take(session_id)
            try:
                return await attempt(cached or (None if is_new else await _at_rest(session_id)), not cached)
            except store.Conflict:
                continue
            except Refusal as refusal:
                # The refusal may rest on a stale copy.
                if not cached or refusal.code in ("taken_over", "bot_deleted"):
                    raise
        raise Refusal(409, "session_busy", "Other requests keep changing this session. Try again.")
    except (store.Unavailable, Error) as error:
        raise _unavailable(error) from None
    finally:
        lanes.leave(session_id)


def _unavailable(error: Exception) -> Refusal:
    metrics.storage_failures.inc()
    return storage_unavailable(error, "Send the message again, with the same messageId.")


async def _at_rest(session_id: str) -> LiveSession | None:
    """Loads a session once no turn is running in it, finishing one whose server has died."""
    while (session := await read(sessions.load, session_id)) and session.state.status is Status.RUNNING:
        if (session.wake_at or 0) > time.time():
            await asyncio.sleep(POLL_SECONDS)
        else:
            await _recover(session)
            sessions.cache.take(session_id)
    return session


async def _last_turn(session_id: str) -> Turn | None:
    return await read(Turn.objects.filter(session_id=session_id).order_by("-seq").first)


async def _recover(session: LiveSession, *, cancelled: bool = False) -> None:
    row = await _last_turn(session.id)
    if row is None:
        raise store.Conflict
    record = row.record()
    bot = await _bot_of(session, isinstance(record.event, UserMessage) and record.event.voice)
    turn = RunningTurn(
        session, bot or _departed(session), record, message_id=row.message_id, anonymous=not session.private
    )
    turn.turn.cancelled = cancelled
    await news.level(session)
    await turn.run(delivery.recover)
    metrics.recoveries.inc()


async def _run(turn: RunningTurn) -> None:
    try:
        await turn.run(delivery.deliver)
    except delivery.Rejected as rejection:
        raise Refusal(_REJECTION_STATUS.get(rejection.code, 409), rejection.code, rejection.message) from None
    except store.Conflict:
        if turn.is_stored:
            message = "During this turn the session was erased, or another server took it over."
            raise Refusal(409, "taken_over", message) from None
        raise


async def _bot_of(session: LiveSession, voice: bool = False) -> BotSettings | None:
    if session.preview:
        current = session.state.bots[-1]
        return session.preview.bot if current == session.preview.bot.id else await directory.find(current)
    bot = await directory.by_pk(session.bot or 0)
    return await routing.for_voice(bot) if bot and voice else bot


def _departed(session: LiveSession) -> BotSettings:
    """Stands for a deleted bot while its session is brought to rest."""
    return BotSettings(id=session.state.bots[-1], name="", pk=session.bot)


async def _open(session_id: str, request: ChatRequest, visitor: Visitor) -> LiveSession:
    if isinstance(request, PreviewRequest) and request.bot is not None:
        bot, flow = await read(directory.draft, request.bot)
        bot = replace(bot, version=PREVIEW_VERSION if flow else None)
        now = request.now and request.now.replace(tzinfo=request.now.tzinfo or ZoneInfo(bot.time_zone))
        if now and not 1970 <= now.year < 9000:
            raise Refusal(400, "invalid_request", "`now` must lie between the years 1970 and 9000.")
        offset = now.astimezone(UTC).timestamp() - time.time() if now else 0
        session = sessions.create(session_id, bot, True, Preview(bot, flow, offset))
        session.state.confirm_effects = request.confirm_effects
        return session
    if request.session_id and (visitor.caller is None or isinstance(request, PreviewRequest)):
        raise access.unknown_session()
    if isinstance(request, PreviewRequest):
        raise Refusal(400, "invalid_request", "A preview needs `bot`, the unsaved bot, or a `sessionId`.")
    try:
        bot = await routing.first_bot(request.bot_id, request.message, visitor)
    except Refusal as refusal:
        raise access.unknown_session() if request.session_id and not request.bot_id else refusal from None
    return sessions.create(session_id, bot, private=visitor.caller is not None)


async def _event(
    request: ChatRequest, session: LiveSession, bot: BotSettings, visitor: Visitor, voice: bool
) -> Event:
    if isinstance(request, PreviewRequest):
        if not session.preview:
            raise Refusal(409, "not_a_preview", "This session is a real conversation. Use /api/chat.")
        if request.settle:
            return replace(request.settle, by=visitor.caller.name if visitor.caller else "")
    event = UserMessage(
        request.message,
        request.after,
        request.restart,
        request.input or {},
        request.variables or {},
        voice=voice,
    )
    is_between_runs = session.revision is not None and session.state.status is Status.READY
    if bot.keywords and is_between_runs and request.message and not (session.preview or voice):
        event.switch_to = await routing.better_bot(bot, request.message, visitor)
    return event


async def _earlier_turn(session: LiveSession, request: ChatRequest) -> Turn | None:
    if request.message_id is None:
        return None
    turn = await read(Turn.objects.filter(session_id=session.id, message_id=request.message_id).first)
    if turn and turn.status == Status.RUNNING:
        raise store.Conflict
    if turn and getattr(read_event(turn.event), "text", None) != request.message:
        raise Refusal(409, "message_id_reused", "This messageId was already used, for a different message.")
    return turn


def _repeat(
    session: LiveSession, earlier: Turn, request: ChatRequest, listener: Listener | None, signed_in: bool
) -> JsonObject:
    record = earlier.record()
    reply = frames.reply(session.id, record, request.message_id, signed_in)
    if listener:
        for message in record.messages:
            if message.role != "user":
                listener(frames.message_frame(session.id, message))
        listener(frames.closing(reply))
    sessions.cache.put(session)
    return reply
