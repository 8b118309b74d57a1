"""Bots and versions as JSON."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from bots import graphs, validators
from bots.api.envelope import invalid
from bots.models import Bot
from bots.publishing import Change
from bots.refusals import Refusal
from flows import exports
from flows.engine.errors import did_you_mean
from flows.engine.values import Json, JsonObject
from flows.models import FlowVersion

_OBJECTS = {"type": "array", "items": {"type": "object"}}


@extend_schema_field(
    {"type": "object", "properties": {"nodes": _OBJECTS, "edges": _OBJECTS}, "required": ["nodes", "edges"]}
)
class GraphField(serializers.Field):
    """Passes a graph through untouched. What its nodes and edges hold is the validator's concern."""

    def to_internal_value(self, data: Json) -> JsonObject:
        graphs.check_size(data)
        if not exports.is_graph(data):
            raise serializers.ValidationError("A flow is an object with the lists `nodes` and `edges`.")
        return data

    def to_representation(self, value: JsonObject) -> JsonObject:
        return value


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=200), required=False, **options)


def _text(**options: Any) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, **options)


class IssueSerializer(serializers.Serializer):
    code = serializers.CharField()
    message = serializers.CharField()
    nodeId = serializers.CharField(allow_null=True)
    field = serializers.CharField(required=False, allow_null=True)


class PublishSerializer(serializers.Serializer):
    force = serializers.BooleanField(
        required=False, write_only=True, help_text="Go live even if the bot's flow tests fail."
    )


class BotSerializer(PublishSerializer):
    id = serializers.SlugField(
        source="slug", max_length=100, required=False, help_text="Made from `name` if absent. Never changes."
    )
    name = serializers.CharField(max_length=200)
    description = _text(trim_whitespace=False)
    provider = _text(max_length=100)
    model = _text(max_length=200, help_text="Empty for the provider's default.")
    systemPrompt = _text(source="system_prompt", trim_whitespace=False)
    tools = _names(help_text="Those it may call as a prompt bot or an agent.")
    knowledgeBases = _names(source="knowledge_bases")
    mcpServers = _names(source="mcp_servers")
    public = serializers.BooleanField(required=False, help_text="Whether anyone may chat, with no sign-in.")
    allowedOrigins = _names(source="allowed_origins", help_text="Sites that may embed the widget.")
    timeZone = serializers.CharField(source="time_zone", max_length=64, required=False)
    locale = serializers.CharField(max_length=35, required=False)
    wording = serializers.DictField(child=serializers.CharField(allow_blank=True), required=False)
    assist = serializers.BooleanField(required=False)
    voiceRunsFlow = serializers.BooleanField(source="voice_runs_flow", required=False)
    metadata = serializers.DictField(required=False)
    _visualFlow = GraphField(source="flow.latest.graph", required=False, allow_null=True)
    tests = serializers.ListField(required=False)

    publish = serializers.BooleanField(required=False, write_only=True, help_text="False keeps a draft.")
    baseVersion = serializers.IntegerField(
        source="base_version", required=False, allow_null=True, write_only=True, help_text="The one edited."
    )
    baseSettings = serializers.DictField(
        source="base_settings",
        required=False,
        write_only=True,
        help_text="The fields sent, as they were read.",
    )

    version = serializers.IntegerField(source="flow.latest.number", read_only=True, allow_null=True)
    liveVersion = serializers.IntegerField(source="flow.live.number", read_only=True, allow_null=True)
    createdAt = serializers.DateTimeField(source="created_at", read_only=True)
    updatedAt = serializers.DateTimeField(source="updated_at", read_only=True)

    validate_timeZone = staticmethod(validators.clean_time_zone)
    validate_locale = staticmethod(validators.clean_locale)
    validate_wording = staticmethod(validators.clean_wording)
    validate_metadata = staticmethod(validators.clean_metadata)

    def validate_id(self, slug: str) -> str:
        if isinstance(self.instance, Bot) and slug != self.instance.slug:
            raise serializers.ValidationError(
                f'An id never changes, and this bot\'s is "{self.instance.slug}".'
            )
        return slug

    def validate_allowedOrigins(self, origins: list[str]) -> list[str]:
        return [validators.clean_origin(origin) for origin in origins]


class SavedBotSerializer(BotSerializer):
    warnings = IssueSerializer(many=True, read_only=True)


class VersionSerializer(serializers.Serializer):
    version = serializers.IntegerField(source="number")
    createdAt = serializers.DateTimeField(source="created_at")
    author = serializers.CharField()
    nodeCount = serializers.IntegerField(source="node_count")
    live = serializers.SerializerMethodField()

    def get_live(self, version: FlowVersion) -> bool:
        return version.pk == version.flow.live_id


class VersionGraphSerializer(VersionSerializer):
    _visualFlow = GraphField(source="graph")


@contextmanager
def readable_export() -> Iterator[None]:
    try:
        yield
    except exports.ExportError as error:
        raise Refusal(400, "unsupported_format", str(error)) from None


def read_change(body: Json, stored: Bot | None = None) -> Change:
    """What a bot's body, or an export, asks for. Raises Refusal."""
    with readable_export():
        body = exports.read(body)
    serializer = BotSerializer(stored, data=body, partial=stored is not None)
    if not serializer.is_valid():
        raise invalid(serializer.errors)
    values = dict(serializer.validated_data)
    graph = values.pop("flow")["latest"]["graph"] if "flow" in values else None
    options = {name: values.pop(name) for name in ("publish", "base_version", "force") if name in values}
    read = values.pop("base_settings", {})
    base = {str(field.source): read[name] for name, field in serializer.fields.items() if name in read}
    return Change(settings=values, graph=graph, base_settings=base, **options)


def unknown_fields(body: Mapping[str, Any]) -> list[JsonObject]:
    """Warnings for the keys that a save ignored, which are mostly misspellings."""
    known = {*BotSerializer().fields, *exports.KEY_ORDER, *exports.READ_ONLY}
    return [
        {
            "code": "unknown_field",
            "message": f'A bot has no field "{key[:100]}", so it was not stored.{did_you_mean(key, known)}',
            "nodeId": None,
        }
        for key in [key for key in body if key not in known][:20]
    ]
