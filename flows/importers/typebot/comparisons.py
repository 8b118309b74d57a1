"""Typebot's conditions: as a Condition's rules where those mean the same, and else as JavaScript."""

import re

from flows.engine.values import JsonObject
from flows.importers.typebot import javascript
from flows.importers.typebot.drawing import Pen
from flows.importers.typebot.source import Part

_ORDERINGS = {
    "Greater than": ("greaterThan", ">"),
    "Less than": ("lessThan", "<"),
    "Greater or equal to": ("greaterThanOrEqual", ">="),
    "Less or equal to": ("lessThanOrEqual", "<="),
}
_TEXT = 'String({a} ?? "")'
_FOLDED = _TEXT + ".trim().toLowerCase()"
_OTHER = "({b}).trim().toLowerCase()"
_CONTAINS = f"(Array.isArray({{a}}) ? {{a}}.map(String).includes({{b}}) : {_FOLDED}.includes({_OTHER}))"
# For each operator its rule, if there is one, and its JavaScript for the variable `a` and the text `b`.
_OPERATORS: dict[str, tuple[str | None, str]] = {
    "Equal to": ("equals", f"{_TEXT} === {{b}}"),
    "Not equal": ("notEquals", f"{_TEXT} !== {{b}}"),
    "Contains": ("contains", _CONTAINS),
    "Does not contain": ("notContains", f"!{_CONTAINS}"),
    "Starts with": ("startsWith", f"{_FOLDED}.startsWith({_OTHER})"),
    "Ends with": ("endsWith", f"{_FOLDED}.endsWith({_OTHER})"),
    "Is set": (None, f'{_TEXT} !== ""'),
    "Is empty": ("isEmpty", f'{_TEXT} === ""'),
    "Matches regex": (None, "({a} != null && new RegExp({b}).test({a}))"),
    "Does not match regex": (None, "({a} != null && !new RegExp({b}).test({a}))"),
    **{
        name: (rule, f"({{a}} != null && [{{a}}, {{b}}].map(SIZE).reduce((a, b) => a {sign} b))")
        for name, (rule, sign) in _ORDERINGS.items()
    },
}
# Typebot orders numbers, else dates, else by length.
_SIZE = "(v) => (Array.isArray(v) ? v.length : isNaN(v) ? Date.parse(v) || v.length : Number(v))"
_NEVER = "false"


def fields(pen: Pen, condition: Part) -> JsonObject:
    """The data of a Condition node."""
    rules, others = [], []
    for comparison in condition.parts("comparisons"):
        if rule := _rule(pen, comparison):
            rules.append(rule)
        else:
            others.append(_expression(pen, comparison))
    return {
        "conditions": rules or None,
        "logic": "OR" if _is_any(condition) else None,
        "expression": _joined(condition, others) if others or not rules else None,
    }


def expression(pen: Pen, condition: Part) -> str:
    return _joined(condition, [_expression(pen, comparison) for comparison in condition.parts("comparisons")])


def _operator(comparison: Part) -> str:
    name = comparison.text("comparisonOperator")
    inclusive = re.fullmatch(r"(Greater|Less)(?: than)? or equal(?: to)?", name)
    return f"{inclusive[1]} or equal to" if inclusive else name


def _is_any(condition: Part) -> bool:
    return condition.text("logicalOperator") == "OR"


def _joined(condition: Part, expressions: list[str]) -> str:
    return (" || " if _is_any(condition) else " && ").join(expressions) or _NEVER


def _rule(pen: Pen, comparison: Part) -> JsonObject | None:
    name, operator = pen.variable(source=comparison), _operator(comparison)
    rule, value = _OPERATORS.get(operator, (None, ""))[0], comparison.text("value")
    if not name or not rule:
        return None
    if rule == "isEmpty":
        return {"variable": name, "operator": rule}
    is_list = comparison.text("variableId") in pen.variables.lists
    if value in ("", "null", "undefined") or (is_list and operator in _ORDERINGS):
        return None
    exact = {"caseSensitive": True} if rule in ("equals", "notEquals") else {}
    return {"variable": name, "operator": rule, "value": pen.template(value), **exact}


def _expression(pen: Pen, comparison: Part) -> str:
    name, operator = pen.variable(source=comparison), _operator(comparison)
    value = comparison.text("value")
    if not name or not operator:
        lack = f"an operator for {name}" if name else "a variable"
        pen.approximated(
            f"a comparison lacks {lack}, so it never holds, as in Typebot. Check what was meant."
        )
        return _NEVER
    if operator not in _OPERATORS:
        pen.approximated(f'the operator "{operator[:60]}" is unknown, so that comparison never holds.')
        return _NEVER
    if operator in ("Equal to", "Not equal") and value in ("null", "undefined"):
        value = ""
    if not value and operator in (
        "Contains",
        "Starts with",
        "Ends with",
        "Matches regex",
        "Does not contain",
    ):
        return "true" if operator == "Does not contain" else _NEVER
    other = javascript.text(value, pen.variables)
    if "regex" in operator and (written := re.fullmatch(r"/(.+)/([gimsuy]*)", value)):
        other = f'{javascript.text(written[1], pen.variables)}, "{written[2]}"'
    template = _OPERATORS[operator][1].replace("SIZE", _SIZE)
    return template.format(a=javascript.stored(name), b=other)
