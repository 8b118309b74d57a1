from typing import Literal, Self

from msgspec import UNSET
from pydantic import model_validator

from flows.engine.config import Config, Text, Value, field
from flows.engine.context import Context
from flows.engine.outcomes import Finish, Outcome
from flows.engine.step import Category, Step


class OutputConfig(Config):
    text: Text = field(
        "",
        "Text",
        "If empty, says what a model, script or sub-flow has just written.",
        control="templateArea",
    )
    format: Literal["text", "json"] = field("text", "Format", "With `json`, the reply also has `output`.")
    value: Value = field(None, "Value", "The `output`.", control="json", show_if={"format": ["json"]})

    @model_validator(mode="after")
    def _has_a_value(self) -> Self:
        if self.format == "json" and self.value.source is None:
            raise ValueError('JSON output needs a "value"')
        return self


class Output(Step[OutputConfig]):
    """Finishes the run with its result. The next message starts a new one."""

    type = "output"
    label = "Output"
    category = Category.CONTROL
    icon = "log-out"
    summary = ("text", "format")
    is_terminal = is_end = True

    async def run(self, context: Context) -> Outcome:
        config = self.config
        text = config.text.text(context.lookup) if config.text else None
        output = config.value.value(context.lookup) if config.format == "json" else UNSET
        if context.parent is None:
            context.say(context.branch.unsaid if text is None else text)
            return Finish(output=output)
        returned = context.input | ({} if output is UNSET else {"json": output})
        if text is None:
            return Finish(returned, sayable=None)
        return Finish(returned | {"text": text}, sayable=True)
