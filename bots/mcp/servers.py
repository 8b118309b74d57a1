"""Which server an id stands for: one in the deployer's file, else one that is stored."""

from bots.cache import Cached
from bots.mcp import configured
from bots.mcp.configured import Address
from bots.mcp.models import McpServer
from flows.engine.errors import StepError, did_you_mean

FIX = "Add it under MCP servers in the admin."


def everyone() -> dict[str, Address]:
    stored = {row.slug: Address(url=row.url, headers=row.headers) for row in McpServer.objects.all()}
    return stored | configured.servers()


_everyone: Cached[None, dict[str, Address]] = Cached(lambda _: everyone())


async def find(server: str) -> Address:
    known = await _everyone.get(None)
    if server not in known:
        message = f'No MCP server is called "{server}".{did_you_mean(server, known)} {FIX}'
        raise StepError("unknown_tool", message, permanent=True)
    return known[server]
