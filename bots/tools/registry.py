"""The engine's tool port. A name means a Python tool, else an HTTP tool, else a fallback."""

from bots.cache import Cached
from bots.tools import functions
from bots.tools.endpoints import Endpoint
from bots.tools.functions import PythonTool
from bots.tools.models import HttpTool
from flows.engine.calls import ToolCall, ToolSpec
from flows.engine.errors import StepError, did_you_mean
from flows.engine.values import Json

FIX = "Add it under Tools in the admin, or register it with @tool in a plug-in."


def _load(_: None) -> dict[str, Endpoint]:
    return {tool.name: Endpoint(tool) for tool in HttpTool.objects.all()}


_endpoints = Cached(_load)


async def find(name: str) -> ToolSpec:
    return (functions.registered.get(name) or await _other(name)).spec


async def call(call: ToolCall, key: str) -> Json:
    return await (functions.registered.get(call.name) or await _other(call.name)).call(call.arguments, key)


async def _other(name: str) -> Endpoint | PythonTool:
    endpoints = await _endpoints.get(None)
    if found := endpoints.get(name) or functions.fallbacks.get(name):
        return found
    hint = did_you_mean(name, [*functions.registered, *endpoints, *functions.fallbacks]) or f" {FIX}"
    raise StepError("unknown_tool", f'No tool is called "{name}".{hint}', permanent=True)


def specs() -> list[ToolSpec]:
    """Every tool that can be called, by name. It reads the database."""
    tools: list[PythonTool | HttpTool] = [
        *functions.fallbacks.values(),
        *HttpTool.objects.all(),
        *functions.registered.values(),
    ]
    return sorted({tool.spec.name: tool.spec for tool in tools}.values(), key=lambda spec: spec.name)
