"""How a step fails."""

from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches
from heapq import nlargest
from itertools import islice

_MOST_COMPARED = 1000


class StepError(Exception):
    """A failure that a flow can route. Operators read the message, so it says what to do.

    `permanent`: another attempt would fail in the same way, so `retryCount` makes none.
    `uncertain`: the other side may have acted, so an effect is not sent again.
    `retry_after`: the seconds that the other side asked us to wait.
    """

    def __init__(
        self,
        code: str,
        message: str,
        *,
        permanent: bool = False,
        uncertain: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.permanent = permanent
        self.uncertain = uncertain
        self.retry_after = retry_after


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message about an unknown name; empty when nothing is close."""
    name = name[:100]
    # A close comparison takes quadratic time, so a rough one picks the few names that get it.
    rough = SequenceMatcher(b=name)

    def likeness(other: str) -> float:
        rough.set_seq1(other[:100])
        return rough.quick_ratio()

    close = get_close_matches(name, nlargest(8, islice(known, _MOST_COMPARED), likeness), n=1)
    return f' Did you mean "{close[0]}"?' if close else ""
