"""The JSON Schema of flow files and exports, made from the declarations of steps, bots and tests."""

from functools import cache

from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe
from rest_framework import serializers

from bots.api.serializers import BotSerializer
from chat.testing import format
from flows import exports
from flows.engine.values import Json, JsonObject
from flows.steps import catalog

_ID = {"type": ["string", "integer"]}
_TYPES = {
    serializers.CharField: {"type": "string"},
    serializers.BooleanField: {"type": "boolean"},
    serializers.ListField: {"type": "array", "items": {"type": "string"}},
    serializers.DictField: {"type": "object"},
}
_EDGE = {
    "type": "object",
    "properties": {
        "id": _ID,
        "source": _ID,
        "sourceHandle": {"description": "The exit that it leaves by. Without one, the normal exit."},
        "target": _ID,
    },
    "required": ["source", "target"],
}
_FLOW = {
    "type": "object",
    "properties": {
        "nodes": {"type": "array", "items": {"$ref": "#/$defs/node"}},
        "edges": {"type": "array", "items": {"$ref": "#/$defs/edge"}},
    },
    "required": ["nodes", "edges"],
}


@cache
def build() -> JsonObject:
    tests, entries = format.json_schema(), catalog.entries()
    definitions = {"export": _export(), "flow": _FLOW, "node": _node(entries), "edge": _EDGE}
    for entry in entries:
        definitions[f"step.{entry['type']}"] = {
            "description": entry["description"],
            **_fields(entry["schema"]),
        }
        definitions |= {name: _fields(part) for name, part in entry["schema"].get("$defs", {}).items()}
    definitions |= tests.pop("$defs") | {"tests": tests}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "LiteBot export or flow file",
        "type": "object",
        "if": {"required": ["nodes"]},
        "then": {"$ref": "#/$defs/flow"},
        "else": {"$ref": "#/$defs/export"},
        "$defs": definitions,
    }


@require_safe
def view(request: HttpRequest) -> JsonResponse:
    """Without the API's envelope, so that a file's `$schema` can point here."""
    if not settings.VISUAL_EDITOR:
        error = {"code": "not_found", "message": "The visual builder is turned off (ENABLE_VISUAL_EDITOR)."}
        return JsonResponse({"success": False, "error": error}, status=404)
    return JsonResponse(build())


def _export() -> JsonObject:
    fields = BotSerializer().fields
    special = {
        "$schema": {"type": "string"},
        "formatVersion": {"const": exports.FORMAT_VERSION},
        "_visualFlow": {"anyOf": [{"$ref": "#/$defs/flow"}, {"type": "null"}]},
        "tests": {"$ref": "#/$defs/tests"},
    }
    properties = {key: special.get(key) or _setting(fields[key]) for key in exports.KEY_ORDER}
    return {"type": "object", "properties": properties, "required": ["name"]}


def _setting(field: serializers.Field) -> JsonObject:
    schema: Json = next(schema for kind, schema in _TYPES.items() if isinstance(field, kind))
    return schema | ({"description": str(field.help_text)} if field.help_text else {})


def _node(entries: list[JsonObject]) -> JsonObject:
    names = {entry["type"]: [entry["type"], *entry["aliases"]] for entry in entries}
    return {
        "type": "object",
        "properties": {
            "id": _ID,
            "type": {"enum": [name for spellings in names.values() for name in spellings]},
            "position": {"type": "object", "properties": {"x": {"type": "number"}, "y": {"type": "number"}}},
            "data": {"type": "object"},
        },
        "required": ["id"],
        "allOf": [
            {
                "if": {"properties": {"type": {"enum": spellings}}, "required": ["type"]},
                "then": {"properties": {"data": {"$ref": f"#/$defs/step.{step}"}}},
            }
            for step, spellings in names.items()
        ],
    }


def _fields(schema: JsonObject) -> JsonObject:
    """A form's schema as one for files, which may use a field's other spellings or leave it blank."""
    if "properties" not in schema:
        return schema
    properties: JsonObject = {}
    required = []
    for key, form in schema["properties"].items():
        spellings = [key, *form.get("x-aliases", [])]
        about = {word: form[word] for word in ("title", "description", "default") if word in form}
        rules = {word: rule for word, rule in form.items() if word not in about and not word.startswith("x-")}
        if key in schema.get("required", []):
            required.append({"anyOf": [{"required": [spelling]} for spelling in spellings]})
        elif rules:
            rules = {"anyOf": [rules, {"enum": [None, ""]}]}
        properties |= dict.fromkeys(spellings, about | rules)
    return {"type": "object", "properties": properties} | ({"allOf": required} if required else {})
