"""Which of the things that a sentence mentions is its answer.

A reader finds the mentions. Here each becomes an `@`, and the words around them decide: "not @" rules one
out; "@ or @", "maybe @" and "are you open @?" leave the question open.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from flows.answers.folding import fold, words_in
from flows.answers.language import Language
from flows.answers.types import Reading, Unclear, Understood
from flows.engine.values import Json

UNSURE = Unclear("answer.unsure")

_BREAK = "[,;.!?()]| - "
_THEN_MENTION = "(?:[ -]?<lead_in>){0,3}[ -]?@"
_REFUSED = f"(?:<refusal>|<inexact>){_THEN_MENTION}$"
_OPEN = (
    r"<hedge>|@,? ?<or>|<or> ?@|@ ?<or_more>"
    r"|\d+(?:st|nd|rd|th|\.)? ?(?:<or>|<range>|<and>|[-/~]) ?@"
    r"|@ ?(?:[-/~] ?|<range> )\d+(?:st|nd|rd|th)?(?! [a-z])|@ <and> \d+(?! ?\w)"
    # "The @ before @" and "@ with extra @" do not rule the second one out.
    rf"|@(?: \w+)? <inexact>{_THEN_MENTION}"
)


class Mention(NamedTuple):
    start: int
    end: int
    # Everything that it could mean: none for 30 February, two for "at 7".
    values: tuple[Json, ...]


class Stance(NamedTuple):
    wanted: list[Mention]
    refused: list[Mention]
    # The folded sentence, with an @ for each mention.
    frame: str


def apart(mentions: Iterable[Mention]) -> list[Mention]:
    """The mentions in order. Of those that overlap, the longest stays."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: mention.start - mention.end):
        if all(mention.end <= other.start or other.end <= mention.start for other in kept):
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)


def frame_of(text: str, mentions: Sequence[Mention]) -> str:
    starts = [0, *(mention.end for mention in mentions)]
    ends = [*(mention.start for mention in mentions), len(text)]
    return fold("@".join(text[start:end].replace("@", " ") for start, end in zip(starts, ends, strict=True)))


def clauses_of(text: str, language: Language) -> list[str]:
    return [clause.strip() for clause in re.split(_BREAK, language.pattern("<turn>").sub(",", text))]


def sentences_of(text: str) -> list[str]:
    return re.findall(r"[^.!?;]+[.!?;]*", text)


def says_more(text: str, language: Language) -> bool:
    """Whether any word is left besides those that people wrap an answer in."""
    return bool(words_in(text) and words_in(language.without("<wish>|<filler>|<lead_in>|<and>", text)))


def _asks_back(frame: str, language: Language) -> bool:
    """Whether a mention is asked about, as in "are you open @?". "Can we do @?" and "@?" propose it."""
    for sentence in sentences_of(frame):
        clauses = list(filter(None, clauses_of(sentence, language)))
        for place, clause in enumerate(clauses, 1):
            if "@" not in clause:
                continue
            marked = "?" in sentence and place == len(clauses) and says_more(clause, language)
            asks = marked or language.has("<asking>", clause)
            if language.has("<inquiry>", clause) or (asks and not language.has("<proposal>", clause)):
                return True
    return False


def weigh(text: str, mentions: Sequence[Mention], language: Language) -> Stance | None:
    """Sorts the mentions into wanted and refused. None if the sentence commits to nothing."""
    frame = frame_of(text, mentions)
    cues = language.without("<idiom>", frame)
    if language.has(_OPEN, cues) or (not language.reads_sentences and says_more(frame, language)):
        return None
    if _asks_back(cues, language):
        return None
    stance = Stance([], [], frame)
    waiting = iter(mentions)
    refusing = False
    for clause in filter(None, clauses_of(cues, language)):
        negated = language.has("<negation>", clause)
        if stance.wanted and "@" not in clause and (negated or language.has("<retraction>", clause)):
            return None
        # In "I can't do Monday, Tuesday" the refusal may run on.
        if refusing and clause == "@" and not language.has("<but>", frame):
            return None
        refusing = False
        for mark in re.finditer("@", clause):
            refusing = refusing or negated or language.has(_REFUSED, clause[: mark.end()][-60:])
            (stance.refused if refusing else stance.wanted).append(next(waiting))
    return stance


def settle(
    text: str,
    mentions: Sequence[Mention],
    language: Language,
    *,
    missing: Unclear,
    impossible: Unclear | None = None,
    ambiguous: str = "answer.several",
    show: Callable[[Json], str] = str,
    objection: Callable[[Json], Unclear | None] = lambda value: None,
) -> Reading:
    """The one value that the sentence gives. `objection` says why a value is out of bounds."""
    if not mentions:
        return missing
    if not all(mention.values for mention in mentions):
        return impossible or missing
    stance = weigh(text, mentions, language)
    # "@ no @" corrects the first, or rules out the second.
    if stance is None or not stance.wanted or language.has("@ <no> @", stance.frame):
        return UNSURE
    first, *others = (mention.values for mention in stance.wanted)
    values = [value for value in first if all(value in other for other in others)]
    if not values:
        rival = next(value for other in others for value in other if value != first[0])
        return Unclear(ambiguous, {"first": show(first[0]), "second": show(rival)})
    if any(value in mention.values for mention in stance.refused for value in values):
        return UNSURE
    allowed = [value for value in values if objection(value) is None]
    if not allowed:
        return objection(values[-1]) or missing
    if len(allowed) > 1:
        return Unclear(ambiguous, {"first": show(allowed[0]), "second": show(allowed[1])})
    return Understood(allowed[0], says_more(stance.frame, language))
