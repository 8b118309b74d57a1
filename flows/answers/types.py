"""What a question expects, and the two things that reading an answer can give."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, TypeAlias

from msgspec import Struct

from flows.engine.calls import Record
from flows.engine.values import Json

InputType = Literal[
    "text", "number", "yesNo", "choice", "multiChoice", "date", "time", "email", "phone", "url", "rating"
]


class Option(Record):
    label: str
    value: Json


class Expected(Struct):
    input_type: InputType
    # Aware, and in the bot's time zone.
    now: datetime
    locale: str = "en-US"
    options: Sequence[Option] = ()
    minimum: Json = None
    maximum: Json = None


class Understood(Struct):
    value: Json
    # The message says more than this answer, so a model might get more out of it.
    surplus: bool = False


class Unclear(Struct):
    """Why the question is asked again: a key of `REASONS`, and what fills its placeholders."""

    reason: str
    details: dict[str, str] = {}


Reading: TypeAlias = Understood | Unclear
