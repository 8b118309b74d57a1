"""A locale's names for months, weekdays and days near today, from CLDR."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from flows.answers.folding import fold
from flows.answers.language import NEVER, Language, language_of

if TYPE_CHECKING:
    from babel import Locale


class Names(dict[str, int]):
    def learn(self, names: Iterable[tuple[int, str | None]]) -> None:
        for value, name in names:
            if name:
                self.setdefault(fold(name).rstrip("."), value)

    @property
    def source(self) -> str:
        """A regular expression for any of the names."""
        return "|".join(map(re.escape, sorted(self, key=len, reverse=True))) or NEVER


class Calendar:
    def __init__(self, language: Language) -> None:
        self.months, self.weekdays, self.days = Names(), Names(), Names()
        # "Next week" is 1, "last year" is -1.
        self.near = {"week": Names(), "month": Names(), "year": Names()}
        for locale in (language.locale, language_of("en-US").locale):
            self._learn(locale)
        for kind, names in (("months", self.months), ("weekdays", self.weekdays), ("days", self.days)):
            for words in (language.own, language.english):
                for line in words.get(f"more_{kind}", ()):
                    value, _, spellings = line.partition(" ")
                    names.learn((int(value), spelling) for spelling in spellings.split("|"))
        fields = re.findall("[yMd]", re.sub("'.*?'", "", language.locale.date_formats["short"].pattern))
        # "mdy", "dmy" or "ymd".
        self.order = "".join(dict.fromkeys(fields)).lower()

    def _learn(self, locale: "Locale") -> None:
        from babel.dates import get_relative_name

        for context in ("format", "stand-alone"):
            self.weekdays.learn(locale.days[context]["wide"].items())
            for width in ("wide", "abbreviated"):
                months = locale.months[context][width].items()
                self.months.learn((number, name) for number, name in months if not name[0].isdigit())
        self.days.learn((offset, get_relative_name("day", offset, locale=locale)) for offset in range(-2, 3))
        for unit, names in self.near.items():
            names.learn((offset, get_relative_name(unit, offset, locale=locale)) for offset in (-1, 0, 1))


calendar_of = lru_cache(maxsize=64)(Calendar)
