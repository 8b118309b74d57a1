"""How a condition or switch compares two JSON values."""

import operator
import re
from collections.abc import Callable
from datetime import datetime, time, tzinfo
from decimal import Decimal
from typing import Any

from flows.engine.values import Json, as_text

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,4})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIME = re.compile(r"\d\d:\d\d(:\d\d)?")

ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "greaterThan": operator.gt,
    "lessThan": operator.lt,
    "greaterThanOrEqual": operator.ge,
    "lessThanOrEqual": operator.le,
}


def normal(value: Json, case_sensitive: bool) -> str:
    text = as_text(value).strip()
    return text if case_sensitive else text.casefold()


def equal(actual: Json, expected: Json, case_sensitive: bool = False) -> bool:
    if actual is None:
        return False
    if _is_number(actual) or _is_number(expected):
        return (number := _number(actual)) is not None and number == _number(expected)
    if isinstance(actual, dict | list) and isinstance(expected, dict | list):
        return actual == expected
    return normal(actual, case_sensitive) == normal(expected, case_sensitive)


def contains(actual: Json, expected: Json, case_sensitive: bool) -> bool:
    if isinstance(actual, list):
        return any(equal(item, expected, case_sensitive) for item in actual)
    if actual is None or expected is None or isinstance(actual, dict):
        return False
    return normal(expected, case_sensitive) in normal(actual, case_sensitive)


def ordered(name: str, actual: Json, expected: Json, zone: tzinfo | None) -> bool:
    left, right = _position(actual, zone), _position(expected, zone)
    return left is not None and type(left) is type(right) and ORDERINGS[name](left, right)


def _is_number(value: Json) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _number(value: Json) -> Decimal | None:
    """Exact, so that ids beyond 2^53 stay apart."""
    text = str(value).strip() if _is_number(value) or isinstance(value, str) else ""
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def _position(value: Json, zone: tzinfo | None) -> Decimal | datetime | time | None:
    if (number := _number(value)) is not None or not isinstance(value, str):
        return number
    text = value.strip()
    try:
        if _DATE.match(text):
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=zone)
        return time.fromisoformat(text) if _TIME.fullmatch(text) else None
    except ValueError:
        return None
