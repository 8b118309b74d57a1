"""Asking a model for JSON that fits a schema."""

import json
from dataclasses import replace
from typing import Any

import msgspec
from pydantic_ai.exceptions import ModelRequestRejectedError, UserError
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from flows.engine.values import Json, JsonObject

# Providers take only an object at the top of a schema, so anything else is asked for under this key.
WRAPPER = "value"


def is_wrapped(schema: JsonObject | None) -> bool:
    return schema is not None and schema.get("type") != "object"


def instruction(schema: JsonObject) -> str:
    """Always sent: some servers ignore a response format, and others apply it without showing the model."""
    written = json.dumps(_as_object(schema), ensure_ascii=False)
    return f"Answer with JSON alone, which fits this JSON Schema:\n{written}"


def ask_natively(
    model: Model, options: ModelSettings, parameters: ModelRequestParameters, schema: JsonObject
) -> ModelRequestParameters:
    """Adds the schema as the response format, unless this model cannot take it, or not beside tools."""
    if parameters.function_tools and model.profile.get("google_supports_tool_combination") is False:
        return parameters
    # In strict mode a provider would allow nothing but {} for an open object.
    output = OutputObjectDefinition(
        _as_object(schema), name="answer", strict=False if _is_open(schema) else None
    )
    native = replace(parameters, output_mode="native", output_object=output)
    try:
        model.prepare_request(options, native)
    except (UserError, ModelRequestRejectedError, ValueError):
        return parameters
    return native


def unwrap(text: str) -> str:
    """Anything but the wrapper comes back as it is, for the step to judge."""
    try:
        answer = msgspec.json.decode(text[text.find("{") : text.rfind("}") + 1])
    except (ValueError, RecursionError):
        return text
    is_wrapper = list(answer) == [WRAPPER] and "[" not in text[: text.find("{")]
    return msgspec.json.encode(answer[WRAPPER]).decode() if is_wrapper else text


def _is_open(schema: Json) -> bool:
    """Whether an object anywhere in it takes keys that it does not list."""
    if isinstance(schema, list):
        return any(map(_is_open, schema))
    if not isinstance(schema, dict):
        return False
    kinds = schema.get("type")
    is_object = "object" in (kinds if isinstance(kinds, list) else [kinds])
    if is_object and schema.get("additionalProperties", not schema.get("properties")) is not False:
        return True
    return any(map(_is_open, schema.values()))


def _as_object(schema: JsonObject) -> dict[str, Any]:
    if not is_wrapped(schema):
        return schema
    # References start from the top of a schema, so what they point to stays there.
    shared = {key: schema[key] for key in ("$defs", "definitions") if key in schema}
    inner = {key: value for key, value in schema.items() if key not in shared and key != "$schema"}
    wrapper = {"type": "object", "properties": {WRAPPER: inner}, "required": [WRAPPER]}
    return wrapper | {"additionalProperties": False} | shared
