"""What a locale brings to reading: its words from `languages/`, and its conventions from CLDR.

A language's file maps each kind of word to regular expressions, one a line; `en.toml` explains the kinds.
English is understood beside every language.
"""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING

from flows.answers.folding import fold, whole

if TYPE_CHECKING:
    from babel import Locale

NEVER = "(?!)"


class Language:
    def __init__(self, locale: "Locale") -> None:
        self.locale = locale
        self.own = _words(locale.language)
        self.english = _words("en")
        # Without a language's negations, a sentence in it cannot be trusted: only bare answers are taken.
        self.reads_sentences = "negation" in self.own
        self._patterns: dict[str, re.Pattern[str]] = {}

    def source(self, kind: str) -> str:
        """A regular expression for the words of this kind."""
        lines = [*self.own.get(kind, ()), *self.english.get(kind, ())]
        return f"(?:{self._filled('|'.join(dict.fromkeys(lines))) or NEVER})"

    def _filled(self, template: str) -> str:
        return re.sub(r"(?<!\?P)<([a-z_]+)>", lambda kind: self.source(kind[1]), template)

    def pattern(self, template: str) -> re.Pattern[str]:
        """The template, matching whole words, with each `<kind>` standing for the words of that kind."""
        if template not in self._patterns:
            self._patterns[template] = whole(self._filled(template))
        return self._patterns[template]

    def has(self, template: str, text: str) -> bool:
        return self.pattern(template).search(text) is not None

    def without(self, template: str, text: str) -> str:
        return " ".join(self.pattern(template).sub(" ", text).split())

    def place_of(self, kind: str, word: re.Match[str]) -> int:
        """Which line of the kind, from 0, found the word."""
        lines = enumerate(self.own[kind])
        return next(place for place, line in lines if self.pattern(line).match(word.string, word.start()))


@lru_cache(maxsize=64)
def language_of(tag: str) -> Language:
    from babel import Locale, UnknownLocaleError

    tag = tag.replace("_", "-")
    for candidate in (tag, tag.partition("-")[0]):
        try:
            return Language(Locale.parse(candidate, sep="-"))
        except (ValueError, UnknownLocaleError):
            continue
    return Language(Locale("en", "US"))


def _words(code: str) -> dict[str, list[str]]:
    folder = files(__package__) / "languages"
    if (file := folder / f"{code}.toml").is_file():
        kinds = tomllib.loads(file.read_text("utf-8"))
    else:
        kinds = tomllib.loads((folder / "others.toml").read_text("utf-8")).get(code, {})
    return {kind: [fold(line) for line in lines.splitlines() if line] for kind, lines in kinds.items()}
