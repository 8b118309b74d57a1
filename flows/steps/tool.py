from flows.engine.calls import ToolCall
from flows.engine.config import REQUIRED, Values, field
from flows.engine.context import Context
from flows.engine.outcomes import Next, Outcome
from flows.engine.state import Failure
from flows.engine.step import Category
from flows.steps.parts.tooling import Acting, ToolUser, arguments, tool_failed


class ToolConfig(Acting):
    tool_name: str = field(REQUIRED, "Tool", control="tool", names=("toolName", "tool"))
    parameters: Values = field(
        {}, "Parameters", control="parameters", names=("parameters", "params"), hints={"parametersOf": "tool"}
    )


class Tool(ToolUser[ToolConfig]):
    """Calls a Python or HTTP tool. If it fails with no error route, the run goes on without a result."""

    type = "tool"
    label = "Call Tool"
    category = Category.INTEGRATION
    icon = "wrench"
    aliases = ("toolNode",)
    summary = ("toolName",)

    async def run(self, context: Context) -> Outcome:
        call = ToolCall(self.config.tool_name, arguments(self.config.parameters, context))
        return Next(input=await self.use(context, call))

    def continues_after(self, failure: Failure) -> bool:
        return tool_failed(failure)
