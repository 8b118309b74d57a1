import re
from collections.abc import Iterator

from flows.engine.config import REQUIRED, Routed, field
from flows.engine.context import Context
from flows.engine.errors import StepError
from flows.engine.outcomes import Next, Outcome
from flows.engine.step import ANYTHING, Category, Step
from flows.engine.variables import check_name

_MENTION = re.compile(r"session_storage(?:\.(\w+))?")


class CodeConfig(Routed):
    script: str = field(
        REQUIRED,
        "Script",
        "Change fields of `UO_Data.input` and `UO_Data.session_storage`.",
        control="script",
    )


class Code(Step[CodeConfig]):
    """Runs sandboxed JavaScript on the run's data."""

    type = "code"
    label = "Code"
    category = Category.LOGIC
    icon = "code"
    summary = ("script",)

    async def run(self, context: Context) -> Outcome:
        result = await context.run_script(self.config.script)
        try:
            for name, value in result.written.items():
                context.set(check_name(name), value)
        except ValueError as error:
            raise StepError("script_error", f"{error}.".capitalize()) from None
        for name in result.removed:
            context.unset(name)
        return Next(input=result.input, sayable=result.wrote_text or None)

    def writes(self) -> Iterator[str]:
        """Every variable that the script names; anything, if it handles the storage as a whole."""
        return iter(dict.fromkeys(name or ANYTHING for name in _MENTION.findall(self.config.script)))
