"""A request's messages, and the digests by which a conversation is recognised."""

import hashlib
import unicodedata
from itertools import accumulate, dropwhile
from typing import Literal, NamedTuple

from msgspec import Struct

from bots.refusals import Refusal


class Part(Struct):
    type: str
    text: str = ""


class ChatMessage(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.text)
        return self.content or ""


class Line(NamedTuple):
    role: str
    text: str


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def extended(history: str, line: Line) -> str:
    """Clients trim and rewrap what they resend, and drop empty messages, so none of that counts."""
    words = " ".join(unicodedata.normalize("NFC", line.text).split())
    return digest(history, line.role, words) if words else history


class History:
    """`owner` is a digest of everything else that keeps conversations apart."""

    def __init__(self, owner: str, messages: list[ChatMessage]) -> None:
        spoken = [message for message in messages if message.role in ("user", "assistant")]
        _check_last(spoken)
        # A front end may open with a greeting of its own.
        *earlier, last = (Line(m.role, m.text) for m in dropwhile(lambda m: m.role != "user", spoken))
        self.lines = [*(line for line in earlier if line.text.strip()), last]
        # `digests[n]` stands for the first n lines. The last line counts even if it is empty.
        self.digests = list(accumulate(self.lines[:-1], extended, initial=owner))
        self.asked = extended(self.digests[-1], last)
        # Where the user's closing lines begin. All but the last may have had an empty answer, or none.
        self.unanswered = max((n for n, line in enumerate(self.lines, 1) if line.role != "user"), default=0)

    def text_after(self, known: str) -> str:
        """What the user has said since the history whose digest is `known`."""
        return "\n\n".join(line.text for line in self.lines[self.digests.index(known) :])


def _check_last(spoken: list[ChatMessage]) -> None:
    if not spoken or spoken[-1].role != "user":
        raise Refusal(400, "invalid_request", "`messages` must end with a user's message.", param="messages")
    parts = spoken[-1].content
    for part in parts if isinstance(parts, list) else ():
        if part.type != "text":
            message = f'A bot takes only text, and this message has a part of the type "{part.type[:50]}".'
            raise Refusal(400, "unsupported_content", message, param="messages")
