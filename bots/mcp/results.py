"""What a server says, in the engine's terms."""

from collections.abc import Iterator

import httpx2
import msgspec
from django.conf import settings
from mcp import types
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

from bots.mcp.transports import too_large
from flows.engine.errors import StepError
from flows.engine.values import Json, JsonObject, nests_deeper

QUOTED_CHARACTERS = 2000


def describe(tool: types.Tool) -> JsonObject:
    """The fields of a `ToolSpec`."""
    hints = tool.annotations or types.ToolAnnotations()
    return {
        "name": tool.name,
        "description": tool.description or tool.title or "",
        "parameters": tool.input_schema,
        "idempotent": bool(hints.read_only_hint or hints.idempotent_hint),
    }


def read(result: types.CallToolResult, name: str) -> Json:
    text = "\n".join(map(_text, result.content))
    if result.is_error:
        raise StepError(
            "tool_error", f'The tool "{name}" failed: {text[:QUOTED_CHARACTERS] or "no reason given"}'
        )
    value = text if result.structured_content is None else _unwrapped(result.structured_content, text)
    if nests_deeper(value, settings.LIMITS.json_depth):
        message = f"The result is nested too deeply: {settings.LIMITS.describe('json_depth')}."
        raise StepError("too_large", message, permanent=True)
    if len(msgspec.json.encode(value)) > settings.LIMITS.response_bytes:
        raise too_large()
    return value


def _text(block: types.ContentBlock) -> str:
    match block:
        case (
            types.TextContent(text=text)
            | types.EmbeddedResource(resource=types.TextResourceContents(text=text))
        ):
            return text
        case (
            types.ResourceLink(uri=uri) | types.EmbeddedResource(resource=types.BlobResourceContents(uri=uri))
        ):
            return str(uri)
    return f"[{block.type}]"


def _unwrapped(structured: Json, text: str) -> Json:
    """Python servers put what is not an object under "result". Their text shows what the tool returned."""
    if not isinstance(structured, dict) or list(structured) != ["result"]:
        return structured
    try:
        is_as_returned = msgspec.json.decode(text) == structured
    except (ValueError, RecursionError):
        is_as_returned = False
    return structured if is_as_returned else structured["result"]


def explain(error: BaseException, server: str, *, sent: bool) -> StepError:
    """`sent` says whether this was a tool call, which the server may have carried out."""
    causes = list(_causes(error))
    if ours := next((cause for cause in causes if isinstance(cause, StepError)), None):
        return StepError(ours.code, ours.message, permanent=ours.permanent, retry_after=ours.retry_after)
    first = causes[0]
    network = next((cause for cause in causes if isinstance(cause, httpx2.RequestError)), None)
    reason = str(network or first)[:QUOTED_CHARACTERS].rstrip(".") or "it did not answer"
    if not sent or isinstance(network, httpx2.ConnectError) or isinstance(first, SessionNotFoundError):
        # A stream that broke is reopened, and failing to do that says nothing about the call.
        uncertain = sent and str(first).startswith("SSE")
        message = f'Could not connect to the MCP server "{server}": {reason}.'
        return StepError("connection_failed", message, uncertain=uncertain)
    if isinstance(first, ConnectionClosedError):
        message = f'The MCP server "{server}" gave no complete answer: {reason}.'
        return StepError("connection_failed", message, uncertain=True)
    refused = isinstance(first, MCPError) and first.code in (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)
    message = f'The MCP server "{server}" failed: {reason}.'
    return StepError("tool_error", message, permanent=refused, uncertain=not refused)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        else:
            yield error
            error = error.__cause__
