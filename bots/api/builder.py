"""/api/visual-builder: what the canvas stands on. These routes run nothing and store nothing."""

import base64
import logging
from contextlib import suppress
from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from bots import conversion, graphs, payloads, references
from bots.api.serializers import BotSerializer, GraphField, IssueSerializer, readable_export
from bots.api.signin import Anyone, Roles, may_read
from bots.refusals import Refusal
from bots.scripts import sandbox
from flows import exports, importers, templates
from flows.engine.values import Json
from flows.engine.wording import DEFAULTS
from flows.steps import catalog

logger = logging.getLogger(__name__)

PICKERS = {
    "tools": "tool",
    "providers": "provider",
    "bots": "bot",
    "knowledgeBases": "knowledgeBase",
    "mcpServers": "mcpServer",
    "secrets": "secret",
}
OBJECT = {200: {"type": "object"}}
OBJECTS = {200: {"type": "array", "items": {"type": "object"}}}
FLOW = inline_serializer("Flow", {"flow": GraphField()})
FILE = inline_serializer("File", {name: serializers.CharField(required=False) for name in ("text", "base64")})
REPORT = inline_serializer(
    "Report",
    {
        "valid": serializers.BooleanField(),
        "errors": IssueSerializer(many=True),
        "warnings": IssueSerializer(many=True),
        "nodes": serializers.DictField(help_text="By node id, the variables that it `writes`."),
    },
)


def announce() -> None:
    if settings.VISUAL_EDITOR:
        logger.info("[visual-builder] Routes registered at /api/visual-builder")
    else:
        logger.info("[visual-builder] Module disabled (ENABLE_VISUAL_EDITOR !== 'true')")


def _flow(request: Request) -> Json:
    if "flow" not in request.data:
        raise Refusal(400, "invalid_request", 'Send the graph as {"flow": {"nodes": [], "edges": []}}.')
    graphs.check_size(request.data["flow"])
    return request.data["flow"]


class BuilderViewSet(viewsets.ViewSet):
    permission_classes = [Anyone]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        if not settings.VISUAL_EDITOR:
            raise Refusal(404, "not_found", "The visual builder is turned off (ENABLE_VISUAL_EDITOR).")
        super().initial(request, *args, **kwargs)

    @extend_schema(summary="Whether the builder is on", responses=OBJECT)
    @action(detail=False)
    def status(self, request: Request) -> Response:
        features = {"templates": True, "validation": True, "export": True}
        return Response({"enabled": True, "version": "1.0.0", "features": features})

    @extend_schema(summary="The catalog of steps", responses=OBJECTS)
    @action(detail=False)
    def steps(self, request: Request) -> Response:
        return Response(catalog.entries())

    @extend_schema(summary="List templates", operation_id="visual_builder_templates_list", responses=OBJECTS)
    @action(detail=False)
    def templates(self, request: Request) -> Response:
        return Response(
            [{"id": each.id, "name": each.name, "description": each.description} for each in templates.all()]
        )

    @extend_schema(summary="Read a template, with its flow and tests", responses=OBJECT)
    @action(detail=False, url_path="templates/(?P<templateId>[^/]+)")
    def template(self, request: Request, templateId: str) -> Response:
        for template in templates.all():
            if template.id == templateId:
                bot = {"description": template.bot_description(), "tests": template.tests}
                return Response({**template._asdict(), "bot": bot})
        raise Refusal(404, "not_found", f'No template has the id "{templateId[:100]}".')

    @extend_schema(summary="Find a flow's errors and warnings", request=FLOW, responses=REPORT)
    @action(detail=False, methods=["post"])
    def validate(self, request: Request) -> Response:
        report = graphs.validate(_flow(request))
        warnings = [issue.as_json() for issue in report.warnings]
        if may_read(request):
            warnings += references.warnings(report.references, report.start_settings.get("provider", ""))
        errors = [issue.as_json() for issue in report.errors]
        return Response(
            {"valid": report.valid, "errors": errors, "warnings": warnings, "nodes": report.nodes}
        )

    @extend_schema(summary="Make a bot's body from a flow", request=FLOW, responses=BotSerializer)
    @action(detail=False, methods=["post"])
    def convert(self, request: Request) -> Response:
        flow = _flow(request)
        return Response(conversion.bot_for(flow, graphs.require_valid(flow, tolerated=())))

    @extend_schema(summary="Read a file as a bot, without saving it", request=FILE, responses=OBJECT)
    @action(detail=False, methods=["post"], url_path="import")
    def import_file(self, request: Request) -> Response:
        text = _file_text(request)
        if problem := exports.syntax_error(text.removeprefix("\ufeff")):
            raise Refusal(400, "invalid_json", problem)
        with readable_export():
            bot, notes = importers.read(payloads.decode(text.encode()), sandbox, settings.LIMITS)
        graphs.check_size(bot.get("_visualFlow"))
        return Response({"bot": bot, "notes": notes})

    @extend_schema(summary="Everything that a node can name, for pickers", responses=OBJECT)
    @action(detail=False, permission_classes=[Roles])
    def references(self, request: Request) -> Response:
        rows = {key: references.rows(kind) for key, kind in PICKERS.items()}
        return Response({**rows, "groups": references.names("group"), "wording": DEFAULTS})


def _file_text(request: Request) -> str:
    match request.data:
        case {"text": str(text)}:
            return text
        case {"base64": str(encoded)}:
            with suppress(ValueError), readable_export():
                return exports.text_of(base64.b64decode(encoded, validate=True))
    raise Refusal(400, "invalid_request", 'Send the file as {"text": its content} or {"base64": its bytes}.')
