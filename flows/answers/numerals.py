"""Turns numbers that are written out into digits: "twenty-five" into 25, "twenty first" into 21st."""

import re

from flows.answers.folding import fold, words_in
from flows.answers.language import Language
from flows.answers.languages.english_numbers import CARDINALS, ORDINALS, SCALES

_VALUES = CARDINALS | ORDINALS
_WORD = f"(?:{'|'.join([*_VALUES, *SCALES])})"
_RUN = re.compile(rf"\b(?:a (?=(?:{'|'.join(SCALES)})\b))?{_WORD}(?:(?:[ -]| and ){_WORD})*\b")
_AROUND_A_NUMBER = (
    "<people>|<stars>|<days>|<weeks>|<from_now>|<in>|<hour_mark>|<oclock>|<half_to>|<and_half>|<pm>"
    "|(?:<in_the> )?(?:<morning>|<afternoon>|<evening>|<night>)|<wish>|<filler>|<lead_in>"
)


def in_digits(text: str, language: Language) -> str:
    """The folded text, its numbers in digits."""
    text = _with_own_number(fold(text.replace("@", " at ").replace("🔟", "10")), language)
    return _RUN.sub(_digits, language.without("<not_a_number>", text))


def _with_own_number(text: str, language: Language) -> str:
    """Another language's small number, unless an unknown word may be the rest of a larger one."""
    if found := language.pattern("<counting>").search(text):
        before, after = text[: found.start()], text[found.end() :]
        value = language.place_of("counting", found)
        # The word for 1 is often the article too.
        rest = f"{before} {after}"
        if not words_in(rest if value == 1 else language.without(_AROUND_A_NUMBER, rest)):
            return f"{before}{value}{after}"
    return text


def _digits(run: re.Match[str]) -> str:
    words = re.split("[ -]", run[0])
    if words[0] in SCALES and run.string[: run.start()].rstrip()[-1:].isdigit():
        return run[0]
    parts = []
    while words:
        if words[0] == "and":
            parts.append(words.pop(0))
        else:
            parts.append(_take_number(words))
    return " ".join(parts)


def _take_number(words: list[str]) -> str:
    """Takes the words of one number off the front: "six forty five" holds two."""
    total = group = 0
    # The next word joins this number only if it is smaller than `room`.
    room, last_scale = 100, float("inf")
    while words:
        word = words[0]
        if word in SCALES:
            scale = SCALES[word]
            if scale >= last_scale or (scale < 1000 and group >= 100):
                break
            group = (group or 1) * scale
            if scale >= 1000:
                total, group, last_scale = total + group, 0, scale
            room = 100 if scale >= 100 else 0
        elif word in _VALUES:
            value = _VALUES[word]
            if value >= room or (value == 0 and total + group):
                break
            group += value
            room = 10 if value >= 20 else 0
        elif word == "and" and room != 100:
            break
        if words.pop(0) in ORDINALS:
            return f"{total + group}th"
    return str(total + group)
