"""The JSON Schemas that nodes hold."""

from collections.abc import Iterator

from flows.engine.graph import Graph
from flows.engine.issues import Issue
from flows.engine.validation.effort import Effort, Exhausted
from flows.engine.values import Json

_EFFORT_OF_A_SCHEMA = 150


def errors(graph: Graph) -> Iterator[Issue]:
    effort = Effort()
    for node in graph.listed:
        for field, control, schema in node.step.config.walk():
            if control == "schema" and schema:
                try:
                    effort.spend(_cost(schema))
                except Exhausted:
                    message = "the flow's schemas are too large to check. Move some into a sub-flow."
                    yield node.issue("too_complex", message, field)
                    return
                if problem := _problem(schema):
                    yield node.issue("bad_config", f'"{field}" is no JSON Schema: {problem}.', field)


def _problem(schema: Json) -> str | None:
    from jsonschema import Draft202012Validator, SchemaError  # Slow to import.

    try:
        # Formats would have Python compile the patterns, which are JavaScript's.
        Draft202012Validator.check_schema(schema, format_checker=None)
    except SchemaError as error:
        return error.message[:300]
    except RecursionError:
        return "it is nested too deeply"
    return None


def _cost(value: Json) -> int:
    if isinstance(value, dict):
        return _EFFORT_OF_A_SCHEMA + sum(map(_cost, value.values()))
    if isinstance(value, list):
        # Only texts are sorted to find repeats; anything else is compared pair by pair.
        pairs = 0 if all(isinstance(item, str) for item in value) else len(value) ** 2 // 4
        return pairs + sum(map(_cost, value))
    return _EFFORT_OF_A_SCHEMA if isinstance(value, bool) else 10
