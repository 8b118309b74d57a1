"""Email addresses."""

import re

from flows.answers.folding import fold, plain
from flows.answers.language import Language
from flows.answers.sentence import Mention, says_more, settle
from flows.answers.types import Expected, Reading, Unclear

INVALID = Unclear("answer.email.invalid")

_WORD = re.compile(r"""[^\s<>()\[\],;:"“”‘\u2600-\u27bf\U0001f000-\U0001faff]+""")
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
            if _is_cut_off(text[: word.start()], text[word.end() :], not mentions, language):
                return INVALID
            mentions.append(Mention(word.start(), word.start() + len(address), _valid(address)))
    return settle(text, mentions, language, missing=INVALID)


def _is_cut_off(before: str, after: str, is_first: bool, language: Language) -> bool:
    """In "ann lee@example.com" and "ann,lee@example.com" a key slipped, and lee@ is somebody else."""
    stray = re.fullmatch(r"(.* )?([\w.]+) ", fold(before) + " ") if before.endswith(" ") else None
    if stray and says_more(stray[2], language) and not says_more(stray[1] or "", language):
        return True
    return bool((is_first and re.search(r"\w,$", before)) or re.match(r" \.\w", after))


def _valid(address: str) -> tuple[str, ...]:
    from email_validator import EmailNotValidError, validate_email

    try:
        return (validate_email(address, check_deliverability=False).normalized,)
    except EmailNotValidError:
        return ()
