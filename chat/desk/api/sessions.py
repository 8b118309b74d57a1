"""/api/sessions."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from bots.api.conventions import caller_of, checked
from bots.refusals import Refusal
from chat.desk import actions, sessions, trace
from chat.desk.api.base import TURN_REPLY, DeskViewSet
from chat.desk.api.serializers import (
    ReplySerializer,
    SessionDetailSerializer,
    SessionFilterSerializer,
    SessionSerializer,
    SessionTokenSerializer,
    TurnSerializer,
)
from chat.models import Session
from chat.runtime.access import session_token, unknown_session
from chat.runtime.sessions import load


class SessionViewSet(DeskViewSet):
    queryset = Session.objects.real()
    serializer_class = SessionSerializer
    lookup_url_kwarg = "sessionId"
    lookup_value_regex = "[^/]+"
    group_actions = ("reply", "release")

    @extend_schema(summary="List sessions, newest first", parameters=[SessionFilterSerializer])
    def list(self, request: Request) -> Response:
        filters = checked(SessionFilterSerializer, request.query_params)
        page = self.paginate_queryset(sessions.listed(filters.get("botId"), filters.get("status")))
        return self.get_paginated_response(SessionSerializer(page, many=True).data)

    @extend_schema(summary="Read a session, with its variables", responses=SessionDetailSerializer)
    def retrieve(self, request: Request, sessionId: str) -> Response:
        return Response(SessionDetailSerializer(sessions.find(sessionId)).data)

    @extend_schema(summary="Erase a session, with its transcript, variables, trace and inbox entries")
    def destroy(self, request: Request, sessionId: str) -> Response:
        actions.erase(sessions.find(sessionId))
        return Response(None)

    @extend_schema(summary="List a session's turns, with their traces", responses=TurnSerializer(many=True))
    @action(detail=True)
    def turns(self, request: Request, sessionId: str) -> Response:
        page = self.paginate_queryset(sessions.find(sessionId).turns.order_by("seq"))
        return self.get_paginated_response(trace.describe(page or []))

    @extend_schema(summary="Let a browser into one session", request=None, responses=SessionTokenSerializer)
    @action(detail=True, methods=["post"])
    def token(self, request: Request, sessionId: str) -> Response:
        session = load(sessions.find(sessionId).pk)
        if session is None:
            raise unknown_session()
        if session.preview:
            raise Refusal(409, "is_a_preview", "A preview is for editors alone, so it has no token.")
        return Response({"sessionId": session.id, "sessionToken": session_token(session)})

    @extend_schema(summary="Answer the user during a handoff", request=ReplySerializer, responses=TURN_REPLY)
    @action(detail=True, methods=["post"])
    def reply(self, request: Request, sessionId: str) -> Response:
        session = sessions.find(sessionId)
        return Response(actions.reply(session, caller_of(request), **checked(ReplySerializer, request.data)))

    @extend_schema(summary="Hand the conversation back to the bot", request=None, responses=TURN_REPLY)
    @action(detail=True, methods=["post"])
    def release(self, request: Request, sessionId: str) -> Response:
        return Response(actions.release(sessions.find(sessionId), caller_of(request)))
