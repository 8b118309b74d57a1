"""/api/bots."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from bots import graphs, publishing
from bots.api.conventions import ResourceViewSet, caller_of, checked
from bots.api.serializers import (
    BotSerializer,
    PublishSerializer,
    SavedBotSerializer,
    VersionGraphSerializer,
    VersionSerializer,
    read_change,
    unknown_fields,
)
from bots.models import Bot
from bots.refusals import Refusal
from flows import exports
from flows.models import FlowVersion

VERSION = r"versions/(?P<number>[0-9]{1,9})"


@extend_schema_view(
    list=extend_schema(summary="List bots"),
    retrieve=extend_schema(summary="Read a bot, with its newest graph"),
    destroy=extend_schema(summary="Archive a bot and keep its transcripts"),
)
class BotViewSet(ResourceViewSet):
    queryset = Bot.objects.active()
    serializer_class = BotSerializer
    lookup_field = "slug"
    lookup_url_kwarg = "botId"

    def get_queryset(self) -> Any:
        # A list shows every graph, and would otherwise fetch them one by one.
        return super().get_queryset().defer(None)

    def get_object(self) -> Bot:
        bot = self.get_queryset().filter(slug=self.kwargs["botId"]).first()
        if bot is None:
            raise Refusal(404, "not_found", f'No bot has the id "{self.kwargs["botId"][:100]}".')
        return bot

    @extend_schema(summary="Create a bot, or import an export", responses={201: SavedBotSerializer})
    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self._save(request, None, status=201)

    @extend_schema(summary="Change the fields named", responses=SavedBotSerializer)
    def update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self._save(request, self.get_object(), status=200)

    def _save(self, request: Request, stored: Bot | None, status: int) -> Response:
        bot, report = publishing.save(stored, read_change(request.data, stored), caller_of(request).name)
        warnings = graphs.warnings(bot, report) + unknown_fields(request.data)
        return Response({**BotSerializer(bot).data, "warnings": warnings}, status=status)

    def perform_destroy(self, instance: Bot) -> None:
        publishing.archive(instance, caller_of(self.request).name)

    @extend_schema(summary="List versions, newest first", responses=VersionSerializer(many=True))
    @action(detail=True)
    def versions(self, request: Request, botId: str) -> Response:
        page = self.paginate_queryset(self.get_object().flow.versions.defer(*FlowVersion.GRAPH_FIELDS))
        return self.get_paginated_response(VersionSerializer(page, many=True).data)

    @extend_schema(summary="Read a version, with its graph", responses=VersionGraphSerializer)
    @action(detail=True, url_path=VERSION)
    def version(self, request: Request, botId: str, number: str) -> Response:
        return Response(VersionGraphSerializer(publishing.find_version(self.get_object(), int(number))).data)

    @extend_schema(summary="Make a version live", request=PublishSerializer, responses=SavedBotSerializer)
    @action(detail=True, methods=["post"], url_path=f"{VERSION}/publish")
    def publish(self, request: Request, botId: str, number: str) -> Response:
        options = checked(PublishSerializer, request.data)
        author = caller_of(request).name
        bot, report = publishing.publish(self.get_object(), int(number), author, **options)
        return Response({**BotSerializer(bot).data, "warnings": graphs.warnings(bot, report)})

    @extend_schema(summary="The bot as an export file", responses={200: {"type": "object"}})
    @action(detail=True)
    def export(self, request: Request, botId: str) -> Response:
        return Response(exports.export(BotSerializer(self.get_object()).data))
