"""Telling the sockets that follow a session what has been stored.

Turns of this process are passed on at once. For those of other processes the channel layer only says that
there is news, and may lose even that: the database is the truth, and is also checked now and then.
"""

import asyncio
import logging
import secrets
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from channels.layers import get_channel_layer
from django.conf import settings
from django.db import Error, connection
from django.utils import timezone
from msgspec import Struct

from bots import background
from bots.database import in_database
from chat.models import Session, Turn, read_event, read_messages, read_state, read_summary
from chat.runtime import frames, tasks
from chat.runtime.sessions import LiveSession
from flows.engine.record import Message, TurnRecord
from flows.engine.state import Status
from flows.engine.values import JsonObject

logger = logging.getLogger(__name__)

GROUP = "litebot"
HAS_OTHERS = bool(settings.REDIS_URL)
GATHER_SECONDS = 0.02
SWEEP_SECONDS = 3
# Allows for slow commits, and for servers whose clocks differ.
SWEEP_OVERLAP = timedelta(seconds=5)
PAGE = 200


class Update(Struct):
    record: TurnRecord
    messages: list[Message]
    message_id: str | None
    is_finished: bool

    @property
    def last_seq(self) -> int:
        return self.messages[-1].seq if self.messages else self.record.seq


class Follower:
    """One socket's place in one session."""

    def __init__(
        self, session: LiveSession, send: Callable[[JsonObject], None], signed_in: bool, seen: int
    ) -> None:
        self.session_id = session.id
        # Once it is erased, its id may be given to a new session, which is none of this socket's business.
        self.seed = session.state.seed
        self.send = send
        self.signed_in = signed_in
        # The last number that it has had, and the last turn that it has seen closed.
        self.seen = seen
        self.closed = seen
        self.revision: int | None = None
        # When its own socket began the turn whose frames it gets first hand. The turn's number would not
        # tell it apart: another server may have used that already.
        self.own_turn = 0.0
        # Until its first turn is stored, its place may come from a stale copy of the session.
        self.is_tentative = False
        # While it is reading the database, news only tells it to read again.
        self.reading = 0
        self.is_behind = False

    def pass_on(self, update: Update, *, closing: bool = True) -> None:
        record = update.record
        silently = record.at == self.own_turn
        for message in update.messages:
            if message.seq > self.seen and not silently:
                self.send(frames.message_frame(self.session_id, message, update.message_id))
        self.seen = max(self.seen, update.last_seq)
        if update.is_finished and record.seq > self.closed:
            self.closed = record.seq
            if silently:
                self.own_turn = 0
            elif closing:
                self.send(
                    frames.closing(frames.reply(self.session_id, record, update.message_id, self.signed_in))
                )


_followers: dict[str, list[Follower]] = {}
# What the other processes have yet to be told.
_unannounced: dict[str, list[str]] = {}
_process = secrets.token_hex(8)
# Called with the id of a session whose turn another process wants cancelled.
on_cancel: list[Callable[[str], None]] = []


def follow(follower: Follower) -> None:
    _followers.setdefault(follower.session_id, []).append(follower)


def unfollow(follower: Follower) -> None:
    others = [other for other in _followers.pop(follower.session_id, ()) if other is not follower]
    if others:
        _followers[follower.session_id] = others


def announce(session: LiveSession, update: Update) -> None:
    """Passes on a commit of this process."""
    for follower in _followers.get(session.id, ()):
        if follower.seed != session.state.seed:
            unfollow(follower)
        elif follower.reading:
            follower.is_behind = True
        else:
            follower.pass_on(update)
            follower.revision, follower.is_tentative = session.revision, False
    tell_others("changed", session.id)


async def level(session: LiveSession) -> None:
    """Before a turn: brings the session's followers up to what other processes have done."""
    for follower in _followers.get(session.id, ()):
        if follower.revision != session.revision:
            await catch_up(follower)


async def catch_up(follower: Follower, *, closing: bool = True) -> Status:
    """Sends a follower what it has missed, and returns the session's status.

    Without `closing`, the turns that had finished get no `turn` frame.
    """
    status = Status.READY
    if follower.is_tentative:
        return status
    follower.reading += 1
    try:
        while follower in _followers.get(follower.session_id, ()):
            follower.is_behind = False
            updates = await in_database(_read_missed, follower)
            for update in updates:
                follower.pass_on(update, closing=closing)
                status = update.record.summary.status
            if len(updates) < PAGE and not follower.is_behind:
                break
    finally:
        follower.reading -= 1
    return status


def _read_missed(follower: Follower) -> list[Update]:
    updates = read_updates(follower.session_id, follower.seen)
    # Asked second: if the session is still the same one, the turns were its own.
    state = Session.objects.filter(pk=follower.session_id).values_list("state", flat=True).first()
    return updates if state and read_state(state).seed == follower.seed else []


def read_updates(session_id: str, after: int) -> list[Update]:
    rows = Turn.objects.reaching_past(session_id, after).defer("visits", "undo")[:PAGE]
    updates = []
    for row in rows:
        messages, summary = read_messages(row.messages), read_summary(row.summary)
        record = TurnRecord(row.seq, row.at, read_event(row.event), summary, messages=messages)
        updates.append(Update(record, messages, row.message_id, summary.status is not Status.RUNNING))
    return updates


def tell_others(what: str, session_id: str) -> None:
    if HAS_OTHERS:
        if not _unannounced:
            asyncio.get_running_loop().call_later(GATHER_SECONDS, lambda: tasks.spawn(_send_to_others()))
        _unannounced.setdefault(what, []).append(session_id)


async def _send_to_others() -> None:
    message = {"type": "news", "process": _process, **_unannounced}
    _unannounced.clear()
    try:
        await asyncio.wait_for(get_channel_layer().group_send(GROUP, message), SWEEP_SECONDS)
    except Exception as error:
        logger.debug("The other servers could not be told: %s", error)


@background.job
async def listen_to_others() -> None:
    if not HAS_OTHERS:
        return
    layer = get_channel_layer()
    channel = await layer.new_channel()
    await layer.group_add(GROUP, channel)
    while True:
        message = await layer.receive(channel)
        if message["process"] == _process:
            continue
        for session_id in message.get("cancel", ()):
            for cancel in on_cancel:
                cancel(session_id)
        for session_id in set(message.get("changed", ())):
            for follower in _followers.get(session_id, ()):
                tasks.spawn(_hear_of_change(follower))


async def _hear_of_change(follower: Follower) -> None:
    if follower.reading:
        follower.is_behind = True
        return
    # The sweep will try again.
    with suppress(Error):
        await catch_up(follower)


@background.job
async def sweep_for_lost_news() -> None:
    if connection.vendor == "sqlite":
        return
    since = timezone.now()
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        began = timezone.now()
        changed = Session.objects.filter(updated_at__gte=since - SWEEP_OVERLAP).values_list("id", "revision")
        try:
            for session_id, revision in await in_database(list, changed) if _followers else ():
                for follower in _followers.get(session_id, ()):
                    if follower.revision != revision and not follower.reading:
                        await catch_up(follower)
                        follower.revision = revision
            since = began
        except Error as error:
            logger.warning("Could not look for other servers' turns: %s", error)
