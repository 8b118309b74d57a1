"""/mcp, as far as the SDK: the sign-in and the limits, which a mounted application would not have."""

import asyncio
from functools import cache
from importlib import import_module
from types import ModuleType

from django.conf import settings

from bots import payloads
from bots.refusals import Refusal
from chat.transports.consumers import HttpConsumer
from chat.transports.mcp.tools import Client
from chat.transports.plain import token_holder
from flows.engine.values import JsonObject

PARSE_ERROR, INVALID_REQUEST = -32700, -32600


@cache
def _import_server() -> asyncio.Future[ModuleType]:
    """The SDK takes a second and tens of megabytes to import."""
    return asyncio.get_running_loop().run_in_executor(None, import_module, "chat.transports.mcp.server")


class McpConsumer(HttpConsumer):
    async def handle(self, body: bytes) -> None:
        visitor = await token_holder(self.gate)
        if self.gate.foreign_origin:
            raise Refusal(403, "origin_not_allowed", "Another site's pages may not use /mcp.")
        # The SDK reads it again, but knows nothing of this server's limits.
        payloads.decode(body)
        origin = settings.PUBLIC_URL or f"{self.scope['scheme']}://{self.gate.header(b'host')}"
        unread: asyncio.Queue[JsonObject] = asyncio.Queue()
        unread.put_nowait({"type": "http.request", "body": body})
        server = await asyncio.shield(_import_server())
        await server.serve(Client(visitor, origin), self.scope, unread.get, self.base_send)

    def error_body(self, refusal: Refusal) -> JsonObject:
        code = PARSE_ERROR if refusal.code == "invalid_json" else INVALID_REQUEST
        error = {"code": code, "message": refusal.message, "data": refusal.as_json()}
        return {"jsonrpc": "2.0", "id": None, "error": error}
