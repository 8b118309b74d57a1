"""The engine's port to MCP servers."""

import asyncio
from collections.abc import Awaitable, Callable
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from msgspec import structs

from bots.mcp import servers
from bots.mcp.configured import Address
from bots.outbound.secrets import CREDENTIAL_HEADER, DISTINCTIVE_CHARACTERS, Disclosure
from flows.engine.calls import McpCall, ToolSpec
from flows.engine.errors import StepError
from flows.engine.placeholders import Template
from flows.engine.values import Json

if TYPE_CHECKING:
    from bots.mcp.links import Link

# How long a page or an API request waits for a listing. In a flow, the step sets the time.
BROWSING_SECONDS = 20


_links: ModuleType | None = None


async def list_tools(server: str, *, fresh: bool = False) -> list[ToolSpec]:
    async def listing(link: "Link") -> Json:
        return await link.tools(fresh=fresh)

    return [ToolSpec(**tool) for tool in await _using(server, listing)]


async def browse(server: str) -> list[ToolSpec]:
    """The tools as they are now, for a person who is waiting."""
    try:
        async with asyncio.timeout(BROWSING_SECONDS):
            return await list_tools(server, fresh=True)
    except TimeoutError:
        message = f'The MCP server "{server}" did not answer within {BROWSING_SECONDS} seconds.'
        raise StepError("timeout", message) from None


async def call(call: McpCall, key: str) -> Json:
    """Sends the call once at most. If it may have arrived, a failure is `uncertain`."""
    return await _using(call.server, lambda link: link.call(call.name, call.arguments, key))


async def _using(server: str, use: Callable[["Link"], Awaitable[Any]]) -> Json:
    global _links
    address = await servers.find(server)
    if _links is None:
        # The SDK is slow to import, and many servers never need it.
        _links = await asyncio.to_thread(import_module, "bots.mcp.links")
    credentials = await _Credentials.open()
    try:
        async with _links.borrow(server, credentials.fill(address)) as link:
            return credentials.scrub(await use(link))
    except StepError as error:
        error.message = credentials.scrub(error.message)
        error.args = (error.message,)
        raise error from None


class _Credentials(Disclosure):
    """Also hides a key that is written straight into a header."""

    def fill(self, address: Address) -> Address:
        if address.command:
            return address
        url = self.reveal(Template(address.url).outbound(lambda _: None), lambda text: quote(text, safe=""))
        headers = self.headers(address.headers)
        self.check(url)
        self._hidden.update(
            value
            for name, value in headers.items()
            if CREDENTIAL_HEADER.search(name) and len(value) >= DISTINCTIVE_CHARACTERS
        )
        return structs.replace(address, url=url, headers=headers)
