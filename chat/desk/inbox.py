"""What is waiting for an operator, sorted into trays."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Count
from django.urls import reverse

from bots.home import Row
from chat.models import InboxEntry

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


def open_counts() -> dict[str, int]:
    entries = InboxEntry.objects.filter(status=InboxEntry.Status.OPEN)
    by_kind = dict(entries.values_list("kind").annotate(Count("pk")))
    return {name: sum(by_kind.get(kind, 0) for kind in tray.kinds) for name, tray in TRAYS.items()}


def attention() -> Iterable[Row]:
    url = reverse("admin:desk_inboxitem_changelist")
    return [(TRAYS[name].on_home_page, count, f"{url}?tray={name}") for name, count in open_counts().items()]
