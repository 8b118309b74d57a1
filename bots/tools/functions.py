"""Python tools: typed functions under `@tool`."""

import asyncio
import copy
import functools
import inspect
import logging
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast, overload

import docstring_parser
import msgspec
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connections
from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import PydanticSerializationError, to_json

from bots.tools.arguments import bad_arguments
from flows.engine.calls import ToolSpec
from flows.engine.errors import StepError
from flows.engine.values import Json, JsonObject, nests_deeper

F = TypeVar("F", bound=Callable[..., Any])

# What every model provider accepts as the name of a function.
NAME = re.compile(r"\A[A-Za-z_][A-Za-z0-9_-]{0,63}\Z")
NAME_RULE = "Use up to 64 letters, digits, _ and -, starting with a letter."

logger = logging.getLogger(__name__)
# Threads start only when needed. There are many, because a tool that timed out keeps its thread to the end.
_threads = ThreadPoolExecutor(256, thread_name_prefix="tool")


class _WithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class PythonTool:
    def __init__(self, function: Callable[..., Any], name: str, idempotent: bool) -> None:
        self.origin = f"{function.__module__}.{function.__qualname__}"
        if not NAME.match(name):
            raise ImproperlyConfigured(f'{self.origin} cannot be the tool "{name}". {NAME_RULE}')
        parameters = inspect.signature(function).parameters.values()
        if any(each.kind in (each.POSITIONAL_ONLY, each.VAR_POSITIONAL) for each in parameters):
            raise ImproperlyConfigured(f"{self.origin} must take all its arguments by name to be a tool.")

        # Has the function's signature, so that pydantic checks arguments without making the call.
        @functools.wraps(function)
        def collect(**arguments: Any) -> JsonObject:
            return arguments

        try:
            adapter = TypeAdapter[Any](cast(Any, collect), config=ConfigDict(coerce_numbers_to_str=True))
            schema = adapter.json_schema(schema_generator=_WithoutTitles)
        except (PydanticUserError, NameError) as error:
            raise ImproperlyConfigured(
                f"The type hints of {self.origin} must describe JSON for it to be a tool: {error}"
            ) from error
        self._function = function
        self._is_async = inspect.iscoroutinefunction(function)
        self._validate = adapter.validator.validate_python
        self._optional = {each.name for each in parameters if each.default is not each.empty}
        self.spec = ToolSpec(name, _describe(function, schema), schema, idempotent)

    async def call(self, arguments: JsonObject, key: str) -> Json:
        checked = self._check(arguments)
        try:
            if self._is_async:
                return self._plain(await self._function(**checked))
            result = await asyncio.get_running_loop().run_in_executor(_threads, self._call_sync, checked)
            return self._plain(await result) if inspect.isawaitable(result) else result
        except StepError:
            raise
        except (Exception, SystemExit) as error:
            logger.warning("The tool %s raised.", self.spec.name, exc_info=True)
            message = f'The tool "{self.spec.name}" raised {type(error).__name__}: {error}'
            raise StepError("tool_error", message[:2000].removesuffix(": ")) from error

    def _call_sync(self, arguments: JsonObject) -> Json:
        try:
            result = self._function(**arguments)
            # A plain decorator makes an async function look sync.
            return result if inspect.isawaitable(result) else self._plain(result)
        except StopIteration as error:
            # A future cannot carry this one, and would never finish.
            raise RuntimeError("StopIteration") from error
        finally:
            connections.close_all()

    def _check(self, arguments: JsonObject) -> JsonObject:
        for value in arguments.values():
            if isinstance(value, dict | list):
                # These are the session's own variables, which the function must not be able to change.
                arguments = copy.deepcopy(arguments)
                break
        try:
            return self._validate(arguments)
        except ValidationError as error:
            problems = error.errors(include_url=False)
        # An unset variable arrives as null, and so does an optional argument that a model has no use for.
        unset = {name for name in self._optional if arguments.get(name, ...) is None}
        if refused := unset.intersection(problem["loc"][0] for problem in problems if problem["loc"]):
            return self._check({name: value for name, value in arguments.items() if name not in refused})
        raise bad_arguments(self.spec, [(problem["loc"], problem["msg"]) for problem in problems])

    def _plain(self, result: Any) -> Json:
        limits, name = settings.LIMITS, self.spec.name
        try:
            text = to_json(result, inf_nan_mode="null")
            if len(text) > limits.response_bytes:
                message = f'The tool "{name}" returned too many bytes: {limits.describe("response_bytes")}.'
                raise StepError("too_large", message, permanent=True)
            value = msgspec.json.decode(text)
        except (PydanticSerializationError, msgspec.DecodeError) as error:
            message = f'The tool "{name}" returned something that is not JSON: {error}'
            raise StepError("tool_error", message, permanent=True) from error
        if text.count(b"[") + text.count(b"{") > limits.json_depth and nests_deeper(value, limits.json_depth):
            message = (
                f'The result of the tool "{name}" is nested too deeply: {limits.describe("json_depth")}.'
            )
            raise StepError("too_large", message, permanent=True)
        return value


def _describe(function: Callable[..., Any], schema: JsonObject) -> str:
    """Moves what the docstring says of each argument into `schema`, and returns the rest."""
    docstring = docstring_parser.parse(inspect.getdoc(function) or "")
    for parameter in docstring.params:
        if parameter.description and parameter.arg_name in schema["properties"]:
            schema["properties"][parameter.arg_name].setdefault("description", parameter.description)
    return (docstring.description or "").strip()


registered: dict[str, PythonTool] = {}
fallbacks: dict[str, PythonTool] = {}


@overload
def tool(function: F, /) -> F: ...
@overload
def tool(
    *, name: str | None = None, idempotent: bool = False, fallback: bool = False
) -> Callable[[F], F]: ...
def tool(
    function: F | None = None, /, *, name: str | None = None, idempotent: bool = False, fallback: bool = False
) -> F | Callable[[F], F]:
    """Lets flows and models call a typed function, sync or async, by `name` (its own, by default).

    `idempotent`: it is safe to repeat, so it is called again after a time-out or a crash.
    `fallback`: it serves only while no other Python or HTTP tool has the name.
    """

    def register(function: F) -> F:
        if not callable(function):
            raise ImproperlyConfigured(f"Give a tool's name by keyword: @tool(name={function!r}).")
        new = PythonTool(function, name or function.__name__, idempotent)
        tools = fallbacks if fallback else registered
        if (taken := tools.get(new.spec.name)) and taken.origin != new.origin:
            raise ImproperlyConfigured(
                f'{taken.origin} and {new.origin} are both the tool "{new.spec.name}".'
            )
        tools[new.spec.name] = new
        return function

    return register if function is None else register(function)
