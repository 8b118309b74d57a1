"""Stored conversations, as replay and new tests read them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q

from bots.models import Bot
from chat.models import Session, Turn, read_event, read_messages, read_state, read_summary, read_visits
from flows.engine.record import TurnRecord
from flows.engine.state import Recording, Status

SESSIONS_AT_ONCE = 25
# A session that never ends is read up to this number of its transcript.
LAST_SEQ = 2000


class Made(NamedTuple):
    node_id: str
    recording: Recording


class Conversation(NamedTuple):
    id: str
    started_at: datetime
    first_bot: int | None
    seed: int
    # Those that have finished, without their undo logs.
    turns: list[TurnRecord]


def recent(bot: Bot, limit: int) -> Iterator[Conversation]:
    """The real conversations that began with the bot or are with it now, the last active first."""
    sessions = Session.objects.real().filter(Q(bot=bot) | Q(first_bot=bot)).order_by("-updated_at")
    ids = list(sessions.values_list("id", flat=True)[:limit])
    for start in range(0, len(ids), SESSIONS_AT_ONCE):
        yield from load(ids[start : start + SESSIONS_AT_ONCE])


def load(ids: Sequence[str]) -> list[Conversation]:
    turns = defaultdict(list)
    rows = Turn.objects.filter(session_id__in=ids, seq__lte=LAST_SEQ).exclude(status=Status.RUNNING)
    columns = ("session_id", "seq", "at", "event", "summary", "version", "messages", "visits")
    for session_id, seq, at, event, summary, version, said, visits in rows.values_list(*columns):
        parts = (read_event(event), read_summary(summary), version, read_messages(said), read_visits(visits))
        turns[session_id].append(TurnRecord(seq, at, *parts))
    sessions = Session.objects.filter(id__in=turns).order_by("-updated_at")
    return [
        Conversation(key, started, first, read_state(state).seed, sorted(turns[key], key=lambda t: t.seq))
        for key, started, first, state in sessions.values_list("id", "created_at", "first_bot", "state")
    ]


def calls_by_turn(turns: Sequence[TurnRecord]) -> list[list[Made]]:
    """The calls that each turn made. A step that is tried again lists its finished calls once more."""
    finished: set[str] = set()
    made: list[list[Made]] = []
    for turn in turns:
        made.append([])
        for visit in turn.visits:
            if calls := visit.calls:
                made[-1] += [Made(visit.node, call) for call in calls if call.key not in finished]
                finished.update(call.key for call in (calls[:-1] if calls[-1].error else calls))
    return made


def last_seq(turn: TurnRecord) -> int:
    return turn.messages[-1].seq if turn.messages else turn.seq


def was_cancelled(turn: TurnRecord) -> bool:
    return turn.summary.error is not None and turn.summary.error.code == "cancelled"
