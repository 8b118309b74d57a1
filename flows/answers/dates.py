"""Dates."""

import re
from datetime import date, timedelta

from flows.answers.bounds import as_date
from flows.answers.date_forms import DateFinder
from flows.answers.language import Language
from flows.answers.numerals import in_digits
from flows.answers.sentence import UNSURE, Mention, frame_of, settle
from flows.answers.types import Expected, Reading, Unclear, Understood

# What moves a date, or is a piece of it that no form took: "a week from @", "the 1st @ of the month".
_MOVED = r"<shifted_date>|\d+(?:st|nd|rd|th) @|@,? (?:\d\d|\d\d \d\d)$|@ <of> \d+|^\d\d? @"
# A day of the month that stands apart from its weekday, as in "Freitag, den 18.".
_STRAY_DAY = r"@,? <the_day> \d\d?|@ \d\d?(?=\.? (?:(?:a )?<at>|<thanks>)(?![a-z]))|\d\d? ?<day_mark>"


def read_date(text: str, expected: Expected, language: Language) -> Reading:
    from babel.dates import format_date

    def show(day: date) -> str:
        return format_date(day, "full", language.locale)

    def objection(day: date) -> Unclear | None:
        if earliest and day < earliest:
            return Unclear("answer.date.early", {"minimum": show(earliest)})
        if latest and day > latest:
            return Unclear("answer.date.late", {"maximum": show(latest)})
        return None

    today = expected.now.date()
    earliest, latest = as_date(expected.minimum, today), as_date(expected.maximum, today)
    # The German and the Spanish for "tomorrow" also mean "morning".
    text = language.without("<not_a_date>", in_digits(text, language))
    text = re.sub(r"(?<=\d{4}-\d\d-\d\d)t(?=\d)", " ", text)
    looks_back = (latest is not None and latest <= today) or language.has("<past>", text)
    finder = DateFinder(language, today, looks_back=looks_back)
    mentions = _with_weekdays_placed(text, finder.find(text), finder) or finder.find_bare_day(text)
    example = format_date(today + timedelta(7), "long", language.locale)
    reading = settle(
        text,
        mentions,
        language,
        missing=Unclear("answer.date.missing", {"example": example}),
        impossible=Unclear("answer.date.impossible"),
        ambiguous="answer.date.ambiguous",
        show=show,
        objection=objection,
    )
    if isinstance(reading, Unclear):
        return reading
    frame = frame_of(text, mentions)
    numbered = any(re.search(r"\d", text[mention.start : mention.end]) for mention in mentions)
    if language.has(_MOVED, frame) or not _agrees(reading.value, frame, finder, numbered):
        return UNSURE
    if _lacks_year(reading.value, mentions, today):
        return Unclear("answer.date.year")
    return Understood(reading.value.isoformat(), reading.surplus)


def _with_weekdays_placed(text: str, mentions: list[Mention], finder: DateFinder) -> list[Mention]:
    """In "Friday 12 March" the weekday names that date, not the coming Friday."""
    weekdays = finder.calendar.weekdays
    names = [text[mention.start : mention.end] for mention in mentions]
    days = [
        day
        for mention, name in zip(mentions, names, strict=True)
        if name not in weekdays
        for day in mention.values
    ]
    placed = []
    for mention, name in zip(mentions, names, strict=True):
        matching = tuple(day for day in days if day.weekday() == weekdays.get(name))
        placed.append(mention._replace(values=matching or mention.values))
    return placed


def _agrees(day: date, frame: str, finder: DateFinder, numbered: bool) -> bool:
    """Whether the day fits each day, week, month and year that the rest of the sentence names.

    A month's name fits only a day that was given by number: "the last Friday of June" is not last Friday.
    """
    calendar, today = finder.calendar, finder.today
    months = (day.year - today.year) * 12 + day.month - today.month
    for names, value in (
        (calendar.near["week"], (day - finder.monday()).days // 7),
        (calendar.near["month"], months),
        (calendar.near["year"], day.year - today.year),
        (calendar.months, day.month),
    ):
        for found in finder.language.pattern(names.source).finditer(frame):
            is_month = names is calendar.months
            # Short month names are also everyday words, such as "may".
            if is_month and len(found[0]) <= 3 and not frame[: found.start()].endswith(("in ", "of ")):
                continue
            if names[found[0]] != value or (is_month and not numbered):
                return False
    strays = " ".join(found[0] for found in finder.language.pattern(_STRAY_DAY).finditer(frame))
    if any(int(number) != day.day for number in re.findall(r"\d+", strays)):
        return False
    return all(int(year) == day.year for year in re.findall(r"(?:@,?|\bin) ((?:19|20)\d\d)\b", frame))


def _lacks_year(day: date, mentions: list[Mention], today: date) -> bool:
    """Whether only the bounds chose a long-past day: it may well be a birthday."""
    return today - day > timedelta(183) and all(len(mention.values) > 1 for mention in mentions)
