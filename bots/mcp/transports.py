"""How the SDK reaches a server: through the guarded transport, or by starting a command."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Any

import httpx2
import msgspec
from django.conf import settings
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from bots.mcp.configured import Address
from bots.outbound.bodies import limit_body
from bots.outbound.exchange import retry_after
from bots.outbound.transport import guarded_transport
from flows.engine.errors import StepError

# The SDK takes no headers for one call, but sends each message in the context of whoever made it.
idempotency_key: ContextVar[str] = ContextVar("idempotency_key")


@asynccontextmanager
async def streams(address: Address) -> AsyncIterator[Any]:
    if address.command:
        command = StdioServerParameters(
            command=address.command, args=address.args, env=address.env, cwd=address.cwd
        )
        async with stdio_client(command, sys.stderr) as pair:
            yield pair
        return
    headers = {name: value.strip().encode() for name, value in address.headers.items()}
    # A proxy that compresses a stream of events holds them back.
    headers["Accept-Encoding"] = b"identity"
    async with (
        httpx2.AsyncClient(transport=_Watched(), headers=httpx2.Headers(headers), timeout=None) as http,  # type: ignore[arg-type]
        streamable_http_client(
            address.url, http_client=http, max_sse_event_size=None, keep_open_on_network_error=True
        ) as pair,
    ):
        yield pair


def too_large() -> StepError:
    message = f"The MCP server answered with too many bytes: {settings.LIMITS.describe('response_bytes')}."
    return StepError("too_large", message, permanent=True)


class _Failed(httpx2.RequestError):
    """Carries a `StepError` as its cause. Any other kind of exception would end every call on the link."""


class _Watched(httpx2.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        body = await request.aread()
        if body and msgspec.json.decode(body).get("method") == "tools/call":
            request.headers["Idempotency-Key"] = idempotency_key.get()
        try:
            response = await guarded_transport().handle_async_request(request)
        except StepError as error:
            raise _Failed(error.message) from error
        # The SDK would report these without their status.
        if response.status_code in (401, 403, 429):
            await response.aclose()
            raise _Failed("refused") from _refusal(request, response)
        limit_body(response, _overflow)
        return response


def _refusal(request: httpx2.Request, response: httpx2.Response) -> StepError:
    status = response.status_code
    message = f"{request.url.netloc.decode()} answered {status} {httpx2.codes.get_reason_phrase(status)}."
    if status == httpx2.codes.TOO_MANY_REQUESTS:
        return StepError(
            "http_status", message, retry_after=retry_after(response.headers.get("retry-after", ""))
        )
    return StepError("http_status", f"{message} Check the MCP server's headers.", permanent=True)


def _overflow() -> _Failed:
    failure = _Failed("too large")
    failure.__cause__ = too_large()
    return failure
