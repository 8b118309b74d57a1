"""Web addresses."""

import re
from urllib.parse import urlsplit

from flows.answers.language import Language
from flows.answers.sentence import Mention, settle
from flows.answers.types import Expected, Reading, Unclear

_WORD = re.compile(r"""(?:(?<![^\s<("'“])|(?=https?://))[^\s<>("'“][^\s<>"”]*""", re.IGNORECASE)
_HOST = re.compile(r"(?:[a-z\d](?:[a-z\d_-]*[a-z\d])?\.)+(?:[a-z][a-z\d-]+)\.?|\d{1,3}(?:\.\d{1,3}){3}")
# Without a scheme, "notes.txt" and "thanks.bye" look like hosts too.
_COMMON_ENDINGS = "com|org|net|edu|gov|info|biz|io|ai|app|dev|shop|store|online|site|tech|blog|xyz|cloud"
_SURELY_A_HOST = re.compile(
    rf"www\..+|[\w.-]+\.(?:(?:{_COMMON_ENDINGS}|co\.\w\w)(?:[/:?#].*)?|\w\w/.*)", re.IGNORECASE
)
_COUNTRY_HOST = re.compile(r"[\w.-]{2,}\.[a-z]{2}", re.IGNORECASE)


def read_url(text: str, expected: Expected, language: Language) -> Reading:
    mentions = []
    for word in _WORD.finditer(text):
        link = _trimmed(word[0])
        if "://" in link:
            values = _valid(link)
        elif _SURELY_A_HOST.fullmatch(link) or (word[0] == text and _COUNTRY_HOST.fullmatch(link)):
            values = _valid(f"https://{link}")
        else:
            continue
        mentions.append(Mention(word.start(), word.start() + len(link), values))
    return settle(text, mentions, language, missing=Unclear("answer.url.invalid"))


def _trimmed(link: str) -> str:
    """Without the punctuation of the sentence around it."""
    link = link.rstrip(".,;:!?'。")
    if link.endswith(")") and link.count(")") > link.count("("):
        link = link[:-1].rstrip(".,;:!?")
    return link


def _valid(link: str) -> tuple[str, ...]:
    try:
        parts = urlsplit(link)
        host = (parts.hostname or "").encode("idna").decode()
        usable = parts.scheme in ("http", "https") and parts.port != 0 and parts.username is None
    except ValueError:
        return ()
    if not (usable and link.isprintable() and "\\" not in link and _HOST.fullmatch(host)):
        return ()
    return (f"{parts.scheme}://{parts.netloc.lower()}{link[len(parts.scheme) + 3 + len(parts.netloc) :]}",)
