"""A bot's results and analytics, under /api/bots."""

from collections.abc import AsyncIterator

from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from bots import publishing
from bots.api.bots import VERSION
from bots.api.conventions import checked
from bots.api.envelope import Page
from bots.models import Bot
from bots.refusals import Refusal
from chat.desk import results, sessions
from chat.desk.analytics import reports, rollup
from chat.desk.api.serializers import (
    DaysFilterSerializer,
    DaysSerializer,
    ResultFilterSerializer,
    ResultPageSerializer,
    ResultSerializer,
    TrafficSerializer,
)
from chat.desk.browsing import Position, Selection

CSV = "text/csv"
JSON_LINES = "application/x-ndjson"


class BotReportViewSet(viewsets.ViewSet):
    lookup_field = "botId"
    lookup_value_regex = "[^/]+"

    @extend_schema(
        summary="List a bot's sessions with their variables, newest first",
        description="Follow `next` until there is none: a search's page may be short, or empty.",
        parameters=[ResultPageSerializer],
        responses=ResultSerializer(many=True),
    )
    @action(detail=True)
    def results(self, request: Request, botId: str) -> Response:
        options = checked(ResultPageSerializer, request.query_params)
        after = Position.parse(options["after"]) if options["after"] else None
        found = _selection(request, _bot(botId)).page(options["limit"], after)
        page = Page(results.rows(found.sessions))
        if found.next:
            page.next = replace_query_param(request.build_absolute_uri(), "after", str(found.next))
        return Response(page)

    @extend_schema(
        summary="Export the results as CSV",
        parameters=[ResultFilterSerializer],
        responses={(200, CSV): OpenApiTypes.STR},
    )
    @action(detail=True, url_path="results/csv")
    def csv(self, request: Request, botId: str) -> StreamingHttpResponse:
        bot = _bot(botId)
        return _download(results.as_csv(_selection(request, bot), bot), CSV, bot, "csv")

    @extend_schema(
        summary="Export the results as JSON Lines",
        parameters=[ResultFilterSerializer],
        responses={(200, JSON_LINES): OpenApiTypes.STR},
    )
    @action(detail=True, url_path="results/jsonl")
    def jsonl(self, request: Request, botId: str) -> StreamingHttpResponse:
        bot = _bot(botId)
        return _download(results.as_json_lines(_selection(request, bot)), JSON_LINES, bot, "jsonl")

    @extend_schema(
        summary="A bot's counts by day", parameters=[DaysFilterSerializer], responses=DaysSerializer
    )
    @action(detail=True)
    def analytics(self, request: Request, botId: str) -> Response:
        bot, options = _bot(botId), checked(DaysFilterSerializer, request.query_params)
        uncounted = rollup.catch_up()
        return Response(
            DaysSerializer({"days": reports.days(bot, options["days"]), "uncounted": uncounted}).data
        )

    @extend_schema(summary="The traffic on a version's nodes and edges", responses=TrafficSerializer)
    @action(detail=True, url_path=f"{VERSION}/analytics")
    def traffic(self, request: Request, botId: str, number: str) -> Response:
        version = publishing.find_version(_bot(botId), int(number))
        uncounted = rollup.catch_up()
        return Response(reports.traffic(version) | {"uncountedTurns": uncounted})


def _bot(bot_id: str) -> Bot:
    if bot := sessions.bot_named(bot_id):
        return bot
    raise Refusal(404, "not_found", f'No bot has the id "{bot_id[:100]}".')


def _selection(request: Request, bot: Bot) -> Selection:
    return Selection(bot, **checked(ResultFilterSerializer, request.query_params))


def _download(chunks: AsyncIterator[bytes], media_type: str, bot: Bot, suffix: str) -> StreamingHttpResponse:
    name = f"{bot.slug}-results-{timezone.now():%Y-%m-%d}.{suffix}"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(chunks, content_type=f"{media_type}; charset=utf-8", headers=headers)
