"""Picking from options."""

from collections.abc import Sequence

from flows.answers.types import Option
from flows.engine.values import as_text


def exact_option(text: str, options: Sequence[Option]) -> Option | None:
    """The option whose label or value is the whole message, ignoring case and spacing."""
    said = text.casefold().split()
    labelled = (option for option in options if option.label.casefold().split() == said)
    valued = (option for option in options if as_text(option.value).casefold().split() == said)
    return next(labelled, None) or next(valued, None)
