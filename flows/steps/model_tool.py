from typing import Self

from pydantic import model_validator

from flows.engine.calls import ToolCall, ToolSpec
from flows.engine.config import Schema, field
from flows.engine.context import Context
from flows.engine.outcomes import Next, Outcome
from flows.engine.state import Failure
from flows.engine.step import Category
from flows.steps.parts.tooling import Acting, ToolUser, tool_failed


class ModelToolConfig(Acting):
    tool_name: str = field(
        "", "Registered tool", "Runs when the model calls it.", control="tool", names=("toolName", "tool")
    )
    name: str = field(
        "", "Name", "For a tool that is only the nodes after this one.", pattern=r"^([A-Za-z_][\w-]{0,63})?$"
    )
    description: str = field("", "Description", "Tells the model when to call it.")
    parameters: Schema | None = field(None, "Parameters", "What the model must supply.", control="schema")

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        if not self.tool_name and not self.name:
            raise ValueError("pick a registered tool, or give this one a name")
        return self


class ModelTool(ToolUser[ModelToolConfig]):
    """Offers a tool to the LLM or Agent before it. If the model calls it, the nodes up to Catch Up run."""

    type = "modelTool"
    label = "Tool"
    category = Category.AI
    icon = "hammer"
    summary = ("toolName", "name")
    is_tool = True

    def link(self) -> None:
        self.has_effect = bool(self.config.tool_name) and not self.config.idempotent

    async def spec(self, context: Context) -> ToolSpec:
        config, known = self.config, ToolSpec("", "", {"type": "object", "properties": {}})
        if config.tool_name:
            known = await context.turn.ports.tool(config.tool_name)
        description = config.description or known.description
        return ToolSpec(config.name or known.name, description, config.parameters or known.parameters)

    async def run(self, context: Context) -> Outcome:
        given = context.input.get("arguments", {})
        if not self.config.tool_name:
            self.save(context, given)
            return Next()
        return Next(
            input={"arguments": given} | await self.use(context, ToolCall(self.config.tool_name, given))
        )

    def continues_after(self, failure: Failure) -> bool:
        # The model hears of the error, and may call again: not wise if the first call may have worked.
        return tool_failed(failure) and not failure.uncertain
