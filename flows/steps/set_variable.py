from collections.abc import Iterator

from flows.engine.config import REQUIRED, Routed, Value, VariableName, field
from flows.engine.context import Context
from flows.engine.outcomes import Next, Outcome
from flows.engine.placeholders import Path
from flows.engine.step import Category, Step


class SetVariableConfig(Routed):
    values: dict[VariableName, Value] = field(
        REQUIRED, "Values", "Each is worked out before any is set.", control="parameters", min_length=1
    )


class SetVariable(Step[SetVariableConfig]):
    """Sets variables to values or templates."""

    type = "setVariable"
    label = "Set Variable"
    category = Category.DATA
    icon = "variable"
    summary = ("values",)

    async def run(self, context: Context) -> Outcome:
        for name, value in self.config.values.items():
            context.set(name, value.value(context.lookup))
        return Next()

    def paths(self) -> Iterator[Path]:
        return (path for value in self.config.values.values() for path in value.paths)

    def writes(self) -> Iterator[str]:
        return iter(self.config.values)
