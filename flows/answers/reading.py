"""Hands a message to the reader of its type."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache

from flows.answers.choice import exact_option, read_choice, read_choices, read_listed
from flows.answers.dates import read_date
from flows.answers.emails import read_email
from flows.answers.folding import plain
from flows.answers.language import Language, language_of
from flows.answers.links import read_url
from flows.answers.number import read_number, read_rating
from flows.answers.phones import read_phone
from flows.answers.text import read_text
from flows.answers.times import read_time
from flows.answers.types import Expected, InputType, Option, Reading, Unclear, Understood
from flows.answers.yes_no import read_yes_no

# Rules cannot tell what a whole letter means, and searching one would hold up other sessions.
LONGEST_SENTENCE = 600
LONGEST_LINK = 4000

_READERS: dict[InputType, Callable[[str, Expected, Language], Reading]] = {
    "number": read_number,
    "yesNo": read_yes_no,
    "choice": read_choice,
    "multiChoice": read_choices,
    "date": read_date,
    "time": read_time,
    "email": read_email,
    "phone": read_phone,
    "url": read_url,
    "rating": read_rating,
}
# Between them, these pass through every library and nearly every pattern.
_REHEARSAL = (
    "a@example.com",
    "+1 202 555 0142",
    "the second one",
    "tea and milk, not water",
    "okay",
    "no, it is 2.5",
    "yes, and why?",
    "next friday at 7",
    "tomorrow at half past 6 in the evening, thanks",
    "example.com",
)


def read(text: str, expected: Expected) -> Reading:
    """What the message means as the expected type, or why the question should be asked again."""
    text, kind = text.strip(), expected.input_type
    if not text:
        return Unclear("answer.empty")
    if kind == "text":
        return read_text(text, expected)
    if kind == "choice" and (option := exact_option(text, expected.options)):
        return Understood(option.value)
    if kind == "multiChoice" and (listed := read_listed(text, expected)):
        return listed
    longest = LONGEST_LINK if kind == "url" and " " not in text else LONGEST_SENTENCE
    # Normalising can turn one character into many.
    if len(text) > longest or len(plain(text)) > longest:
        return Unclear("answer.long")
    return _READERS[kind](text, expected, language_of(expected.locale))


@lru_cache(maxsize=512)
def prepare(input_type: InputType, locale: str) -> None:
    """Loads the libraries and data that `read` will need. Slow the first time: call it off the event loop."""
    options = [Option(label, label) for label in ("tea", "milk", "water")]
    expected = Expected(input_type, datetime(2000, 1, 1, tzinfo=UTC), locale, options)
    for text in _REHEARSAL:
        read(text, expected)
