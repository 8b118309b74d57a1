"""Phone numbers, stored in E.164."""

import re

from flows.answers.language import Language
from flows.answers.numerals import in_digits
from flows.answers.sentence import Mention, settle
from flows.answers.types import Expected, Reading, Unclear

_DIGITS = re.compile(r"\(?(?:\+ ?)?\(?\d(?:[ ().\-/]{0,3}\d){4,}")


def read_phone(text: str, expected: Expected, language: Language) -> Reading:
    text = re.sub(r"\bplus (?=\d)", "+", in_digits(text, language))
    region = _region(language)
    mentions = [Mention(*found.span(), _valid(found[0], region)) for found in _DIGITS.finditer(text)]
    return settle(text, mentions, language, missing=Unclear("answer.phone.invalid"))


def _region(language: Language) -> str | None:
    from babel.core import get_global, parse_locale

    locale = language.locale
    return locale.territory or parse_locale(get_global("likely_subtags").get(locale.language, "und"))[1]


def _valid(digits: str, region: str | None) -> tuple[str, ...]:
    import phonenumbers

    # Most of the world dials abroad with 00, and writes it even to a bot where that is not the prefix.
    for spelling in (digits, re.sub("^00", "+", digits)):
        try:
            number = phonenumbers.parse(spelling, region)
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_valid_number(number):
            return (phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164),)
    return ()
