"""Holding a model to a JSON Schema."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from flows.engine.context import Context
from flows.engine.errors import StepError
from flows.engine.values import Json, JsonObject

_FENCED = re.compile(r"```\w*\s*(.*)```", re.DOTALL)


def strict_object(**properties: JsonObject) -> JsonObject:
    required = list(properties)
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


async def parse(context: Context, text: str, schema: JsonObject) -> Json:
    fenced = None if text.lstrip().startswith(("{", "[", '"')) else _FENCED.search(text)
    try:
        value = msgspec.json.decode(fenced[1] if fenced else text)
    except (msgspec.DecodeError, RecursionError):
        raise StepError("bad_model_output", f"The model did not answer in JSON: {text[:200]!r}") from None
    if problem := await mismatch(context, value, schema):
        raise StepError("bad_model_output", f"The model's answer does not fit the schema: {problem}")
    return value


async def mismatch(context: Context, value: Json, schema: JsonObject) -> str | None:
    """Why `value` does not fit; None if it does."""
    from jsonschema import Draft202012Validator, ValidationError, exceptions, validators  # Slow to import.
    from referencing import Registry

    # Patterns are JavaScript's and can run for ever, so they are matched in the sandbox, between two passes.
    matched: dict[tuple[str, str], bool | None] = {}

    def pattern(_: Any, source: str, instance: Json, __: Any) -> Iterator[ValidationError]:
        if isinstance(instance, str) and matched.setdefault((source, instance), None) is False:
            yield ValidationError(f"{instance!r} does not match {source!r}")

    # With a registry of its own, a `$ref` is never fetched.
    validator = validators.extend(Draft202012Validator, {"pattern": pattern})(schema, registry=Registry())
    while True:
        error = exceptions.best_match(validator.iter_errors(value))
        untried = [pair for pair, result in matched.items() if result is None]
        if not untried:
            return f"{error.message[:300]} (at {error.json_path})" if error else None
        for pair in untried:
            matched[pair] = await context.matches(*pair, whole=False)
