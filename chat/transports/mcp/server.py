"""The tools, on the official SDK. Only `consumer` imports this, at the first request."""

from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError

from bots import directory
from bots.models import Scope as Role
from bots.refusals import Refusal
from chat.runtime.requests import parse
from chat.transports.consumers import as_refusal, encode
from chat.transports.gate import Scope, largest_request
from chat.transports.mcp import building, talking
from chat.transports.mcp.tools import Client, Result, Tool, input_schema
from chat.transports.plain import reachable_bots

INSTRUCTIONS = (
    "Each chat_ tool talks to one bot. If you also have list_steps, you can build flows: look up the steps, "
    "write the graph, run check_flow and test_flow until both are clean, then save_draft. "
    "A person reviews and publishes it."
)


async def serve(client: Client, scope: Scope, receive: Any, send: Any) -> None:
    """A stateless manager keeps nothing between requests, so each has its own and no lifespan is needed."""
    manager = StreamableHTTPSessionManager(
        _server, json_response=True, stateless=True, max_request_body_size=largest_request()
    )
    async with manager.run():
        await manager.handle_request(scope | {"litebot.client": client}, receive, send)


def _client(context: ServerRequestContext[Any, Any]) -> Client:
    assert context.request is not None
    return context.request.scope["litebot.client"]


def _role(client: Client) -> str | None:
    return client.visitor.caller and client.visitor.caller.scope


async def _list_tools(context: ServerRequestContext[Any, Any], params: object) -> types.ListToolsResult:
    role = _role(_client(context))
    tools = list(building.TOOLS.values()) if role == Role.EDITOR else []
    if role != Role.VIEWER:
        tools += map(talking.tool_for, await reachable_bots())
    return types.ListToolsResult(tools=[_described(tool) for tool in tools])


def _described(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        title=tool.title,
        description=tool.description,
        input_schema=input_schema(tool.arguments),
        annotations=types.ToolAnnotations(read_only_hint=tool.read_only),
    )


async def _call_tool(
    context: ServerRequestContext[Any, Any], params: types.CallToolRequestParams
) -> types.CallToolResult:
    client, tool = _client(context), await _find(params.name)
    try:
        if tool.name in building.TOOLS and _role(client) != Role.EDITOR:
            raise Refusal(403, "forbidden", f"{tool.name} needs an editor's token.")
        result = await tool.run(parse(params.arguments or {}, tool.arguments), client)
    except Exception as error:
        # As a result, not a protocol error, so that the model reads it and can do better.
        result = Result({"error": as_refusal(error).as_json()}, failed=True)
    texts = result.texts or [encode(result.data).decode()]
    return types.CallToolResult(
        content=[types.TextContent(text=text) for text in texts],
        structured_content=result.data,
        is_error=result.failed,
    )


async def _find(name: str) -> Tool:
    if name in building.TOOLS:
        return building.TOOLS[name]
    if name.startswith(talking.PREFIX) and (bot := await directory.find(name.removeprefix(talking.PREFIX))):
        return talking.tool_for(bot)
    raise MCPError(types.INVALID_PARAMS, f'There is no tool "{name[:100]}".')


_server: Server[Any] = Server(
    "litebot",
    title="LiteBot",
    instructions=INSTRUCTIONS,
    on_list_tools=_list_tools,
    on_call_tool=_call_tool,
    # No argument travels in a header, so a call need not list every bot to find that out.
    get_tool_input_schema=lambda _: None,
)
