"""Text as search terms, in any language and without being told which.

A word gives its stem and its short runs of letters. The runs match the inflections and compounds that the
stemmer does not know. Writing without spaces gives overlapping runs of characters in place of words.
"""

import unicodedata
from array import array
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import regex
from Stemmer import Stemmer

from bots.knowledge import languages

LONGEST_WORD = 40

_CLUSTERED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_RUN = regex.compile(
    rf"(?V1)(?P<han>\p{{Han}}+)|(?P<clustered>[[{_CLUSTERED}]&&[\p{{L}}\p{{M}}]]+)"
    r"|\p{Hiragana}[\p{Hiragana}ー]*|\p{Katakana}[\p{Katakana}ー]*|\p{Hangul}+"
    rf"|[[\p{{L}}\p{{M}}\p{{N}}]--[{_CLUSTERED}\p{{Han}}\p{{Hiragana}}\p{{Katakana}}\p{{Hangul}}]]+"
)
_INVISIBLE = regex.compile(r"(?V1)[[\p{Cf}\p{Variation_Selector}ـ]--[\u200b]]")
_OTHER_DIGIT = regex.compile(r"(?V1)[\p{Nd}--[0-9]]")
# Accents, Hebrew and Arabic vowel points and the nukta are often left out. Indic and Thai vowels are not.
_OPTIONAL_MARK = regex.compile(r"(?V1)[[\u0300-\u036f\u0591-\u06ed\u093c]&&\p{Mn}]")
_LOOKALIKES = str.maketrans("ıđøłةىیک", "idolهييك")
_ACRONYM = regex.compile(r"\b[A-Z]{2,3}\b")
_KANA_PARTICLE = regex.compile(r"\p{Hiragana}")

# By the first word of a letter's Unicode name.
_STEMMERS = {
    "LATIN": "english",
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "ARABIC": "arabic",
    "DEVANAGARI": "hindi",
    "TAMIL": "tamil",
    "ARMENIAN": "armenian",
}
_RUN_LENGTHS = {"ARABIC": 3, "HEBREW": 3, "HANGUL": 2, "HIRAGANA": 2, "KATAKANA": 2}


class Word(NamedTuple):
    text: str
    stem: int
    parts: tuple[int, ...]


class Query(NamedTuple):
    words: list[Word]
    language: str | None


def packed_terms(texts: list[str]) -> list[bytes]:
    """For each text, its terms with their repeats, as 32-bit numbers."""
    return [
        array(
            "I", [term for word in _words(_normalised(text)) for term in (word.stem, *word.parts)]
        ).tobytes()
        for text in texts
    ]


def parse_query(text: str) -> Query:
    """The words that say what is asked for, and the language that the other words point to."""
    words = list(dict.fromkeys(_words(_UNSPACED_FUNCTION_WORD.sub(" ", _normalised(text)))))
    spellings = {word.text for word in words}
    language = max(_FUNCTION_WORDS, key=lambda name: len(_FUNCTION_WORDS[name] & spellings))
    skipped = _FUNCTION_WORDS[language] & spellings
    if language != "english" and len(skipped) == 1 and min(skipped).isascii():
        # One word is too little to go by: "war" and "son" are English too.
        skipped = frozenset()
    if len(words) == 1 or not text.isupper():
        skipped -= {acronym.casefold() for acronym in _ACRONYM.findall(text)}
    named = [word for word in words if word.text not in skipped and not _KANA_PARTICLE.fullmatch(word.text)]
    return Query(named, language if skipped else None)


def _normalised(text: str) -> str:
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).casefold()
    return _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0], 0)), text)


def _plain(word: str) -> str:
    bare = _OPTIONAL_MARK.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(_LOOKALIKES)


def _words(text: str) -> Iterator[Word]:
    for run in _RUN.finditer(text):
        if run.lastgroup == "han":
            yield from _overlapping(list(run[0]), 2)
        elif run.lastgroup == "clustered":
            yield from _overlapping(regex.findall(r"\X", run[0]), 3)
        else:
            yield _word(run[0][:LONGEST_WORD])


def _overlapping(characters: list[str], size: int) -> Iterator[Word]:
    """Each run of `size`. Its part is its beginning, which is also how a shorter word is found."""
    if len(characters) < size:
        yield Word("".join(characters), _hash("".join(characters)), ())
    last = len(characters) - size
    for start in range(last + 1):
        run = characters[start : start + size]
        parts = (run[:-1], run[1:]) if start == last else (run[:-1],)
        yield Word("".join(run), _hash("".join(run)), tuple(_hash("".join(part)) for part in parts))


@lru_cache(maxsize=20_000)
def _word(word: str) -> Word:
    plain = _plain(word)
    script = unicodedata.name(word[0], "").partition(" ")[0]
    stem = plain
    if script in _STEMMERS:
        # A stemmer must not be shared between threads, and costs little to make.
        stemmer = Stemmer(_STEMMERS[script], 0)
        stem = _plain(stemmer.stemWord(plain if script == "LATIN" else word.replace("ё", "е")))
    size = _RUN_LENGTHS.get(script, 4)
    marked = f" {plain}" if size == 4 else plain
    parts = [] if plain.isdigit() else [f"#{marked[at : at + size]}" for at in range(len(marked) - size + 1)]
    if script == "HANGUL":
        parts.insert(0, f"# {plain[0]}")
    if script == "LATIN" and plain != word:
        # Where accents tell words apart, as in Vietnamese, the very spelling ranks first.
        parts.append(f"={word}")
    return Word(word, _hash(stem), tuple(map(_hash, parts)))


def _hash(term: str) -> int:
    """Terms are numbers, so no database's tokenizer or locale has a say. 0 and 1 are kept for totals."""
    return max(crc32(term.encode()), 2)


_FUNCTION_WORDS = {
    language: frozenset(_normalised(words).split()) for language, words in languages.SPACED.items()
}
_UNSPACED_FUNCTION_WORD = regex.compile(r"\L<words>", words=_normalised(languages.UNSPACED).split())
