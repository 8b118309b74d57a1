"""How a step fails."""

from collections.abc import Iterable
from difflib import get_close_matches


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
    close = get_close_matches(name[:100], list(known), n=1)
    return f' Did you mean "{close[0]}"?' if close else ""
