"""What is waiting for an operator, sorted into trays."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Count, OuterRef, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Coalesce, Left, StrIndex, Substr
from django.urls import reverse

from bots.home import Row
from chat.models import InboxEntry, Turn
from flows.engine.state import Status

Kind = InboxEntry.Kind
TAKEOVERS = (Kind.HANDOFF, Kind.ESCALATION)
FAILURES = (Kind.FAILED, Kind.UNKNOWN)


class Tray(NamedTuple):
    kinds: tuple[str, ...]
    label: str
    on_home_page: str


TRAYS = {
    "handoffs": Tray(TAKEOVERS, "Handoffs", "Conversations for a person"),
    "approvals": Tray((Kind.APPROVAL,), "Approvals", "Approvals to decide"),
    "unknown": Tray((Kind.UNKNOWN,), "Outcome unknown", "Calls whose outcome is unknown"),
    "failed": Tray((Kind.FAILED,), "Failed runs", "Failed runs"),
}


def with_bots() -> QuerySet[Any]:
    """All entries, each with `bot_slug`: the bot that had the session after the turn that opened it."""
    # A summary begins with its bot, which is settled only once the turn is over.
    rest = Substr("summary", len('{"bot":"') + 1)
    turn = Turn.objects.filter(session=OuterRef("session"), seq=OuterRef("seq")).exclude(
        status=Status.RUNNING
    )
    slug = Subquery(turn.values(slug=Left(rest, StrIndex(rest, Value('"')) - 1)))
    entries = InboxEntry.objects.select_related("session")
    return entries.annotate(bot_slug=Coalesce(slug, "session__bot__slug", output_field=TextField()))


def open_counts() -> dict[str, int]:
    entries = InboxEntry.objects.filter(status=InboxEntry.Status.OPEN)
    by_kind = dict(entries.values_list("kind").annotate(Count("pk")))
    return {name: sum(by_kind.get(kind, 0) for kind in tray.kinds) for name, tray in TRAYS.items()}


def attention() -> Iterable[Row]:
    url = reverse("admin:desk_inboxitem_changelist")
    return [(TRAYS[name].on_home_page, count, f"{url}?tray={name}") for name, count in open_counts().items()]
