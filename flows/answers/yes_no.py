"""Yes or no.

A clause counts only when every word of it is known, so "that is not right" is a no and "turn right" is
nothing. The rest of the message can only cast doubt, except that asking for a change is a no.
"""

from enum import Enum, auto

from flows.answers.folding import fold, words_in
from flows.answers.language import Language
from flows.answers.sentence import UNSURE, clauses_of, sentences_of
from flows.answers.types import Expected, Reading, Unclear, Understood


class Says(Enum):
    YES = auto()
    # "Okay" and "great" also just fill a pause, so they need the rest of the message to agree.
    OKAY = auto()
    NO = auto()
    SOMETHING_ELSE = auto()


def read_yes_no(text: str, expected: Expected, language: Language) -> Reading:
    text = language.without("<idiom>", fold(text))
    statements, asks = _statements(text, language)
    meanings = {clause: _meaning(clause, language) for clause in statements}
    said = {says for meaning in meanings.values() for says in meaning}
    change = language.has("<change>", text) and not language.has("<unchanged>", text)
    surplus = asks or Says.SOMETHING_ELSE in said
    rest = ", ".join(clause for clause, meaning in meanings.items() if Says.SOMETHING_ELSE in meaning)
    if language.has("<hedge>", text) or (surplus and not language.reads_sentences):
        return UNSURE
    if said & {Says.YES, Says.OKAY}:
        reserved = language.has("<negation>|<no>|<disapproval>|<reservation>", rest)
        if change or reserved or Says.NO in said or language.has("<but>|<second_thoughts>", text):
            return UNSURE
        if Says.YES not in said and Says.SOMETHING_ELSE in said:
            return UNSURE
        return Understood(True, surplus)
    if Says.NO in said or change:
        if language.has("<yes_opening>", rest) or language.has("^<no>,? <or>", text):
            return UNSURE
        return Understood(False, surplus)
    return Unclear("answer.yesNo.missing")


def _statements(text: str, language: Language) -> tuple[list[str], bool]:
    """The clauses that state something, and whether the message also asks something."""
    statements: list[str] = []
    asks = False
    for sentence in sentences_of(text):
        clauses = [clause for clause in clauses_of(sentence, language) if clause]
        for index, clause in enumerate(clauses):
            if question := language.pattern("<question>").search(clause):
                clauses[index:] = [clause[: question.start()].strip()]
                asks = True
                break
        else:
            # "Correct?" asks; "correct, any parking?" states and then asks.
            if "?" in sentence and clauses:
                opening = language.pattern("(?:<yes_opening>|<no_opening>)(?= )").match(clauses.pop())
                clauses += [opening[0]] if opening else []
                asks = True
        statements += filter(None, clauses)
    return statements, asks


def _meaning(clause: str, language: Language) -> list[Says]:
    for opening, says in (("<yes_opening>", Says.YES), ("<no_opening>", Says.NO)):
        if found := language.pattern(f"(?:<interjection> )*{opening}").match(clause):
            return [says, *_plain_meaning(clause[found.end() :].strip(), language)]
    if (meaning := _plain_meaning(clause, language)) != [Says.SOMETHING_ELSE]:
        return meaning
    parts = language.pattern("<and>").split(clause)
    return [says for part in parts for says in _plain_meaning(part, language)]


def _plain_meaning(clause: str, language: Language) -> list[Says]:
    clause = clause.strip()
    if language.pattern("<echo>").fullmatch(clause):
        return [Says.YES]
    known = language.pattern(
        "(?P<bad><disapproval>)|(?P<good><approval>)|(?P<not><not>)|(?P<no><no>)|(?P<yes><yes>)"
        "|(?P<okay><okay>)|(?P<stress><emphasis>)|<interjection>|<filler>"
    )
    if words_in(known.sub(" ", clause)):
        return [Says.SOMETHING_ELSE]
    kinds = [word.lastgroup for word in known.finditer(clause)]
    if "not" in kinds:
        doubled = kinds.count("not") > 1 or "bad" in kinds
        torn = language.has("<not> <no>$|^<yes> <not>$", clause)
        return [Says.YES, Says.NO] if doubled or torn else [Says.NO]
    said = [Says.NO] if {"no", "bad"} & set(kinds) else []
    if {"yes", "good"} & set(kinds) or ("stress" in kinds and not said):
        said.append(Says.YES)
    elif "okay" in kinds:
        said.append(Says.YES if language.has("<subject>", clause) else Says.OKAY)
    return said
