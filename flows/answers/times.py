"""Times of day."""

import re
from datetime import UTC, datetime, time, timedelta

from flows.answers.bounds import as_time
from flows.answers.date_forms import DateFinder
from flows.answers.language import Language
from flows.answers.numerals import in_digits
from flows.answers.sentence import UNSURE, Mention, apart, frame_of, says_more, settle
from flows.answers.types import Expected, Reading, Unclear, Understood
from flows.answers.zones import is_elsewhere

DAY = 24 * 60
# The hours that each part of the day, or meal, covers when people speak of it: from, and up to.
PERIODS = {
    "am": (0, 12),
    "pm": (12, 24),
    "morning": (0, 12),
    "afternoon": (12, 21),
    "evening": (13, 24),
    "night": (17, 29),
    "breakfast": (5, 12),
    "lunch": (11, 16),
    "dinner": (16, 23),
}

_PART = "<morning>|<afternoon>|<evening>|<night>"
_CLOCK = (
    # "Evening at", and the Japanese and Korean "pm", which come first.
    rf"(?:(?P<before>{_PART}|(?![a-z])<pm>),? ?(?:<at> )?)?"
    # "A quarter to", "20 minutes past", "half".
    r"(?:(?:a )?(?P<offset><half>|<quarter>|\d\d?)(?P<counted> <minutes>)?"
    r"[ -](?:(?P<to><to>)|<past_hour>)[ -]|(?P<half_to><half_to>) |(?P<half_past><half_past>) )?"
    # "Noon", "6:30", "18h", "8 oh 5", "7 o'clock".
    r"(?:(?P<noon><noon>)|(?P<midnight><midnight>)|(?<![\d:$€£#/])(?<!\d[.,])(?P<hour>\d\d??)"
    r"(?:(?P<mark> ?: ?|\.| ?<hour_mark> ?|[ -]|)(?P<minute>\d\d|(?<=[時时点시])\d|oh? \d)"
    r"(?::\d\d)?(?: ?[分분])?)?(?![:/]?\d|[.,]\d)(?P<oclock> ?(?:<oclock>|<hour_mark>))?)"
    r"(?P<and_half> ?<and_half>)?"
    # "Pm", "in the evening"; unless it opens another time, as in "table for 2, evening 6:30".
    rf"(?:,? ?(?P<after>(?:<am>|<pm>)(?: <in_the> (?:{_PART}))?"
    rf"|(?:<in_the> )?(?:{_PART}|<noon>|<midnight>)(?! \d\d?(?:[:.]\d|$))))?"
)
_FROM_NOW = (
    r"<in> (?:(?P<count>\d{1,3}|an?) (?:<minutes>|(?P<hours><hours>))|(?P<half><half>) an? <hours>)"
    r"|^<now>(?=[.!]*$)"
)
# What moves a time, or is a piece of it that the clock form did not take.
_MOVED = (
    r"<fraction>|<shifted_time>|@ \d\d?$|@[+-]\d+"
    r"|@ <numeral>|<numeral> (?:<to>|<past_hour>) @|@ \d\d? <minutes>|<minutes> @"
)


def read_time(text: str, expected: Expected, language: Language) -> Reading:
    from babel.dates import format_time

    def show(moment: time) -> str:
        return format_time(moment, "short", locale=language.locale)

    def objection(moment: time) -> Unclear | None:
        early, late = earliest and moment < earliest, latest and moment > latest
        # From 22:00 to 02:00 runs over midnight.
        if earliest and latest and earliest > latest and not (early and late):
            return None
        if earliest and early:
            return Unclear("answer.time.early", {"minimum": show(earliest)})
        return Unclear("answer.time.late", {"maximum": show(latest)}) if latest and late else None

    earliest, latest = as_time(expected.minimum), as_time(expected.maximum)
    text = language.without("<not_a_time>", in_digits(text, language))
    mentions = _find(text, expected.now, language)
    reading = settle(
        text,
        mentions,
        language,
        missing=Unclear("answer.time.missing", {"example": show(time(14, 30))}),
        impossible=Unclear("answer.time.impossible"),
        ambiguous="answer.time.ambiguous",
        show=show,
        objection=objection,
    )
    if isinstance(reading, Unclear):
        return reading
    frame = frame_of(text, mentions)
    if language.has(_MOVED, frame) or is_elsewhere(frame, expected.now, language):
        return UNSURE
    return Understood(reading.value.isoformat("minutes"), reading.surplus)


