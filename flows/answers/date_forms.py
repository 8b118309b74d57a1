"""The ways to write a date, and the days that each could mean."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache

from flows.answers.calendar_words import calendar_of
from flows.answers.language import Language
from flows.answers.sentence import Mention, apart, says_more

# A day and month that passed this recently may be meant as they were, or for next year.
RECENT = timedelta(60)
_BARE_DAY = r"(?P<the><the_day> )?(?P<day>\d\d?)(?(the)| ?<day_mark>)"

Days = tuple[date, ...]


class DateFinder:
    def __init__(self, language: Language, today: date, *, looks_back: bool = False) -> None:
        self.language = language
        self.calendar = calendar_of(language)
        self.today = today
        # Whether "Friday" may be the one that has passed.
        self.looks_back = looks_back

    def find(self, text: str) -> list[Mention]:
        return apart(
            Mention(*found.span(), meaning(self, found))
            for pattern, meaning in _forms(self.language)
            for found in pattern.finditer(text)
        )

    def find_bare_day(self, text: str) -> list[Mention]:
        """A day of the month such as "el 10" or "10日", which in a longer sentence may count anything."""
        found = self.language.pattern(_BARE_DAY).search(text)
        if not found or says_more(f"{text[: found.start()]} {text[found.end() :]}", self.language):
            return []
        return [Mention(*found.span(), self._day_of_month(found))]

    def monday(self, weeks_on: int = 0) -> date:
        return self.today + timedelta(7 * weeks_on - self.today.weekday())

    def month(self, months_on: int) -> tuple[int, int]:
        year, month = divmod(self.today.year * 12 + self.today.month - 1 + months_on, 12)
        return year, month + 1

    def _numeric(self, found: re.Match[str]) -> Days:
        numbers = re.findall(r"\d+", found[0])
        if len(numbers[0]) == 4:
            orders = ["ymd"]
        elif len(numbers) == 2 or len(numbers[2]) == 4 or self.calendar.order != "ymd":
            month_first = self.calendar.order.find("m") < self.calendar.order.find("d")
            orders = ["mdy", "dmy"] if month_first else ["dmy", "mdy"]
        else:
            orders = [self.calendar.order]
        readings = (dict(zip(order, numbers, strict=False)) for order in orders)
        days = [self._on(int(parts["m"]), int(parts["d"]), parts.get("y")) for parts in readings]
        # Who writes 04.11.2027 mostly puts the day first, even to a bot that does not.
        if self.calendar.order == "mdy" and "." in found[0]:
            return tuple(sorted({day for reading in days for day in reading}))
        # 25/12 has one meaning, whatever the locale's order.
        return next(filter(None, days), ())

    def _named(self, found: re.Match[str]) -> Days:
        month = self.calendar.months.get(found["month"]) or int(found["month"])
        return self._on(month, int(found["day"]), found["year"])

    def _on(self, month: int, day: int, year: str | None) -> Days:
        this_year = self.today.year
        if year is None:
            days = _real((this_year + offset, month, day) for offset in range(-1, 9))
            past = tuple(each for each in days if each < self.today)[-1:]
            recent = any(self.today - each <= RECENT for each in past)
            return self._nearest(days, recent or self.looks_back)
        if year in self.calendar.near["year"]:
            return _real([(this_year + self.calendar.near["year"][year], month, day)])
        number = int(year.lstrip("'"))
        if number < 100:
            latest = this_year + (0 if self.looks_back else 15)
            number = latest - (latest - number) % 100
        return _real([(number, month, day)]) if 1000 <= number < 3000 else ()

    def _day_of_month(self, found: re.Match[str]) -> Days:
        day = int(found["day"])
        if near := found.groupdict().get("near"):
            return _real([(*self.month(self.calendar.near["month"].get(near, 0)), day)])
        return self._nearest(_real((*self.month(offset), day) for offset in range(-2, 3)), self.looks_back)

    def _nearest(self, days: Days, past_too: bool) -> Days:
        coming = tuple(day for day in days if day >= self.today)[:1]
        if not past_too or coming == (self.today,):
            return coming
        return tuple(day for day in days if day < self.today)[-1:] + coming

    def _near_day(self, found: re.Match[str]) -> Days:
        return (self.today + timedelta(self.calendar.days[found[0]]),)

    def _counted(self, found: re.Match[str]) -> Days:
        count = int(found["count"]) if found["count"].isdigit() else 1
        days = count * (7 if found["weeks"] else 1)
        return (self.today + timedelta(-days if self.language.has("<ago>", found[0]) else days),)

    def _weekday_of_week(self, found: re.Match[str]) -> Days:
        week = found.groupdict().get("week")
        monday = self.monday(self.calendar.near["week"][week] if week else 1)
        return (monday + timedelta(self.calendar.weekdays[found["weekday"]]),)

    def _weekday(self, found: re.Match[str]) -> Days:
        week = timedelta(7)
        this_week = self.monday() + timedelta(self.calendar.weekdays[found["weekday"]])
        coming = this_week if this_week > self.today else this_week + week
        passed = this_week if this_week < self.today else this_week - week
        # Said on a Monday, "next Friday" is this week's to some people and next week's to others.
        if self.language.has("<next>", found[0]):
            return tuple(sorted({coming, this_week + week}))
        if self.language.has("<last>", found[0]):
            return tuple(sorted({passed, this_week - week}))
        if this_week == self.today:
            if self.language.has("<this>", found[0]):
                return (self.today,)
            return (passed, self.today) if self.looks_back else (self.today, coming)
        return (passed, coming) if self.looks_back else (coming,)


def _real(candidates: Iterable[tuple[int, int, int]]) -> Days:
    days = []
    for candidate in candidates:
        with suppress(ValueError):
            days.append(date(*candidate))
    return tuple(days)


@lru_cache(maxsize=64)
def _forms(language: Language) -> list[tuple[re.Pattern[str], Callable[[DateFinder, re.Match[str]], Days]]]:
    calendar = calendar_of(language)
    start = r"(?<![\d:/])(?<!\d[.,-])"
    day = r"(?P<day>\d{1,2})"
    # "The second Friday" counts Fridays.
    nth_weekday = rf"[1-5](?:st|nd|rd|th) (?:{calendar.weekdays.source})"
    ordinal = rf"{start}(?:the )?(?!{nth_weekday}){day} ?(?:st|nd|rd|th)"
    no_clock = r"(?![:.]\d| ?(?:<am>|<pm>|<oclock>)(?![a-z]))"
    month = rf"(?P<month>{calendar.months.source})(?!<not_after_month>)"
    any_year = rf"\d{{4}}|{calendar.near['year'].source}"
    year = rf"(?:\.?(?:,| <of>|,? in)?[ /-]?(?P<year>{any_year}|'\d\d|(?<=[a-z][/-])\d\d){no_clock})?"
    near_month = rf"(?P<near>{calendar.near['month'].source}|the month)"
    weekday = rf"(?P<weekday>{calendar.weekdays.source})"
    week = rf"(?P<week>{calendar.near['week'].source})"
    span = r"(?P<count>\d{1,3}|an?) ?(?:<days>|(?P<weeks><weeks>))"
    dotted = r"|\d\d?\.(?:0?\d|1[0-2])\.(?!\d)|^\d\d?\.(?:0?\d|1[0-2])$" if calendar.order == "dmy" else ""
    mark = r"(?:[-/]|\. ?)"
    numeric = rf"\d{{4}}{mark}\d\d?{mark}\d\d?|\d\d?{mark}\d\d?{mark}(?:\d{{4}}|\d\d)|\d\d?/\d\d?{dotted}"
    day_of = rf"{start}(?:the )?{day}(?: ?<ordinal>)?(?: day)?(?: <of>| in|,)?"
    east_asian = rf"(?:(?P<year>{any_year}) ?[年년の]? ?)?(?P<month>\d\d?) ?[月월] ?{day} ?[日号일]"
    forms = {
        rf"{start}(?:{numeric})(?![/:-]\d)": DateFinder._numeric,
        rf"{day_of}[ /-]?{month}{year}": DateFinder._named,
        rf"{month}[.,]?[ /-]?(?:the )?{day}(?: ?<ordinal_after_month>)?{no_clock}{year}": DateFinder._named,
        rf"(?P<year>\d{{4}})\.? {month} {day}": DateFinder._named,
        east_asian: DateFinder._named,
        rf"{ordinal}(?: day)?,?(?: of| in)?(?: the)? {near_month}": DateFinder._day_of_month,
        rf"{near_month},?(?: on)? {ordinal}": DateFinder._day_of_month,
        rf"{ordinal}(?=$|[^\w ]| (?!1(?![\d:]| ?[ap]))[^a-z]| <sequel>(?![a-z]))": DateFinder._day_of_month,
        rf"(?<=on ){ordinal}(?! (?:<counted_thing>|of)(?![a-z]))": DateFinder._day_of_month,
        calendar.days.source: DateFinder._near_day,
        rf"<in> {span}(?: from (?:now|today)|'? time)?": DateFinder._counted,
        rf"(?<!for ){span} ?(?:<from_now>|<ago>)": DateFinder._counted,
        rf"(?:<this> |<next> )?{weekday},?(?: <of>| in)?(?: the)? ?{week}": DateFinder._weekday_of_week,
        rf"{week},? ?(?:<lead_in> ?)?{weekday}": DateFinder._weekday_of_week,
        rf"<of_next_week>{weekday}": DateFinder._weekday_of_week,
        rf"(?:(?:<this>|<next>|<last>) ?)?{weekday}(?: <after_weekday>)?": DateFinder._weekday,
    }
    return [(language.pattern(form), meaning) for form, meaning in forms.items()]
