"""JSON Schema for the parameters of HTTP tools. jsonschema is slow to import, so call these from a thread."""

from collections.abc import Callable, Iterator, Sequence

from bots.scripts import sandbox
from flows.engine.scripts import Snippet
from flows.engine.values import Json, JsonObject

Problems = list[tuple[Sequence[str | int], str]]


def schema_problem(schema: Json) -> str | None:
    from jsonschema import Draft202012Validator, SchemaError

    if not isinstance(schema, dict) or schema.get("type", "object") != "object":
        return 'Parameters are a JSON Schema with "type": "object".'
    try:
        Draft202012Validator.check_schema(schema, format_checker=None)
    except SchemaError as error:
        return f"This is not valid JSON Schema, at {error.json_path}: {error.message}"[:500]
    if outside := [target for target in _references(schema) if not target.startswith("#")]:
        return (
            f'A "$ref" must point into this schema, as "#/$defs/address" does; {outside[0][:100]!r} does not.'
        )
    sources = patterns(schema)
    errors = sandbox.check([Snippet("pattern", source) for source in sources.values()])
    for name, problem in zip(sources, errors, strict=True):
        if problem:
            return f'The pattern of "{name}" does not compile: {problem}'
    return None


def patterns(schema: JsonObject) -> dict[str, str]:
    """Each parameter's own `pattern`."""
    declared = schema.get("properties", {}).items()
    return {name: each["pattern"] for name, each in declared if isinstance(each, dict) and "pattern" in each}


def _references(schema: Json) -> Iterator[str]:
    if isinstance(schema, dict) and isinstance(schema.get("$ref"), str):
        yield schema["$ref"]
    if isinstance(schema, dict | list):
        for inner in schema.values() if isinstance(schema, dict) else schema:
            yield from _references(inner)


def checker(schema: JsonObject) -> Callable[[JsonObject], Problems]:
    from jsonschema import Draft202012Validator
    from jsonschema.validators import extend
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    # Python's patterns can run for ever on a stranger's text, so the caller takes `patterns` to the sandbox.
    lenient = extend(Draft202012Validator, dict.fromkeys(("pattern", "patternProperties"), lambda *_: ()))
    # An empty registry, or references would be fetched from the network.
    validator = lenient(schema, registry=Registry())

    def check(arguments: JsonObject) -> Problems:
        try:
            return [(list(error.absolute_path), error.message) for error in validator.iter_errors(arguments)]
        except (Unresolvable, RecursionError):
            return [((), 'a "$ref" in the tool\'s parameters leads nowhere')]

    return check
