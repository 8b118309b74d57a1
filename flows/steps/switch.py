from pydantic import field_validator

from flows.engine.config import REQUIRED, PathField, Routed, field
from flows.engine.context import Context
from flows.engine.outcomes import ERROR, NORMAL, Next, Outcome
from flows.engine.step import Category, Step
from flows.engine.values import as_text
from flows.steps.parts.comparing import equal

Case = str | bool | int | float


class SwitchConfig(Routed):
    variable: PathField = field(REQUIRED, "Variable", control="path")
    cases: list[Case] = field(
        REQUIRED, "Cases", "Each is an exit.", control="list", min_length=1, fail_fast=True
    )
    case_sensitive: bool = field(False, "Mind case", advanced=True)

    @field_validator("cases")
    @classmethod
    def _can_be_exits(cls, cases: list[Case]) -> list[Case]:
        if {NORMAL, ERROR} & set(map(as_text, cases)):
            raise ValueError('a case cannot be empty or "error", which names the error route')
        return cases


class Switch(Step[SwitchConfig]):
    """Takes the exit of the first case that equals a variable, or else the edge with no handle."""

    type = "switch"
    label = "Switch"
    category = Category.CONTROL
    icon = "route"
    summary = ("variable",)
    exits_from = "cases"
    breaks_loops = True

    def exit_names(self) -> tuple[str, ...]:
        return tuple(map(as_text, self.config.cases))

    async def run(self, context: Context) -> Outcome:
        config = self.config
        actual = context.lookup(config.variable)
        return Next(
            next((as_text(c) for c in config.cases if equal(actual, c, config.case_sensitive)), NORMAL)
        )
