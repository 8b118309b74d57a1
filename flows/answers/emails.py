"""Email addresses."""

import re

from flows.answers.folding import fold, plain
from flows.answers.language import Language
from flows.answers.sentence import Mention, says_more, settle
from flows.answers.types import Expected, Reading, Unclear

INVALID = Unclear("answer.email.invalid")

_WORD = re.compile(r"""[^\s<>()\[\],;:"“”‘]+""")
_SPOKEN = re.compile(
    r"([\w.+-]+(?: dot [\w+-]+)*) (?:at|@) ([\w-]+(?:(?: dot |\.)[\w-]+)+)\.?", re.IGNORECASE
)


def read_email(text: str, expected: Expected, language: Language) -> Reading:
    text = plain(text)
    if (spoken := _SPOKEN.fullmatch(text)) and says_more(fold(spoken[1]), language):
        text = re.sub("(?i) dot ", ".", f"{spoken[1]}@{spoken[2]}")
    mentions: list[Mention] = []
    for word in _WORD.finditer(text):
        address = word[0].strip("'’*").rstrip(".!?。")
        if "@" in address[1:]:
            # "ann lee@example.com" and "ann,lee@example.com" are slips, and lee@ is somebody else.
            before = text[: word.start()]
            lone_word = re.fullmatch(r"[\w.]+ ", before) and says_more(fold(before), language)
            if lone_word or (not mentions and re.search(r"\w,$", before)):
                return INVALID
            mentions.append(Mention(word.start(), word.start() + len(address), _valid(address)))
    return settle(text, mentions, language, missing=INVALID)


def _valid(address: str) -> tuple[str, ...]:
    from email_validator import EmailNotValidError, validate_email

    try:
        return (validate_email(address, check_deliverability=False).normalized,)
    except EmailNotValidError:
        return ()
