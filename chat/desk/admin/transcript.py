"""The page of one conversation, which the inbox shows too."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest

from bots.access import can_edit, user_caller
from chat.desk import actions, sessions, stays
from chat.desk.admin.base import PAGE, number_in
from chat.desk.analytics.tally import tokens
from chat.desk.inbox import TAKEOVERS
from chat.models import InboxEntry, Session, Turn, read_state
from flows.engine.events import Close, Event, Release, Retry, Settle, Timer, UserMessage
from flows.engine.state import Status

MOST_ENTRIES = 20


def transcript(request: HttpRequest, session: Session, focus: InboxEntry | None = None) -> dict[str, Any]:
    turns = session.turns.order_by("-seq")
    if before := number_in(request, "before"):
        turns = turns.filter(seq__lt=before)
    newest = list(turns[: PAGE + 1])
    shown = [_turn(turn) for turn in reversed(newest[:PAGE])]
    entries = _entries(request, session, focus)
    takeover = next((e for e in entries if e["is_open"] and e["entry"].kind in TAKEOVERS), None)
    in_person = session.status == Status.HANDOFF or read_state(session.state).escalated
    return {
        "session": session,
        "bots": stays.bots_of([session])[session] if session.bot else ["Preview"],
        "turns": shown,
        "earlier": newest[PAGE - 1].seq if len(newest) > PAGE else None,
        "variables": sorted(sessions.variables(session).items()),
        "entries": entries,
        "can_edit": can_edit(request),
        "can_reply": in_person and (takeover["may_act"] if takeover else can_edit(request)),
        "has_canvas": settings.VISUAL_EDITOR
        and session.bot
        and session.bot.is_flow
        and not session.bot.archived_at,
    }


def _entries(request: HttpRequest, session: Session, focus: InboxEntry | None) -> list[dict[str, Any]]:
    caller, inbox = user_caller(request.user), session.inbox.order_by("-pk")
    still_open = inbox.filter(status=InboxEntry.Status.OPEN)
    entries = dict.fromkeys([*([focus] if focus else []), *still_open[:MOST_ENTRIES], *inbox[:MOST_ENTRIES]])
    return [
        {
            "entry": entry,
            "is_open": entry.status == InboxEntry.Status.OPEN,
            "may_act": caller is not None and actions.may_act(caller, entry.group),
            "can_retry": actions.can_retry(entry),
        }
        for entry in entries
    ]


def _turn(turn: Turn) -> dict[str, Any]:
    record = turn.record()
    return {
        "record": record,
        "cause": _cause(record.event),
        "steps": len(record.visits),
        "ms": sum(visit.ms for visit in record.visits),
        "tokens": sum(tokens(call for visit in record.visits for call in visit.calls or ())),
    }


def _cause(event: Event) -> str:
    """What began a turn, where no message shows it."""
    match event:
        case UserMessage(restart=True):
            return "Restarted"
        case Timer():
            return "A timer fell due"
        case Settle():
            return f"{'Approved' if event.approved else 'Rejected'} by {event.by}"
        case Release():
            return f"Handed back by {event.by}"
        case Retry():
            return f"Retried by {event.by}"
        case Close():
            return "Closed, because its bot was deleted"
    return ""
