from flows.engine.calls import McpCall
from flows.engine.config import REQUIRED, Values, field
from flows.engine.context import Context
from flows.engine.outcomes import Next, Outcome
from flows.engine.step import Category
from flows.steps.parts.tooling import Acting, ToolUser, arguments


class McpToolConfig(Acting):
    server: str = field(REQUIRED, "MCP server", control="mcpServer")
    tool_name: str = field(REQUIRED, "Tool", control="mcpTool", names=("toolName", "tool"))
    parameters: Values = field(
        {},
        "Parameters",
        control="parameters",
        names=("parameters", "params"),
        hints={"parametersOf": "mcpTool"},
    )


class McpTool(ToolUser[McpToolConfig]):
    """Calls a tool of a connected MCP server."""

    type = "mcpTool"
    label = "MCP Tool"
    category = Category.INTEGRATION
    icon = "plug"
    summary = ("toolName", "server")

    async def run(self, context: Context) -> Outcome:
        config = self.config
        call = McpCall(config.server, config.tool_name, arguments(config.parameters, context))
        return Next(input=await self.use(context, call))
