"""/api/flow-tests, and replay."""

from copy import copy

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from bots import directory, graphs, publishing
from bots.api.conventions import checked
from bots.api.serializers import BotSerializer, GraphField, read_change
from bots.models import Bot
from bots.refusals import Refusal
from chat.models import Session
from chat.runtime.access import unknown_session
from chat.testing import runner
from chat.testing.capture import capture
from chat.testing.cast import Cast, stored_bots
from chat.testing.replay import replay
from flows.engine.values import JsonObject

OBJECT = {200: {"type": "object"}}


class RunTestsSerializer(serializers.Serializer):
    bot = serializers.DictField(help_text="Unsaved. If its `id` is a stored bot's, that fills in the rest.")


class FromSessionSerializer(serializers.Serializer):
    sessionId = serializers.CharField(max_length=128)
    name = serializers.CharField(max_length=200, required=False, allow_blank=True, allow_null=True)


class ReplaySerializer(serializers.Serializer):
    flow = GraphField(required=False, help_text="An unsaved graph.")
    version = serializers.IntegerField(
        required=False, min_value=1, max_value=10**9, help_text="A stored one. With neither, the newest."
    )
    settings = serializers.DictField(default=dict, help_text="Unsaved fields of the bot, as PUT takes them.")
    limit = serializers.IntegerField(default=1000, min_value=1, max_value=10_000)

    def validate(self, attrs: JsonObject) -> JsonObject:
        if "flow" in attrs and "version" in attrs:
            raise serializers.ValidationError("Give `flow` or `version`, not both.")
        return attrs


class FlowTestViewSet(viewsets.ViewSet):
    @extend_schema(summary="Run a bot's flow tests", request=RunTestsSerializer, responses=OBJECT)
    @action(detail=False, methods=["post"])
    def run(self, request: Request) -> Response:
        body, others = checked(RunTestsSerializer, request.data)["bot"], stored_bots()
        if stored := next((other for other in others if other.id == body.get("id")), None):
            body = dict(BotSerializer(Bot.objects.active().get(slug=stored.id)).data) | body
        bot, flow = directory.draft(body)
        tests = runner.readable(body.get("tests", []))
        return Response(runner.run(Cast.of(bot, flow, others), tests).as_json())

    @extend_schema(summary="Make a flow test of a session", request=FromSessionSerializer, responses=OBJECT)
    @action(detail=False, methods=["post"], url_path="from-session")
    def from_session(self, request: Request) -> Response:
        fields = checked(FromSessionSerializer, request.data)
        session = Session.objects.filter(pk=fields["sessionId"]).first()
        if session is None:
            raise unknown_session()
        return Response(capture(session, fields.get("name") or ""))


class ReplayViewSet(viewsets.ViewSet):
    @extend_schema(
        summary="Replay recent conversations on a draft", request=ReplaySerializer, responses=OBJECT
    )
    def replay(self, request: Request, botId: str) -> Response:
        bot = Bot.objects.active().filter(slug=botId).first()
        if bot is None:
            raise Refusal(404, "not_found", f'No bot has the id "{botId[:100]}".')
        fields = checked(ReplaySerializer, request.data)
        version = publishing.find_version(bot, fields["version"]) if "version" in fields else bot.flow.latest
        flow = fields.get("flow") or (version.graph if version else None)
        if not (flow and flow["nodes"]):
            raise Refusal(400, "invalid_flow", "There is no flow to replay. Give one with nodes as `flow`.")
        graphs.require_valid(flow)
        edited = copy(bot)
        for name, value in read_change(fields["settings"], bot).settings.items():
            setattr(edited, name, value)
        return Response(replay(bot, edited.as_settings(), flow, fields["limit"]))
