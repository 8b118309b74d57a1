"""Typed answers: what a person's message means as a number, a date, a choice and so on, with no model."""

from flows.answers.bounds import check_bound
from flows.answers.choice import exact_option
from flows.answers.reading import prepare, read
from flows.answers.reasons import REASONS
from flows.answers.types import Expected, InputType, Option, Unclear, Understood

__all__ = [
    "REASONS",
    "Expected",
    "InputType",
    "Option",
    "Unclear",
    "Understood",
    "check_bound",
    "exact_option",
    "prepare",
    "read",
]
