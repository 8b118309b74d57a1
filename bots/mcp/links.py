"""One open connection for each server, shared by every session."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import Context

from django.conf import settings
from mcp import Client
from mcp.shared.exceptions import MCPError, SessionNotFoundError
from mcp.types import METHOD_NOT_FOUND, Implementation
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from bots.mcp import results, transports
from bots.mcp.configured import Address
from flows.engine.errors import StepError, did_you_mean
from flows.engine.values import Json, JsonObject

# Long enough for a command that first downloads its package.
OPENING_SECONDS = 90
CLOSING_SECONDS = 5
PING_SECONDS = 10
IDLE_SECONDS = 600
LISTING_SECONDS = 30
MAX_PAGES = 100

_links: dict[str, "Link"] = {}
# The event loop holds its tasks only weakly.
_tasks: set[asyncio.Task[None]] = set()


@asynccontextmanager
async def borrow(server: str, address: Address) -> AsyncIterator["Link"]:
    link = _links.get(server)
    if link is not None and not await link.serves(address):
        link.retire()
    # Another caller may have replaced it while this one looked.
    link = _links.get(server)
    if link is None or link.address != address:
        if link is not None:
            link.retire()
        link = _links[server] = Link(server, address)
    with link.in_use():
        await link.opened()
        yield link


class Link:
    """A task of its own holds the SDK's client, so that cancelling a caller closes nothing."""

    def __init__(self, server: str, address: Address) -> None:
        self.server, self.address = server, address
        self._client: Client
        self._failure: Exception | None = None
        self._ready, self._changed = asyncio.Event(), asyncio.Event()
        self._users = 0
        self._tools: list[JsonObject] = []
        self._listed_at = float("-inf")
        self._task = asyncio.create_task(self._hold(), context=Context())
        _tasks.add(self._task)
        self._task.add_done_callback(_tasks.discard)

    async def _hold(self) -> None:
        about = Implementation(name="LiteBot", version="1")
        # A result is not checked against the tool's own schema: by then the tool has acted.
        client = Client(
            transports.streams(self.address), client_info=about, cache=None, validate_tool_results=False
        )
        try:
            async with asyncio.timeout(OPENING_SECONDS) as deadline, client as self._client:
                deadline.reschedule(None)
                self._ready.set()
                try:
                    await self._until_unwanted()
                finally:
                    deadline.reschedule(asyncio.get_running_loop().time() + CLOSING_SECONDS)
        except Exception as error:
            self._failure = error
        finally:
            self.retire()
            self._ready.set()

    async def _until_unwanted(self) -> None:
        while self._users or _links.get(self.server) is self:
            self._changed.clear()
            try:
                async with asyncio.timeout(IDLE_SECONDS):
                    await self._changed.wait()
            except TimeoutError:
                self.retire()

    def retire(self) -> None:
        """Takes no new callers, and closes once those that it has are done."""
        if _links.get(self.server) is self:
            del _links[self.server]
            if not self._task.get_loop().is_closed():
                self._changed.set()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            self._changed.set()

    async def opened(self) -> None:
        await self._ready.wait()
        if self._failure:
            raise results.explain(self._failure, self.server, sent=False)

    async def serves(self, address: Address) -> bool:
        """Finds out about a restart before a call is sent, since afterwards it could not be sent again."""
        if address != self.address or self._task.get_loop() is not asyncio.get_running_loop():
            return False
        # Over HTTP, the protocol's newer versions keep no session that could be lost.
        if not self._ready.is_set() or (
            address.url and self._client.protocol_version in MODERN_PROTOCOL_VERSIONS
        ):
            return True
        with self.in_use():
            try:
                async with asyncio.timeout(PING_SECONDS):
                    await self._client.session.send_ping()
            except MCPError as error:
                return error.code == METHOD_NOT_FOUND and not isinstance(error, SessionNotFoundError)
            except (TimeoutError, ValueError):
                return False
        return True

    async def tools(self, *, fresh: bool = False) -> list[JsonObject]:
        if fresh or time.monotonic() - self._listed_at > LISTING_SECONDS:
            try:
                self._tools = await self._every_page()
            except Exception as error:
                self.retire()
                raise results.explain(error, self.server, sent=False) from None
            self._listed_at = time.monotonic()
        return self._tools

    async def _every_page(self) -> list[JsonObject]:
        tools: dict[str, JsonObject] = {}
        cursor, size = None, 0
        for _ in range(MAX_PAGES):
            page = await self._client.list_tools(cursor=cursor)
            size += len(page.model_dump_json(exclude_none=True))
            if size > settings.LIMITS.response_bytes:
                raise transports.too_large()
            tools |= {tool.name: results.describe(tool) for tool in page.tools}
            if not (cursor := page.next_cursor):
                return list(tools.values())
        raise StepError("too_large", f'The MCP server "{self.server}" lists over {MAX_PAGES} pages of tools.')

    async def call(self, name: str, arguments: JsonObject, key: str) -> Json:
        await self._require(name)
        transports.idempotency_key.set(key)
        try:
            result = await self._client.call_tool(name, arguments)
        except Exception as error:
            # The server may have been replaced, which the next listing will show.
            self._listed_at = float("-inf")
            raise results.explain(error, self.server, sent=True) from None
        return results.read(result, name)

    async def _require(self, name: str) -> None:
        for fresh in (False, True):
            names = [tool["name"] for tool in await self.tools(fresh=fresh)]
            if name in names:
                return
        message = f'The MCP server "{self.server}" has no tool called "{name}".{did_you_mean(name, names)}'
        raise StepError("unknown_tool", message, permanent=True)
