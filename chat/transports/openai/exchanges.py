"""Which session a request belongs to. Everything here blocks on the database.

The queries that every turn makes are written by hand: building them with the ORM costs several turns' time.
"""

import secrets
from collections.abc import Iterable
from datetime import timedelta
from typing import Literal, NamedTuple

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from bots.refusals import Refusal
from chat.models import Turn, read_event
from chat.runtime import forks, sessions
from chat.transports.openai.history import History, Line, digest, extended
from chat.transports.openai.models import Exchange
from flows.engine.bot import BotSettings
from flows.engine.record import Message
from flows.engine.state import Recording

# OpenAI's SDKs wait ten minutes for an answer before they try again.
RETRIED_WITHIN = timedelta(minutes=15)
# Of conversations with the same history, one that has rested for longer is unlikely to be the caller's.
ACTIVE_WITHIN = timedelta(hours=1)
MOST_LOOKALIKES = 100

_NEWEST_OPEN = """
    SELECT id, session_id, root, seen_after, created_at FROM openai_exchange
    WHERE "after" = %s AND is_open ORDER BY created_at DESC LIMIT 1"""
_CLOSE = "UPDATE openai_exchange SET is_open = FALSE WHERE id = %s AND is_open"
_ANSWER = """
    UPDATE openai_exchange SET "after" = %s, seen_after = %s, is_open = TRUE
    WHERE id = %s AND "after" IS NULL"""


class Question(NamedTuple):
    bot: BotSettings
    history: History
    # The client's `Idempotency-Key`, or "".
    key: str
    retries: int
    # What the client has said that the history belongs to. Without either, it may be anybody's.
    names_user: bool
    names_conversation: bool

    def exchange_id(self) -> str:
        return f"chatcmpl-{digest(self.history.digests[0], self.key or secrets.token_hex())[:32]}"


class Claim(NamedTuple):
    exchange: Exchange
    how: Literal["new", "continued", "repeated", "forked", "unrecognized"]
    # The exchange that this one closed.
    previous: str | None = None


def first_wording(exchange: Exchange) -> str | None:
    """The message that the exchange's turn was stored with. A repeat of it may differ in white space."""
    event = _turn(exchange).values_list("event", flat=True).first()
    return event and getattr(read_event(event), "text", None)


def calls(exchange: Exchange) -> list[Recording]:
    return forks.calls(_turn(exchange))


def complete(exchange: Exchange, answer: str, seen: int) -> None:
    """Lets the history with `answer` be continued."""
    after = extended(exchange.asked, Line("assistant", answer))
    if not _changes(_ANSWER, after, seen, exchange.pk):
        # Text that a failing model had streamed is missing from a repeat.
        Exchange.objects.filter(pk=exchange.pk).update(after=after)
    elif exchange.session_id != exchange.root:
        # A fork that answers as its original did replaces it. Else the next turn could be had twice.
        Exchange.objects.filter(root=exchange.root, after=after).exclude(pk=exchange.pk).update(is_open=False)


def release(claim: Claim) -> bool:
    """Takes back a claim whose turn was refused. Returns whether that leaves a session to erase."""
    if claim.how == "repeated" or _turn(claim.exchange).exists():
        return False
    Exchange.objects.filter(pk=claim.exchange.pk).delete()
    Exchange.objects.filter(pk=claim.previous).update(is_open=True)
    return claim.how in ("forked", "unrecognized")


def claim(question: Question) -> Claim:
    """Finds or makes the exchange for a request. No two requests continue a session from the same place."""
    history = question.history
    if earlier := _first_attempt(question):
        return Claim(earlier, "repeated")
    # Unless its conversation is named, a first message that is sent again cannot be told from a new one.
    shortest = max(history.unanswered, 0 if question.names_conversation else 1)
    for before in history.digests[shortest:][::-1][:MOST_LOOKALIKES]:
        if found := _continue(question, before) or _go_back(question, before):
            return found
    before = history.digests[history.unanswered]
    if not history.unanswered:
        return Claim(_begin(question, before, sessions.new_id()), "new")
    lines = history.lines[: history.unanswered]
    transcript = [Message(0, "user" if line.role == "user" else "bot", line.text) for line in lines]
    session_id, seen = forks.adopt(question.bot, transcript)
    return Claim(_begin(question, before, session_id, seen, forks.snapshot(session_id)), "unrecognized")


