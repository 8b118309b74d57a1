"""Sessions that begin with a past: that of another session, or one that a client brings along.

They are inserted whole, before their first turn. Everything here blocks on the database.
"""

import time
from collections.abc import Iterable

from django.db.models import QuerySet
from django.utils import timezone
from msgspec import Struct, json

from chat.models import InboxEntry, Session, Turn, Variable, read_state, read_visits
from chat.runtime import sessions, store
from chat.runtime.outside import recent
from flows.engine.bot import BotSettings
from flows.engine.events import UserMessage
from flows.engine.record import Message, Summary
from flows.engine.state import Recording, State, Status, WaitKind

# One is kept for every turn, so a session with large variables does without.
LARGEST_SNAPSHOT = 128 * 1024


class Snapshot(Struct):
    first_bot: int | None
    bot: int | None
    state: State
    variables: dict[str, str] = {}


def snapshot(session_id: str) -> str:
    """The session as it stands, or "" if a copy of it would not be safe or small."""
    session = sessions.load(session_id)
    if session is None or not _is_idle(session.state):
        return ""
    variables = {name: value.decode() for name, value in session.variables.encoded.items()}
    encoded = _text(Snapshot(session.first_bot, session.bot, session.state, variables))
    return encoded if len(encoded) <= LARGEST_SNAPSHOT else ""


def fork(session_id: str, encoded: str) -> str:
    """Stores a new session that is as `session_id` was at a snapshot, and returns its id."""
    past = json.decode(encoded, type=Snapshot)
    copy = _store(past)
    turns = list(Turn.objects.filter(session_id=session_id, seq__lte=past.state.seq))
    for turn in turns:
        turn.pk, turn.session = None, copy
    Turn.objects.bulk_create(turns)
    return copy.id


def adopt(bot: BotSettings, transcript: list[Message]) -> tuple[str, int]:
    """Stores a new session with a transcript for models to read, and numbers it. Returns its id and `seq`."""
    messages = recent(transcript)
    state = sessions.create("", bot, private=True).state
    for message in messages:
        state.seq = message.seq = state.seq + 1
    session = _store(Snapshot(bot.pk, bot.pk, state))
    session.turns.create(
        seq=1,
        message_id="history-from-the-client",
        status=state.status.value,
        at=time.time(),
        event=_text(UserMessage()),
        summary=_text(Summary(bot.id, state.status)),
        messages=_text(messages),
        undo="[]",
    )
    return session.id, state.seq


def calls(turns: QuerySet[Turn]) -> list[Recording]:
    traces = turns.values_list("visits", flat=True)
    return [call for trace in traces for visit in read_visits(trace) for call in visit.calls or ()]


def has_acted(session_ids: Iterable[str], since: int) -> bool:
    """Whether any of the sessions has had an effect or called on a person after the number `since`.

    One that may yet do so by itself counts too.
    """
    states = Session.objects.filter(pk__in=session_ids).values_list("state", flat=True)
    entries = InboxEntry.objects.filter(session__in=session_ids, seq__gt=since)
    turns = Turn.objects.filter(session__in=session_ids, seq__gt=since)
    return (
        not all(_is_idle(read_state(state)) for state in states)
        or entries.exclude(kind=InboxEntry.Kind.FAILED).exists()
        or any(call.effect for call in calls(turns))
    )


def _is_idle(state: State) -> bool:
    """Whether only the user's next message can move the session on."""
    return (
        state.status not in (Status.RUNNING, Status.HANDOFF)
        and not state.escalated
        and all(wait.kind is WaitKind.REPLY and not wait.due for _, wait in state.waiting())
    )


def _store(past: Snapshot) -> Session:
    session = Session.objects.create(
        id=sessions.new_id(),
        first_bot_id=past.first_bot,
        bot_id=past.bot,
        private=True,
        status=past.state.status.value,
        state=_text(past.state),
        revision=store.new_revision(),
        created_at=timezone.now(),
        updated_at=timezone.now(),
    )
    Variable.objects.bulk_create(
        Variable(session=session, name=name, value=value) for name, value in past.variables.items()
    )
    return session


def _text(value: object) -> str:
    return json.encode(value).decode()
