"""/api/approvals and /api/inbox."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from bots.api.conventions import caller_of, checked
from chat.desk import actions
from chat.desk.api.base import TURN_REPLY, DeskViewSet
from chat.desk.api.serializers import (
    ApprovalFilterSerializer,
    CommentSerializer,
    DecisionSerializer,
    DismissAllSerializer,
    DismissedSerializer,
    EntrySerializer,
    InboxFilterSerializer,
)
from chat.models import InboxEntry
from flows.engine.values import JsonObject

FILTERS = {"sessionId": "session_id", "botId": "bot__slug", "kind": "kind", "status": "status"}


class EntryViewSet(DeskViewSet):
    queryset = InboxEntry.objects.select_related("bot").order_by("pk")
    serializer_class = EntrySerializer
    lookup_value_regex = "[0-9]{1,18}"
    group_actions = ("decide",)

    def page(self, filters: JsonObject) -> Response:
        entries = self.get_queryset().filter(**{FILTERS[name]: value for name, value in filters.items()})
        return self.get_paginated_response(EntrySerializer(self.paginate_queryset(entries), many=True).data)


class ApprovalViewSet(EntryViewSet):
    queryset = EntryViewSet.queryset.filter(kind=InboxEntry.Kind.APPROVAL)

    @extend_schema(summary="List open approvals, oldest first", parameters=[ApprovalFilterSerializer])
    def list(self, request: Request) -> Response:
        return self.page(checked(ApprovalFilterSerializer, request.query_params) | {"status": "open"})

    @extend_schema(summary="Approve or reject", request=DecisionSerializer, responses=TURN_REPLY)
    @action(detail=True, methods=["post"])
    def decide(self, request: Request, pk: str) -> Response:
        entry, caller = self.get_object(), caller_of(request)
        return Response(actions.decide(entry, caller, **checked(DecisionSerializer, request.data)))


class InboxViewSet(EntryViewSet):
    @extend_schema(summary="List the inbox, oldest first", parameters=[InboxFilterSerializer])
    def list(self, request: Request) -> Response:
        filters = checked(InboxFilterSerializer, request.query_params)
        if filters["status"] == "all":
            del filters["status"]
        return self.page(filters)

    @extend_schema(summary="Read an entry")
    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(EntrySerializer(self.get_object()).data)

    @extend_schema(summary="Try a failed run's step again", request=None, responses=TURN_REPLY)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        return Response(actions.retry(self.get_object(), caller_of(request)))

    @extend_schema(summary="Close a failure or an escalation, and do nothing else", request=CommentSerializer)
    @action(detail=True, methods=["post"])
    def dismiss(self, request: Request, pk: str) -> Response:
        actions.dismiss(self.get_object(), caller_of(request), **checked(CommentSerializer, request.data))
        return self.retrieve(request, pk)

    @extend_schema(
        summary="Dismiss all failed runs", request=DismissAllSerializer, responses=DismissedSerializer
    )
    @action(detail=False, methods=["post"], url_path="dismiss-failed")
    def dismiss_failed(self, request: Request) -> Response:
        up_to = checked(DismissAllSerializer, request.data)["upTo"]
        return Response({"dismissed": actions.dismiss_failed_runs(caller_of(request), up_to)})
