"""Picking one option, or several."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from flows.answers.bounds import as_count
from flows.answers.folding import EDGE, fold, plain, words_in
from flows.answers.language import Language
from flows.answers.numerals import in_digits
from flows.answers.sentence import UNSURE, Mention, apart, clauses_of, frame_of, says_more, settle, weigh
from flows.answers.types import Expected, Option, Reading, Unclear, Understood
from flows.engine.values import as_text

_EDGE = re.compile(EDGE)
_POSITION = r"(?:<option> ?|#)(\d{1,3})|(\d{1,3})(?:st|nd|rd|th)(?: (?:1|<option>))?|(?P<last><final>)(?: 1)?"
_NUMBERED = r"[^\W\d]*\d\w*|<positions>|<numeral>"
_TAKES_A_SIDE = "<picking>|<negation>|<refusal> ?(?:<lead_in> )?@"
_BETWEEN_ITEMS = "<around_list>|<negation>|<refusal>|<but>|<with>"


def exact_option(text: str, options: Sequence[Option]) -> Option | None:
    """The option whose label or value is the whole message, ignoring case and spacing."""
    index = _exact(text, options)
    return None if index is None else options[index]


def read_choice(text: str, expected: Expected, language: Language) -> Reading:
    options = expected.options
    text, mentions = _mentions(text, options, language)
    frame = frame_of(text, mentions)
    # "X-large" is not "large".
    if _is_remark(frame, language) or re.search("[a-z]-@", frame):
        return UNSURE
    reading = settle(
        text, mentions, language, missing=Unclear("answer.choice.missing"), show=lambda at: options[at].label
    )
    if isinstance(reading, Understood):
        return Understood(options[reading.value].value, reading.surplus)
    return reading


def _is_remark(frame: str, language: Language) -> bool:
    """Whether an option is talked about, as in "@ takes an hour", and neither picked nor ruled out."""
    return language.has("<aside>", frame) or any(
        "@" in clause and says_more(clause, language) and not language.has(_TAKES_A_SIDE, clause)
        for clause in clauses_of(language.without("<idiom>", frame), language)
    )


def read_listed(text: str, expected: Expected) -> Reading | None:
    """Reads labels joined by commas, as the widget sends them. None for any other message."""
    if (index := _exact(text, expected.options)) is not None:
        return _picked({index}, expected)
    pieces = [_key(piece) for piece in text.split(",")]
    labels: dict[str, list[tuple[list[str], int]]] = {}
    for index, option in enumerate(expected.options):
        label = [_key(piece) for piece in option.label.split(",")]
        labels.setdefault(label[0], []).append((label, index))
    # A label may hold commas, so this finds which options spell the pieces from each place to the end.
    spelled: dict[int, frozenset[int]] = {len(pieces): frozenset()}
    for start in reversed(range(len(pieces))):
        for label, index in sorted(labels.get(pieces[start], ()), key=lambda entry: -len(entry[0])):
            end = start + len(label)
            if end in spelled and pieces[start:end] == label:
                spelled[start] = spelled[end] | {index}
                break
    return _picked(set(spelled[0]), expected) if 0 in spelled else None


def read_choices(text: str, expected: Expected, language: Language) -> Reading:
    everything = set(range(len(expected.options)))
    text, mentions = _mentions(text, expected.options, language)
    frame = frame_of(text, mentions)
    if not mentions and _is_just("<none>|^<no>(?:,? <thanks>)?[.!]*$", frame, language):
        return _picked(set(), expected)
    if any(len(mention.values) != 1 for mention in mentions):
        return UNSURE
    if _is_just("<all>,? <except>(?= (?:<lead_in> )?@)" if mentions else "<all>", frame, language):
        return _picked(everything - {mention.values[0] for mention in mentions}, expected)
    if not mentions:
        both = len(everything) == 2 and _is_just("<both>", frame, language)
        return _picked(everything, expected) if both else Unclear("answer.multiChoice.missing")
    stance = weigh(text, mentions, language)
    if not (stance and stance.wanted) or language.has("<aside>|<all>(?<!thats all)|@ <range> @", frame):
        return UNSURE
    # In "no ham, olives and basil" the refusal may cover the whole list.
    if (
        stance.refused
        and stance.refused[0].start < stance.wanted[-1].start
        and not language.has("<but>", frame)
    ):
        return UNSURE
    wanted = {mention.values[0] for mention in stance.wanted}
    if wanted & {mention.values[0] for mention in stance.refused}:
        return UNSURE
    # Dropping the pineapple from "ham egg pineapple" would store an order that nobody gave.
    if says_more(language.without(_BETWEEN_ITEMS, language.without("<idiom>", frame)), language):
        return Unclear("answer.multiChoice.missing")
    return _picked(wanted, expected, says_more(frame, language))


def _is_just(template: str, frame: str, language: Language) -> bool:
    return language.has(template, frame) and not says_more(language.without(template, frame), language)


def _picked(indexes: set[int], expected: Expected, surplus: bool = False) -> Reading:
    if (least := as_count(expected.minimum)) is not None and len(indexes) < least:
        return Unclear("answer.multiChoice.few", {"minimum": str(least)})
    if (most := as_count(expected.maximum)) is not None and len(indexes) > most:
        return Unclear("answer.multiChoice.many", {"maximum": str(most)})
    return Understood([expected.options[index].value for index in sorted(indexes)], surplus)


def _key(text: str) -> str:
    return " ".join(plain(text).casefold().split())


def _exact(text: str, options: Sequence[Option]) -> int | None:
    labels = [option.label for option in options]
    if text in labels:
        return labels.index(text)
    if not (said := _key(text)):
        return None
    for names in (labels, (as_text(option.value) for option in options)):
        for index, name in enumerate(names):
            if _key(name) == said:
                return index
    return None


@lru_cache(maxsize=4096)
def _name(label: str) -> str:
    """A label as people type it: without its emoji or closing mark."""
    return re.sub(
        r"^[\s\u2190-\u2bff\U0001f000-\U0001faff]+|(?<=\w)[ .!?\u2190-\u2bff\U0001f000-\U0001faff]+$",
        "",
        fold(label),
    )


def _mentions(text: str, options: Sequence[Option], language: Language) -> tuple[str, list[Mention]]:
    """Options by name; failing that by position; failing that by some words of a label."""
    folded = fold(text)
    if mentions := apart(_by_name(folded, options, language)):
        return folded, mentions
    counted = in_digits(text, language)
    counted = language.pattern("<positions>").sub(
        lambda word: f" {language.place_of('positions', word) + 1}th ", counted
    )
    # "One, please" says how many, not which.
    if not re.match(r"one\b", folded) and (mentions := _by_position(counted, options, language)):
        return counted, mentions
    return folded, _by_part(folded, options, language)


def _spellings(text: str, options: Sequence[Option], language: Language) -> dict[str, list[int]]:
    """The options' names that the text holds, also as "eggs" for Egg and "pick up" for Pickup."""
    named: dict[str, list[int]] = {}
    for index, option in enumerate(options):
        for name in {_name(option.label), _name(option.value) if isinstance(option.value, str) else ""}:
            named.setdefault(name, []).append(index)
    for pair, first, second in re.findall(r"\b(?=(([a-z]{2,})[ -]([a-z]{2,})))", text):
        for joint in ("", " ", "-"):
            if indexes := named.get(first + joint + second):
                named.setdefault(pair, indexes)
    for plural in re.findall(r"\b[a-z]{3,}s\b", text):
        if (indexes := named.get(plural[:-1])) and says_more(plural, language):
            named.setdefault(plural, indexes)
    return {name: indexes for name, indexes in named.items() if name and name in text}