def _first_attempt(question: Question) -> Exchange | None:
    """The exchange of which this request is a retry."""
    if question.key:
        earlier = Exchange.objects.filter(pk=question.exchange_id()).first()
        if earlier and earlier.asked != question.history.asked:
            raise Refusal(409, "key_reused", "This Idempotency-Key was already used, for other messages.")
        return earlier
    if not question.retries:
        return None
    # One that has been continued was received. Counting retries gives each of two twins its own.
    unconfirmed = Exchange.objects.filter(
        Q(after=None) | Q(is_open=True),
        asked=question.history.asked,
        retries__lt=question.retries,
        created_at__gt=timezone.now() - RETRIED_WITHIN,
    )
    while earlier := unconfirmed.order_by("is_open", "-created_at").defer("snapshot").first():
        if unconfirmed.filter(pk=earlier.pk).update(retries=question.retries):
            return earlier
    return None


def _continue(question: Question, before: str) -> Claim | None:
    while previous := next(iter(Exchange.objects.raw(_NEWEST_OPEN, [before])), None):
        if _changes(_CLOSE, previous.pk):
            break
    else:
        return None
    if any(call.effect for other in _likelier_callers(question, before, previous) for call in calls(other)):
        raise _cannot_go_back("This message has already had an effect in a conversation just like this one")
    snapshot = forks.snapshot(previous.session_id)
    exchange = _begin(question, before, previous.session_id, previous.seen_after, snapshot, previous.root)
    return Claim(exchange, "continued", previous.pk)


def _likelier_callers(question: Question, before: str, waiting: Exchange) -> Iterable[Exchange]:
    """Those who went on from the same history, if they are likelier to be regenerating than it to go on."""
    if question.names_user or question.names_conversation:
        # One person has left this conversation waiting, and gone on in another.
        others = Exchange.objects.filter(before=before, created_at__gt=waiting.created_at)
        return others.defer("snapshot")[:MOST_LOOKALIKES]
    if waiting.created_at < (recently := timezone.now() - ACTIVE_WITHIN):
        return Exchange.objects.filter(asked=question.history.asked, created_at__gt=recently)[:1]
    return ()


def _go_back(question: Question, before: str) -> Claim | None:
    """For a history that has been continued before: its last message is being regenerated or edited."""
    went_on = Exchange.objects.filter(before=before)
    same = went_on.filter(asked=question.history.asked).first()
    original = same or went_on.first()
    if original is None:
        return None
    # With no outside call, running it again could only say the same.
    if same and (same.after is None or not calls(same)):
        return Claim(same, "repeated")

    # The caller may be any of those who went on from here.
    active = went_on.filter(created_at__gt=timezone.now() - ACTIVE_WITHIN).defer("snapshot")
    if any(map(_has_acted, {original, *active[:MOST_LOOKALIKES]})):
        obstacle = "Since that message the bot has had an effect, set a timer or called on a person"
    elif before == question.history.digests[0]:
        return Claim(_begin(question, before, sessions.new_id(), root=original.root), "new")
    elif not original.snapshot:
        obstacle = "At that message the bot was waiting for a timer or a person, or held too much data"
    else:
        session_id = forks.fork(original.session_id, original.snapshot)
        fork = _begin(question, before, session_id, original.seen_before, original.snapshot, original.root)
        return Claim(fork, "forked")
    if same:
        return Claim(same, "repeated")
    raise _cannot_go_back(obstacle)


def _cannot_go_back(reason: str) -> Refusal:
    advice = "Carry on from the latest answer, or start a new conversation."
    return Refusal(409, "cannot_go_back", f"{reason}, so it cannot be edited or sent again. {advice}")


def _has_acted(exchange: Exchange) -> bool:
    """In any fork of its conversation, from this exchange on. One that is unanswered may be about to."""
    family = set(Exchange.objects.filter(root=exchange.root).values_list("session_id", flat=True))
    return exchange.after is None or forks.has_acted(family, exchange.seen_before)


def _changes(statement: str, *values: str | int) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.rowcount > 0


def _begin(
    question: Question, before: str, session_id: str, seen: int = 0, snapshot: str = "", root: str = ""
) -> Exchange:
    return Exchange.objects.create(
        id=question.exchange_id(),
        session_id=session_id,
        root=root or session_id,
        before=before,
        asked=question.history.asked,
        seen_before=seen,
        snapshot=snapshot,
        retries=question.retries,
    )


def _turn(exchange: Exchange) -> QuerySet[Turn]:
    return Turn.objects.filter(session_id=exchange.session_id, message_id=exchange.id)
