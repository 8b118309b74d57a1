from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from flows.engine.config import REQUIRED, Fields, PathField, Routed, Value, field
from flows.engine.context import Context
from flows.engine.outcomes import Next, Outcome
from flows.engine.placeholders import Path
from flows.engine.scripts import Snippet
from flows.engine.step import Category, Step
from flows.engine.values import as_text
from flows.steps.parts.comparing import ORDERINGS, contains, equal, normal, ordered

Operator = Literal[
    "equals",
    "notEquals",
    "contains",
    "notContains",
    "startsWith",
    "endsWith",
    "greaterThan",
    "lessThan",
    "greaterThanOrEqual",
    "lessThanOrEqual",
    "matches",
    "exists",
    "notExists",
    "isEmpty",
]
_PRESENCE = ("exists", "notExists", "isEmpty")


class Rule(Fields):
    variable: PathField = field(REQUIRED, "Variable", control="path")
    operator: Operator = field("equals", "Operator")
    value: Value = field(None, "Value")
    case_sensitive: bool = field(False, "Mind case")

    @model_validator(mode="after")
    def _has_a_value(self) -> Self:
        # Without one, `equals` compares with the empty text.
        if (
            self.variable
            and self.value.source is None
            and self.operator not in (*_PRESENCE, "equals", "notEquals")
        ):
            raise ValueError(f'"{self.operator}" needs a value')
        return self

    async def holds(self, context: Context, case_sensitive: bool) -> bool:
        actual, name = context.lookup(self.variable), self.operator
        if name in _PRESENCE:
            return (
                actual in (None, "", [], {})
                if name == "isEmpty"
                else (actual is None) == (name == "notExists")
            )
        minding = case_sensitive or self.case_sensitive
        if name == "matches":
            # The pattern is taken as written, so that no user's text ever becomes part of one.
            pattern, text = as_text(self.value.source), as_text(actual).strip()
            return actual is not None and await context.matches(
                pattern, text, whole=False, ignore_case=not minding
            )
        expected = self.value.value(context.lookup)
        if name in ORDERINGS:
            return ordered(name, actual, expected, context.now.tzinfo)
        if name in ("startsWith", "endsWith"):
            test = str.startswith if name == "startsWith" else str.endswith
            return None not in (actual, expected) and test(normal(actual, minding), normal(expected, minding))
        compare = equal if name in ("equals", "notEquals") else contains
        return compare(actual, expected, minding) != name.startswith("not")


class ConditionConfig(Rule, Routed):
    conditions: list[Rule] = field([], "Rules", control="rules", fail_fast=True)
    logic: Annotated[Literal["AND", "OR"], BeforeValidator(lambda logic: str(logic).upper())] = field(
        "AND", "Combine with", "Whether all the rules must hold, or any."
    )
    expression: str = field(
        "", "Expression", "JavaScript on `UO_Data`, instead of rules or as one more.", control="expression"
    )
    variable: PathField = field("", "Variable", "With `operator` and `value`, a single rule.", hidden=True)
    operator: Operator = field("equals", "Operator", hidden=True)
    value: Value = field(None, "Value", hidden=True)
    case_sensitive: bool = field(False, "Mind case", hidden=True)

    @model_validator(mode="after")
    def _has_a_test(self) -> Self:
        if not self.rules and not self.expression.strip():
            raise ValueError("add a rule or an expression")
        return self

    @property
    def rules(self) -> list[Rule]:
        return [self, *self.conditions] if self.variable else self.conditions


class Condition(Step[ConditionConfig]):
    """Goes one way if its rules hold, and the other if not."""

    type = "condition"
    label = "Condition"
    category = Category.CONTROL
    icon = "split"
    aliases = ("conditionNode",)
    summary = ("conditions", "expression")
    exits = required_exits = plain_edge_serves = ("true", "false")
    exit_aliases = {"yes": "true", "no": "false"}
    breaks_loops = True

    async def run(self, context: Context) -> Outcome:
        return Next("true" if await self._holds(context) else "false")

    async def _holds(self, context: Context) -> bool:
        config = self.config
        decisive = config.logic == "OR"
        for rule in config.rules:
            if await rule.holds(context, config.case_sensitive) == decisive:
                return decisive
        return await context.evaluate(config.expression) if config.expression.strip() else not decisive

    def reads(self) -> Iterator[Path]:
        for rule in self.config.rules:
            if rule.operator not in _PRESENCE:
                yield from (rule.variable, *rule.value.paths)

    def snippets(self) -> Iterator[tuple[str, Snippet]]:
        yield from super().snippets()
        for rule in self.config.rules:
            if rule.operator == "matches":
                yield "conditions", Snippet("pattern", as_text(rule.value.source))
