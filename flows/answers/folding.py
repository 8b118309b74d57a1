"""One spelling for the many ways to type the same thing, and where its words begin and end."""

import re
import unicodedata

# Letters of the scripts that put spaces between words. `\b` fails on Hindi vowel signs and within Chinese.
LETTER = "[0-9a-z\u00df-\u0dff\u10a0-\u10ff]"
EDGE = f"(?:(?<!{LETTER})|(?!{LETTER}))"

_INVISIBLE = dict.fromkeys(
    map(ord, "\u00ad\u061c\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff")
)
_INVISIBLE |= dict.fromkeys(range(0x2066, 0x206A))
# Normalising would turn 2² into 22.
_POWERS = {ord(sign): f"^{unicodedata.digit(sign)}" for sign in "⁰¹²³⁴⁵⁶⁷⁸⁹"}
_SIGNS = str.maketrans("’‘ʼ´`“”„‐‑–—−،、؟。।ı", "'''''\"\"\"-----,,?..i") | {ord("œ"): "oe"}
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u0655\u20e3\ufe0f\U0001f3fb-\U0001f3ff¿¡]")
_CONTRACTION = re.compile(r"(?<=n)'(?=t\b)|\b(that|it|let|what|there|who|where)'(?=s\b)")


def plain(text: str) -> str:
    """The text with ASCII digits, without full-width forms and invisible marks."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text.translate(_INVISIBLE | _POWERS))
    return re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)


def fold(text: str) -> str:
    """`plain`, and without case, accents, curly quotes or runs of spaces. A new line ends a clause."""
    if not text.isascii():
        letters = unicodedata.normalize("NFD", plain(text.translate(_SIGNS)).casefold())
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", letters))
    text = _CONTRACTION.sub(r"\1", text.lower().replace("`", "'"))
    return "; ".join(" ".join(words) for line in text.splitlines() if (words := line.split()))


def whole(pattern: str) -> re.Pattern[str]:
    """Matches only whole words."""
    return re.compile(f"{EDGE}(?:{pattern}){EDGE}")


def words_in(text: str) -> list[str]:
    return re.findall(rf"(?:{LETTER}|\w)+", text)
