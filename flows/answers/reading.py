"""Reads an answer as its type."""

import re
from contextlib import suppress
from datetime import date, time

from flows.answers.choice import exact_option
from flows.answers.types import Expected, InputType, Reading, Unclear, Understood
from flows.engine.values import Json

PATTERNS = {"email": r"[^@\s]+@[^@\s.]+\.[^@\s]+", "phone": r"\+\d{8,15}", "url": r"https?://\S+"}


def read(text: str, expected: Expected) -> Reading:
    text, kind = text.strip(), expected.input_type
    if not text:
        return Unclear("answer.empty")
    if kind == "text":
        return Understood(text)
    if kind == "yesNo" and text.lower() in ("yes", "no"):
        return Understood(text.lower() == "yes")
    if kind in ("choice", "multiChoice") and (option := exact_option(text, expected.options)):
        return Understood(option.value if kind == "choice" else [option.value])
    if kind in PATTERNS and re.fullmatch(PATTERNS[kind], text):
        return Understood(text)
    with suppress(ValueError):
        if kind in ("number", "rating") and re.fullmatch(r"-?\d+(\.\d+)?", text):
            return Understood(float(text) if "." in text else int(text))
        if kind == "date":
            return Understood(date.fromisoformat(text).isoformat())
        if kind == "time":
            return Understood(time.fromisoformat(text).isoformat("minutes"))
    return Unclear("answer.unsure")


def check_bound(input_type: InputType, bound: Json) -> None:
    if bound is not None and input_type in ("yesNo", "choice", "email", "phone", "url"):
        raise ValueError(f"A {input_type} answer has no minimum or maximum.")


def prepare(input_type: InputType, locale: str) -> None:
    """Loads what `read` will need."""
