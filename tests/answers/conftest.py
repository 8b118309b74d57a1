from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from flows.answers import REASONS, Expected, Option, Unclear, read

WEDNESDAY = datetime(2027, 6, 9, 10, 5, tzinfo=ZoneInfo("Europe/Berlin"))


@pytest.fixture(scope="session")
def reading():
    """Reads a message on Wednesday 9 June 2027. An option given as a string is its own value."""

    def reading(input_type, text, *, now=WEDNESDAY, options=(), **expected):
        options = [Option(each, each) if isinstance(each, str) else each for each in options]
        return read(text, Expected(input_type, now, options=options, **expected))

    return reading


@pytest.fixture(scope="session")
def stored(reading):
    """The value that a message stores; None if the question is asked again."""

    def stored(*arguments, **expected):
        result = reading(*arguments, **expected)
        return None if isinstance(result, Unclear) else result.value

    return stored


@pytest.fixture(scope="session")
def objection(reading):
    """What the bot says before it asks again."""

    def objection(*arguments, **expected):
        result = reading(*arguments, **expected)
        return REASONS[result.reason].format(**result.details).replace("\u202f", " ")

    return objection
