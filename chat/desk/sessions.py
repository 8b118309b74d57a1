"""Reading a stored session: its variables, and where its run stands."""

from collections.abc import Iterable

from django.db.models import OuterRef, Subquery
from msgspec import json

from bots.models import Bot
from bots.refusals import Refusal
from chat.desk import stays
from chat.models import Session, SessionQuerySet, Turn, read_messages, read_state, read_visits
from flows.engine.record import Message
from flows.engine.state import State
from flows.engine.values import JsonObject
from flows.engine.variables import overlaid, unmerged_writes

# A run may loop for ever through a question. Its path is read from this many of its newest turns.
MOST_PATH_TURNS = 1000


def find(session_id: str) -> Session:
    session = Session.objects.select_related("bot").filter(pk=session_id).first()
    if session is None:
        raise Refusal(404, "unknown_session", "There is no such session. It may have been erased.")
    return session


def bot_named(bot_id: str) -> Bot | None:
    """A deleted bot keeps its transcripts, and its id until a newer bot takes it."""
    return Bot.objects.filter(slug=bot_id).order_by("-pk").first()


def listed(bot_id: str | None = None, status: str | None = None) -> SessionQuerySet:
    """Newest first, as an index has them: a bot's by their start, all by their last turn."""
    found = Session.objects.real().filter(status=status) if status else Session.objects.real()
    if not bot_id:
        return found.order_by("-updated_at")
    if (bot := bot_named(bot_id)) is None:
        return found.none()
    stays.catch_up()
    departed = found.filter(stays__bot=bot).exclude(bot=bot)
    return found.filter(bot=bot).union(departed, all=True).order_by("-created_at")


def last_messages(session_ids: Iterable[str]) -> dict[str, Message]:
    spoken = Turn.objects.filter(session=OuterRef("pk")).exclude(messages="[]").order_by("-seq")
    rows = Session.objects.filter(pk__in=session_ids).annotate(said=Subquery(spoken.values("messages")[:1]))
    return {pk: read_messages(said)[-1] for pk, said in rows.values_list("pk", "said") if said}


def overlay(stored: Iterable[tuple[str, str]], state: State) -> JsonObject:
    """The stored variables, with what the branches of an unfinished run have written since they forked."""
    values = {name: json.decode(value) for name, value in stored}
    return (
        overlaid(values, unmerged_writes(state.run.frame)) if state.run and not state.run.aborted else values
    )


def variables(session: Session) -> JsonObject:
    return overlay(session.variables.values_list("name", "value"), read_state(session.state))


def flow_state(session: Session) -> JsonObject:
    state = read_state(session.state)
    turns = session.turns.filter(seq__gte=state.run_began).order_by("-seq").values_list("visits", flat=True)
    visits = (visit for text in reversed(turns[:MOST_PATH_TURNS]) for visit in read_visits(text))
    path = [visit.node for visit in visits if not visit.resumed]
    waiting = [branch.node for branch, _ in state.waiting()]
    return {
        "currentNodeId": next(iter(waiting + path[-1:]), None),
        "visitedNodes": path,
        "variables": variables(session),
        "iterationCount": len(path),
    }
