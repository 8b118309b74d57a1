"""Which session a request belongs to. Everything here blocks on the database."""

import secrets
from datetime import timedelta
from typing import Literal, NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from msgspec import convert

from bots.refusals import Refusal
from chat.models import Session, Turn, read_event
from chat.runtime import sessions
from chat.transports.openai import forks
from chat.transports.openai.history import History, Line, digest, extended
from chat.transports.openai.models import Exchange
from flows.engine.bot import BotSettings
from flows.engine.calls import ModelReply
from flows.engine.state import Recording
from flows.engine.values import JsonObject

# OpenAI's SDKs wait ten minutes for an answer before they try again.
RETRIED_WITHIN = timedelta(minutes=15)
# Of conversations with the same history, one that has rested for longer is unlikely to be the caller's.
ACTIVE_WITHIN = timedelta(hours=1)
MOST_LOOKALIKES = 100


class Question(NamedTuple):
    bot: BotSettings
    history: History
    # The client's `Idempotency-Key`, or "".
    key: str
    retries: int

    def exchange_id(self) -> str:
        return f"chatcmpl-{digest(self.history.digests[0], self.key or secrets.token_hex())[:32]}"


class Claim(NamedTuple):
    exchange: Exchange
    how: Literal["new", "continued", "repeated", "forked", "unrecognized"]
    # The exchange that this one closed.
    previous: str | None = None


def claim(question: Question) -> Claim:
    """Finds or makes the exchange for a request. No two requests continue a session from the same place."""
    try:
        return _claim(question)
    except IntegrityError:
        # A request with the same key got in first, and will now be found.
        return _claim(question)


def first_wording(exchange: Exchange) -> str | None:
    """The message that the exchange's turn was stored with. A repeat of it may differ in white space."""
    event = _turn(exchange).values_list("event", flat=True).first()
    return event and getattr(read_event(event), "text", None)


def complete(exchange: Exchange, answer: str, seen: int) -> JsonObject:
    """Lets the history with `answer` be continued, and returns the turn's usage."""
    after = extended(exchange.asked, Line("assistant", answer))
    own = Exchange.objects.filter(pk=exchange.pk)
    with transaction.atomic():
        if not own.filter(after=None).update(after=after, seen_after=seen, is_open=True):
            # Text that a failing model had streamed is missing from a repeat.
            own.update(after=after)
        elif exchange.session_id != exchange.root:
            # A fork that answers as its original did replaces it. Else the next turn could be had twice.
            Exchange.objects.filter(root=exchange.root, after=after).exclude(pk=exchange.pk).update(
                is_open=False
            )
    results = [call.result for call in _calls(exchange) if call.request["kind"] == "model"]
    replies = [convert(result, ModelReply) for result in results if result]
    read, written = sum(r.input_tokens for r in replies), sum(r.output_tokens for r in replies)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


@transaction.atomic
def release(claim: Claim) -> None:
    """Takes back a claim whose turn was refused."""
    if claim.how != "repeated" and not _turn(claim.exchange).exists():
        Exchange.objects.filter(pk=claim.exchange.pk).delete()
        Exchange.objects.filter(pk=claim.previous).update(is_open=True)
        if claim.how in ("forked", "unrecognized"):
            Session.objects.filter(pk=claim.exchange.session_id).delete()


@transaction.atomic
def _claim(question: Question) -> Claim:
    history = question.history
    if earlier := _first_attempt(question):
        return Claim(earlier, "repeated")
    for before in history.digests[max(history.unanswered, 1) :][::-1][:MOST_LOOKALIKES]:
        if found := _continue(question, before) or _go_back(question, before):
            return found
    before = history.digests[history.unanswered]
    if not history.unanswered:
        return Claim(_begin(question, before, sessions.new_id()), "new")
    session_id, seen = forks.adopt(question.bot, history.lines[: history.unanswered])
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
    return _take(unconfirmed.order_by("is_open", "-created_at"), retries=question.retries)


def _continue(question: Question, before: str) -> Claim | None:
    previous = _take(Exchange.objects.filter(after=before, is_open=True), is_open=False)
    if previous is None:
        return None
    if previous.created_at < timezone.now() - ACTIVE_WITHIN:
        # More likely than that this conversation has woken, one that went on from here is regenerating.
        same = Exchange.objects.filter(asked=question.history.asked).first()
        is_recent = same and same.created_at > timezone.now() - ACTIVE_WITHIN
        if same and is_recent and any(call.effect for call in _calls(same)):
            raise _cannot_go_back("The same message has just had an effect in a conversation like this one")
    session_id = previous.session_id
    exchange = _begin(
        question, before, session_id, previous.seen_after, forks.snapshot(session_id), previous.root
    )
    return Claim(exchange, "continued", previous.pk)


def _go_back(question: Question, before: str) -> Claim | None:
    """For a history that has been continued before: its last message is being regenerated or edited."""
    went_on = Exchange.objects.filter(before=before)
    same = went_on.filter(asked=question.history.asked).first()
    original = same or went_on.first()
    if original is None:
        return None
    # With no outside call, running it again could only say the same.
    if same and (same.after is None or not _calls(same)):
        return Claim(same, "repeated")

    # The caller may be any of those who went on from here.
    active = went_on.filter(created_at__gt=timezone.now() - ACTIVE_WITHIN).defer("snapshot")
    if any(map(_has_acted, {original, *active[:MOST_LOOKALIKES]})):
        obstacle = "Since that message the bot has had an effect, set a timer or called on a person"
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


def _take(candidates: QuerySet[Exchange], **change: object) -> Exchange | None:
    """The first candidate that this request, and no other, manages to change."""
    while exchange := candidates.defer("snapshot").first():
        if candidates.filter(pk=exchange.pk).update(**change):
            return exchange
    return None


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


def _calls(exchange: Exchange) -> list[Recording]:
    return forks.calls(_turn(exchange))
