"""Free text, kept as typed."""

from flows.answers.bounds import as_count
from flows.answers.types import Expected, Reading, Unclear, Understood


def read_text(text: str, expected: Expected) -> Reading:
    if (least := as_count(expected.minimum)) is not None and len(text) < least:
        return Unclear("answer.text.short", {"minimum": str(least)})
    if (most := as_count(expected.maximum)) is not None and len(text) > most:
        return Unclear("answer.text.long", {"maximum": str(most)})
    return Understood(text)