def _by_name(text: str, options: Sequence[Option], language: Language) -> Iterator[Mention]:
    for name, indexes in _spellings(text, options, language).items():
        # An option called "A", "It" or "No" turns up in sentences that do not mean it.
        common = (len(name) == 1 and name.isascii()) or not says_more(name, language)
        common = common or language.pattern("<no>|<okay>").fullmatch(name) is not None
        for found in re.finditer(re.escape(name), text):
            start, end = found.span()
            before, after = text[:start], text[end:]
            if not (_EDGE.match(text, start) and _EDGE.match(text, end)):
                continue
            if re.search(r"\d[.,:]$", before[-2:]) and name[0].isdigit():
                continue
            if re.match(r"[.,:]\d|#|\+(?![a-z])", after):
                continue
            if common and (
                says_more(before, language) or not language.has("^(?: ?<thanks>)?(?:[,.!]|$)", after)
            ):
                continue
            yield Mention(start, end, tuple(indexes))


def _by_position(text: str, options: Sequence[Option], language: Language) -> list[Mention]:
    # Beside "March 2" or "2 nights", neither "2" nor "the 2nd" need mean the second option.
    numbered = any(language.has(_NUMBERED, in_digits(option.label, language)) for option in options[:50])
    mentions = []
    for found in language.pattern(_POSITION + r"|(\d{1,3})").finditer(text):
        if numbered and not found["last"] and not language.has("<option>|(?<= )1$", found[0]):
            return []
        position = len(options) if found["last"] else int(found[1] or found[2] or found[4])
        mentions.append(Mention(*found.span(), (position - 1,) if 1 <= position <= len(options) else ()))
        if found[4] and re.search(r"[^\d ,.&+)]", language.without("<and>|<thanks>", text)):
            return []
    return [] if says_more(frame_of(text, mentions), language) else mentions


def _by_part(text: str, options: Sequence[Option], language: Language) -> list[Mention]:
    words = set(words_in(language.without("<wish>|<filler>|<lead_in>|<option>|one", text)))
    if "?" in text or not any(len(word) > 2 or word.isdigit() for word in words):
        return []
    fitting = tuple(at for at, option in enumerate(options) if words <= set(words_in(_name(option.label))))
    # "Smoking" is a word of "Non-smoking", and its opposite.
    if not fitting or any(
        language.has("<negation>|<refusal>|free", _name(options[at].label)) for at in fitting
    ):
        return []
    return [Mention(0, len(text), fitting)]