def _find(text: str, now: datetime, language: Language) -> list[Mention]:
    # The 4 of "March 4 in the evening" is no hour.
    for day in DateFinder(language, now.date()).find(text):
        if re.search(r"\d", text[day.start : day.end]):
            text = text[: day.start] + "_" * (day.end - day.start) + text[day.end :]
    clocks = [
        Mention(*found.span(), _times(found, language))
        for found in language.pattern(_CLOCK).finditer(text)
        if _is_a_time(found, language)
    ]
    delays = [
        Mention(*found.span(), (_later(found, now),)) for found in language.pattern(_FROM_NOW).finditer(text)
    ]
    return apart(clocks + delays)


def _later(found: re.Match[str], now: datetime) -> time:
    if count := found["count"]:
        minutes = (int(count) if count.isdigit() else 1) * (60 if found["hours"] else 1)
    else:
        minutes = 30 if found["half"] else 0
    # Through UTC, so that a change of the clocks is counted.
    then = (now.astimezone(UTC) + timedelta(minutes=minutes)).astimezone(now.tzinfo)
    return time(then.hour, then.minute)


def _is_a_time(found: re.Match[str], language: Language) -> bool:
    """Tells "at 7" from "7 people"."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    # "10 to 11" is more often a span than 10:50, and so is "15 to 16".
    if found["to"] and found["offset"].isdigit() and not found["counted"]:
        minutes = int(found["offset"])
        may_be_hour = minutes <= 12 or minutes < int(found["hour"] or 0)
        if minutes % 5 or (may_be_hour and not language.has("<at> $", before[-20:])):
            return False
    # So is "9-10 am".
    if found["mark"] == "-" and found["minute"].isdigit() and 10 <= int(found["minute"]) <= 24:
        return False
    sure = ("after", "oclock", "noon", "midnight", "half_past", "half_to")
    if any(found[part] for part in sure) or (found["mark"] or "").strip() not in ("", ".", "-"):
        return True
    if not language.has(r"^(?: ?$| ?[^\w ]| _| <sequel>)", after):
        return False
    if found["before"] or (found["offset"] and not found["offset"].isdigit()):
        return True
    return language.has("<at> $", before[-20:]) or not says_more(f"{before} {after}", language)


def _times(found: re.Match[str], language: Language) -> tuple[time, ...]:
    hour = int(found["hour"] or (12 if found["noon"] else 24))
    minute = int((found["minute"] or "0").lstrip("oh "))
    shift = _shift(found, language)
    if abs(shift) > 59 or hour > 24 or minute > 59 or (minute and (shift or hour == 24)):
        return ()
    written = (hour * 60 + minute + shift) % DAY
    either = sorted((written, (written + DAY // 2) % DAY))
    periods = _periods(f"{found['before'] or ''} {found['after'] or ''}", language)
    if not found["hour"]:
        minutes = [written]
    elif hour > 12 or hour == 0:
        minutes = _within([written], periods)
    elif found["after"] and language.pattern("<midnight>").fullmatch(found["after"]):
        minutes = either[:1] if hour == 12 else []
    elif hour == 12 and periods & ({"am", "pm"} if shift < 0 else {"morning"}):
        minutes = either
    elif periods:
        minutes = _within(either, periods)
    else:
        # "Tomorrow evening, let's say at 7."
        around = _periods(found.string, language) - {"am", "pm"}
        if around and not found["hour"].startswith("0"):
            minutes = (
                either if language.has("<negation>", found.string) else _within(either, around) or either
            )
        else:
            minutes = [written] if _is_24_hour(found, language) else either
    return tuple(time(*divmod(each, 60)) for each in minutes)


def _shift(found: re.Match[str], language: Language) -> int:
    """The minutes that "quarter to" or "half past" add."""
    if found["half_past"] or found["and_half"]:
        return 30
    if found["half_to"]:
        return -30
    if not (offset := found["offset"]):
        return 0
    in_words = 30 if language.has("<half>", offset) else 15
    minutes = int(offset) if offset.isdigit() else in_words
    return -minutes if found["to"] else minutes


def _periods(text: str, language: Language) -> set[str]:
    named = {period for period in PERIODS if language.has(f"<{period}>", text)}
    return named or ({"afternoon"} if language.pattern("<noon>").fullmatch(text.strip()) else set())


def _within(minutes: list[int], periods: set[str]) -> list[int]:
    spans = [PERIODS[period] for period in periods]
    return [
        each
        for each in minutes
        if all((each - start * 60) % DAY < (end - start) * 60 for start, end in spans)
    ]


def _is_24_hour(found: re.Match[str], language: Language) -> bool:
    """Whether an hour up to 12, with no part of the day, can be taken as written."""
    hour = found["hour"]
    if hour.startswith("0") or hour == "12":
        return True
    in_figures = found["minute"] and found["mark"] not in (" ", "-")
    if language.locale.language == "en" or "H" not in language.locale.time_formats["short"].pattern:
        return bool(in_figures) and len(hour) == 2
    return bool(in_figures or found["oclock"]) and int(hour) >= 7
