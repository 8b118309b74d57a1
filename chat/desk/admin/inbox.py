"""The inbox, and an entry beside its conversation."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

from bots.access import can_edit
from bots.refusals import Refusal
from chat.desk import inbox, sessions
from chat.desk.admin.base import PAGE, Pages, number_in
from chat.desk.admin.transcript import transcript
from chat.desk.models import InboxItem
from chat.models import InboxEntry

OPEN = InboxEntry.Status.OPEN


@admin.register(InboxItem)
class InboxAdmin(Pages):
    def get_urls(self) -> list[URLPattern]:
        return [*super().get_urls(), self.route("<int:pk>/", self.entry, "change")]

    def overview(self, request: HttpRequest) -> HttpResponse:
        tray, counts = request.GET.get("tray", ""), inbox.open_counts()
        entries = InboxEntry.objects.order_by("-pk")
        entries = entries.exclude(status=OPEN) if tray == "closed" else entries.filter(status=OPEN)
        if tray in inbox.TRAYS:
            entries = entries.filter(kind__in=inbox.TRAYS[tray].kinds)
        if after := number_in(request, "after"):
            entries = entries.filter(pk__lt=after)
        ids = list(entries.values_list("pk", flat=True)[: PAGE + 1])
        shown = InboxEntry.objects.filter(pk__in=ids[:PAGE]).select_related("bot").order_by("-pk")
        takeovers = (entry for entry in shown if entry.kind in inbox.TAKEOVERS and entry.status == OPEN)
        said = sessions.last_messages([entry.session_id for entry in takeovers])
        tabs = [
            ("", "Open", sum(counts.values())),
            *((name, inbox.TRAYS[name].label, count) for name, count in counts.items()),
            ("closed", "Closed", 0),
        ]
        return self.show(
            request,
            "inbox",
            rows=[(entry, said.get(entry.session_id)) for entry in shown],
            older=ids[PAGE - 1] if len(ids) > PAGE else None,
            tabs=tabs,
            tray=tray,
            can_edit=can_edit(request),
        )

    def entry(self, request: HttpRequest, pk: int) -> HttpResponse:
        entry = InboxEntry.objects.select_related("session__bot").filter(pk=pk).first()
        if entry is None:
            raise Refusal(404, "not_found", "There is no such entry. Its session may have been erased.")
        return self.show(request, "conversation", **transcript(request, entry.session, entry))
