"""The list of conversations, a transcript, and a turn's trace."""

from typing import Any

from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern

from chat.desk import sessions, stays
from chat.desk.admin.base import Pages, browse, choose_bot
from chat.desk.admin.transcript import transcript
from chat.desk.analytics.tally import tokens
from chat.desk.browsing import in_messages
from chat.desk.models import Conversation
from chat.models import Turn
from flows.engine.record import TurnRecord
from flows.models import FlowVersion
from flows.steps import compile_flow

MOST_STEPS = 500


@admin.register(Conversation)
class ConversationAdmin(Pages):
    def get_urls(self) -> list[URLPattern]:
        return [
            *super().get_urls(),
            self.route("<str:session_id>/", self.conversation, "change"),
            self.route("<str:session_id>/turns/<int:seq>/", self.trace, "trace"),
        ]

    def overview(self, request: HttpRequest) -> HttpResponse:
        choice = choose_bot(request, or_any=False)
        page = browse(request, choice["bot"], in_messages)
        listed = page["found"].sessions
        said = sessions.last_messages([session.pk for session in listed])
        rows = [(session, bots, said.get(session.pk)) for session, bots in stays.bots_of(listed).items()]
        return self.show(request, "conversations", rows=rows, **choice, **page)

    def conversation(self, request: HttpRequest, session_id: str) -> HttpResponse:
        return self.show(request, "conversation", **transcript(request, sessions.find(session_id)))

    def trace(self, request: HttpRequest, session_id: str, seq: int) -> HttpResponse:
        """A fragment, fetched when a turn is unfolded."""
        turn = Turn.objects.filter(session_id=session_id, seq=seq).first()
        if turn is None:
            raise Http404
        record = turn.record()
        context = {"steps": _steps(record), "left_out": max(len(record.visits) - MOST_STEPS, 0)}
        return render(request, "desk/trace.html", context)


def _steps(record: TurnRecord) -> list[dict[str, Any]]:
    visits = [(visit, record.version if visit.version is None else visit.version) for visit in record.visits]
    versions = FlowVersion.objects.filter(pk__in={version for _, version in visits})
    nodes = {version.pk: compile_flow(version.graph).nodes for version in versions}
    return [
        {
            "visit": visit,
            "node": nodes.get(version or 0, {}).get(visit.node),
            "wrote": list((visit.wrote or {}).items()),
            "calls": [(call, tokens([call])) for call in visit.calls or ()],
        }
        for visit, version in visits[:MOST_STEPS]
    ]
