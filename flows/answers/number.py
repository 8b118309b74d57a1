"""Numbers and ratings."""

import re
from collections.abc import Callable
from fractions import Fraction

from flows.answers.bounds import as_count, as_number
from flows.answers.language import Language
from flows.answers.languages.english_numbers import SCALES
from flows.answers.numerals import in_digits
from flows.answers.sentence import UNSURE, Mention, frame_of, says_more, settle
from flows.answers.types import Expected, Reading, Unclear

MOST_DIGITS = 40

_SCALES = SCALES | {"k": 1000, "grand": 1000, "lakh": 10**5, "crore": 10**7}
_NUMBER = (
    r"(?<![\^.])(?P<minus>(?<![\w%-])-[$€£¥₹]?|<minus> )?"
    r"(?P<digits>\d{1,3}(?: \d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,'٫٬]\d+)*|(?<![\w.])\.\d+)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})s?(?![a-z]))?(?P<half> <and_half>)?(?:<unit>)?"
)
# What changes a number's value, or shows that it is a piece of something else.
_ALTERED = (
    r"<aside>|<fraction>|<arithmetic>|<numeral>|<point> @|@ @|@ ?[\^*/:+]|[\^*/=<>≤≥] ?@|\w+ ?\+ ?@"
    r"|^- @|[a-z]-@|\d\w*(?<!\^\d)"
)
# Accountants write a negative number like this, and others do not.
_PERHAPS_NEGATIVE = re.compile(r"\([$€£]?@\)|@-$")
_AFTER_A_RATING = "^(?:<stars>|<sequel>|<turn>|<okay>|-)"
_ABOUT_THE_NUMBER = r"\d\w*|<hedge>|<retraction>|^<not>(?: really)?[,.!]*$"


def read_number(text: str, expected: Expected, language: Language) -> Reading:
    least, most = as_number(expected.minimum), as_number(expected.maximum)

    def objection(value: float) -> Unclear | None:
        if least is not None and value < least:
            return Unclear("answer.number.low", {"minimum": _shown(least, language)})
        if most is not None and value > most:
            return Unclear("answer.number.high", {"maximum": _shown(most, language)})
        return None

    return _read(in_digits(text, language), language, Unclear("answer.number.missing"), objection)


def read_rating(text: str, expected: Expected, language: Language) -> Reading:
    least, most = as_count(expected.minimum), as_count(expected.maximum)
    scale = range(1 if least is None else least, (5 if most is None else most) + 1)
    invalid = Unclear("answer.rating.invalid", {"minimum": str(scale.start), "maximum": str(scale.stop - 1)})
    text = in_digits(text, language)
    if re.fullmatch("[★⭐🌟][★⭐🌟 ]*[☆ ]*", text):
        text = str(len(re.findall("[★⭐🌟]", text)))
    text = _without_comments(re.sub(r"(?<=\d)\*(?! ?\d)", "", text), language)
    # "It took 3 days" rates nothing.
    text = language.without(r"\d+ (?:<minutes>|<hours>|<days>|<weeks>)", text)
    if out_of := language.pattern(r"(?:/|<out_of>) ?(\d+)").search(text):
        if int(out_of[1]) != scale.stop - 1:
            return invalid
        text = text[: out_of.start()] + text[out_of.end() :]
    # Nor does "2 items were missing".
    for counted in re.findall(r"\d ([^\d,;.!?]+)", text):
        if says_more(counted, language) and not language.has(_AFTER_A_RATING, counted):
            return invalid
    return _read(
        text, language, invalid, lambda value: None if type(value) is int and value in scale else invalid
    )


def _without_comments(text: str, language: Language) -> str:
    """In "1, never again" the negation is about what is rated, not about the number."""
    return " ".join(
        part
        for part in re.split(r"(?<=[,;.!]) | (?=- )", text)
        if not language.has("<negation>", part) or language.has(_ABOUT_THE_NUMBER, part)
    )


def _read(
    text: str, language: Language, missing: Unclear, objection: Callable[[float], Unclear | None]
) -> Reading:
    text = language.pattern(r"(\d+) <point>((?: \d+)+)").sub(_with_decimals(language), text)
    mentions = [
        Mention(*found.span(), _values(found, language)) for found in language.pattern(_NUMBER).finditer(text)
    ]
    frame = frame_of(text, mentions)
    if mentions and (language.has(_ALTERED, frame) or _PERHAPS_NEGATIVE.search(frame)):
        return UNSURE
    return settle(
        text,
        mentions,
        language,
        missing=missing,
        show=lambda value: _shown(value, language),
        objection=objection,
    )


def _with_decimals(language: Language) -> Callable[[re.Match[str]], str]:
    return lambda found: found[1] + _marks(language)[0] + found[2].replace(" ", "")


def _marks(language: Language) -> tuple[str, str]:
    """The locale's decimal mark and its thousands separator."""
    symbols = language.locale.number_symbols["latn"]
    return symbols["decimal"], symbols["group"]


def _values(found: re.Match[str], language: Language) -> tuple[int | float, ...]:
    decimal, group = _marks(language)
    digits = found["digits"].replace("٫", decimal).replace("٬", "'")
    # "2 500 ml bottles" is not 2,500 where thousands are not written with a space.
    if len(digits) > MOST_DIGITS or (" " in digits and not group.isspace() and found[0] != found.string):
        return ()
    separator = f"[' {re.escape(group)}]"
    integer = rf"\d*|[1-9]\d{{0,2}}(?:{separator}\d{{2,3}})*{separator}\d{{3}}"
    if parts := re.fullmatch(rf"({integer})(?:{re.escape(decimal)}(\d+))?", digits):
        digits = f"{re.sub(separator, '', parts[1])}.{parts[2] or 0}"
    elif not re.fullmatch(r"\d*\.(?!\d{3}$)\d+|0\.\d+", digits):
        # People write 2.5 everywhere; any other mark out of its place leaves the value open.
        return ()
    if found["half"] and found["scale"]:
        return ()
    value = (Fraction(digits) + Fraction(bool(found["half"]), 2)) * _SCALES.get(found["scale"], 1)
    if found["minus"]:
        value = -value
    return (int(value) if value.denominator == 1 else float(value),)


def _shown(value: float, language: Language) -> str:
    return str(value).replace(".", _marks(language)[0])
