"""HTTP tools at work: arguments become a request."""

from contextlib import suppress
from functools import partial

import msgspec

from bots.outbound import http
from bots.outbound.fields import form_encoded
from bots.scripts import sandbox
from bots.tools.arguments import bad_arguments
from bots.tools.models import HttpTool
from bots.tools.schemas import checker, patterns
from flows.engine.calls import HttpCall
from flows.engine.placeholders import SecretText, Template, UrlTemplate
from flows.engine.values import Json, JsonObject, as_text, dig

_PARSED_FROM_TEXT = {"integer": int, "number": int | float, "boolean": bool, "array": list, "object": dict}


class Endpoint:
    """An `HttpTool`, ready to call. Make it in a thread."""

    def __init__(self, tool: HttpTool) -> None:
        self.spec = tool.spec
        self._tool = tool
        self._url = UrlTemplate(tool.url.partition("#")[0])
        self._headers = {name: Template(value) for name, value in tool.headers.items()}
        self._placed = set(tool.placeholders(tool.url, *tool.headers.values()))
        # Left empty, /orders/{{id}} would address every order.
        self._in_path = tool.placeholders(tool.url.partition("?")[0])
        self._problems = checker(self.spec.parameters)

    async def call(self, arguments: JsonObject, key: str) -> Json:
        return (await http.send(await self.request(arguments), key)).body

    async def request(self, arguments: JsonObject) -> HttpCall:
        arguments = await self._checked(arguments)
        lookup = partial(dig, arguments)
        url = self._url.url(lookup)
        headers = {name: value.outbound(lookup) for name, value in self._headers.items()}
        rest = {name: value for name, value in arguments.items() if name not in self._placed}
        if not self._tool.only_reads:
            body = rest if rest or self._tool.method != "DELETE" else None
            return HttpCall(self._tool.method, url, headers, body)
        if query := form_encoded(rest):
            query = ("&" if "?" in self._url.source else "?") + query
            url = SecretText((*url.parts, query)) if isinstance(url, SecretText) else url + query
        return HttpCall(self._tool.method, url, headers)

    async def _checked(self, given: JsonObject) -> JsonObject:
        schema = self.spec.parameters
        declared = schema["properties"]
        arguments = {
            name: each["default"] for name, each in declared.items() if dig(each, ("default",)) is not None
        }
        for name, value in given.items():
            kind = dig(declared, (name, "type"))
            # An unset variable arrives as null.
            if value is not None or not isinstance(kind, str):
                arguments[name] = _converted(value, kind)
        problems = self._problems(arguments)
        for name, pattern in patterns(schema).items():
            text = arguments.get(name)
            if isinstance(text, str) and not await sandbox.matches(
                pattern, text, whole=False, ignore_case=False
            ):
                problems.append(([name], f"it must match {pattern}"))
        if declared and not schema.get("additionalProperties"):
            # A model must not be able to add fields that the operator never offered.
            problems += [([name], "no such argument") for name in arguments if name not in declared]
        problems = problems or [
            ([name], "it is part of the URL and cannot be empty")
            for name in self._in_path
            if not as_text(arguments.get(name))
        ]
        if problems:
            raise bad_arguments(self.spec, problems)
        return arguments


def _converted(value: Json, kind: Json) -> Json:
    """Answers are often text where a tool wants a number, and the other way round."""
    if kind == "string" and type(value) in (int, float):
        return as_text(value)
    if isinstance(value, str) and isinstance(kind, str) and kind in _PARSED_FROM_TEXT:
        with suppress(ValueError, RecursionError):
            return msgspec.json.decode(value, type=_PARSED_FROM_TEXT[kind])
    return value
