"""A real MCP server. Run as a script, it speaks over stdio."""

import asyncio
import os
import socket
import threading

import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations


def warehouse(shipped):
    server = MCPServer("warehouse", log_level="CRITICAL")

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def count(item: str) -> dict[str, int]:
        """How many of an item there are."""
        if item == "unicorn":
            raise ToolError("We keep no unicorns")
        return {item: 9007199254740993}

    @server.tool()
    async def ship(item: str, seconds: float = 0) -> str:
        shipped.append(item)
        await asyncio.sleep(seconds)
        return f"Shipped {item}"

    @server.tool(structured_output=False)
    def repeat(text: str, times: int = 1):
        return text * times

    @server.tool()
    def process() -> dict:
        return {"id": os.getpid(), "environment": dict(os.environ)}

    @server.tool()
    def crash() -> None:
        os._exit(1)

    return server


class OverHttp:
    """`old` servers know only the versions of the protocol that keep a session."""

    def __init__(self, old=False, make=warehouse):
        self.old, self.make = old, make
        self.shipped, self.requests = [], []
        self.refusal = None
        self.port = 0
        self.start()
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.address}/mcp"

    def start(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        self._application = self.make(self.shipped).streamable_http_app()
        config = uvicorn.Config(
            self._serve, interface="asgi3", log_config=None, timeout_graceful_shutdown=0.01
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()

    def stop(self):
        for connection in list(self._server.server_state.connections):
            connection.loop.call_soon_threadsafe(connection.transport.abort)
        self._server.should_exit = True
        self._thread.join()

    async def _serve(self, scope, receive, send):
        if scope["type"] == "http":
            headers = {name.decode(): value.decode() for name, value in scope["headers"]}
            self.requests.append(headers)
            if status := self.refusal or (
                self.old and headers.get("mcp-method") == "server/discover" and 400
            ):
                await send({"type": "http.response.start", "status": status})
                return await send({"type": "http.response.body"})
        return await self._application(scope, receive, send)


if __name__ == "__main__":
    warehouse([]).run()
