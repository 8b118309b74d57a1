"""A question's minimum and maximum, as each type of answer takes them."""

import math
import re
from contextlib import suppress
from datetime import date, time, timedelta

from flows.answers.types import InputType
from flows.engine.values import Json, as_text


def as_number(bound: Json) -> int | float | None:
    if bound is None or bound == "":
        return None
    if isinstance(bound, str):
        with suppress(ValueError):
            bound = int(bound) if bound.strip("- ").isdecimal() else float(bound)
    if type(bound) is int or (type(bound) is float and math.isfinite(bound)):
        return bound
    raise ValueError(f'"{as_text(bound)}" is not a number.')


def as_count(bound: Json) -> int | None:
    number = as_number(bound)
    if number is None:
        return None
    if number < 0 or number != int(number):
        raise ValueError(f'"{as_text(bound)}" is not a whole number of 0 or more.')
    return int(number)


def as_date(bound: Json, today: date) -> date | None:
    if not (text := as_text(bound).replace(" ", "").lower()):
        return None
    if relative := re.fullmatch(r"today([+-]\d{1,5})?", text):
        return today + timedelta(int(relative[1] or 0))
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        with suppress(ValueError):
            return date.fromisoformat(text)
    raise ValueError(f'"{as_text(bound)}" is not a date. Write it as 2027-03-01, today or today+30.')


def as_time(bound: Json) -> time | None:
    if not (text := as_text(bound).strip()):
        return None
    if clock := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", text):
        return time(int(clock[1]), int(clock[2]))
    raise ValueError(f'"{text}" is not a time. Write it on the 24-hour clock, as 09:00 or 17:30.')


def check_bound(input_type: InputType, bound: Json) -> None:
    """Raises ValueError, with a message for the operator, if this type of answer cannot take the bound."""
    match input_type:
        case "text" | "multiChoice" | "rating":
            as_count(bound)
        case "number":
            as_number(bound)
        case "date":
            as_date(bound, today=date(2000, 1, 1))
        case "time":
            as_time(bound)
        case _ if as_text(bound):
            raise ValueError(f"An answer of type {input_type} has no minimum or maximum.")
