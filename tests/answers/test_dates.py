from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2027-07-04", "2027-07-04"),
        ("7/4/2027", "2027-07-04"),
        ("7/4/27", "2027-07-04"),
        ("7/4", "2027-07-04"),
        ("July 4", "2027-07-04"),
        ("4 July 2027", "2027-07-04"),
        ("Jul. 4th, 2027", "2027-07-04"),
        ("04-Jul-27", "2027-07-04"),
        ("the fourth of July", "2027-07-04"),
        ("２０２７/７/４", "2027-07-04"),
        ("2027-07-04T10:00", "2027-07-04"),
        ("Sunday, July 4", "2027-07-04"),
        ("the 4th of next month", "2027-07-04"),
        ("on the 4th", "2027-07-04"),
        ("We land July 4 at 5:30 pm with 2 kids", "2027-07-04"),
        ("July 4, 2 people", "2027-07-04"),
        ("July 4 - 5pm", "2027-07-04"),
        ("today", "2027-06-09"),
        ("tonight please", "2027-06-09"),
        ("this Wednesday", "2027-06-09"),
        ("later today if you can", "2027-06-09"),
        ("tmrw", "2027-06-10"),
        ("Tomorrow morning", "2027-06-10"),
        ("for 3 nights from tomorrow", "2027-06-10"),
        ("not today, but tomorrow", "2027-06-10"),
        ("No, tomorrow", "2027-06-10"),
        ("I can't do today but tomorrow works", "2027-06-10"),
        ("Tomorrow, with no bags", "2027-06-10"),
        ("Friday", "2027-06-11"),
        ("on Fri", "2027-06-11"),
        ("this Friday", "2027-06-11"),
        ("the day after tomorrow", "2027-06-11"),
        ("in two days", "2027-06-11"),
        ("2 days from now", "2027-06-11"),
        ("Friday's fine", "2027-06-11"),
        ("How about Friday?", "2027-06-11"),
        ("I was hoping for Friday", "2027-06-11"),
        ("next Monday", "2027-06-14"),
        ("Monday of next week", "2027-06-14"),
        ("next week on Monday", "2027-06-14"),
        ("Friday next week", "2027-06-18"),
        ("Friday the 18th", "2027-06-18"),
        ("the twenty-first", "2027-06-21"),
        ("June twenty first", "2027-06-21"),
        ("the 21st works for us", "2027-06-21"),
        ("21st this month", "2027-06-21"),
        ("in a week", "2027-06-16"),
        ("next Wednesday", "2027-06-16"),
        ("yesterday", "2027-06-08"),
        ("3 days ago", "2027-06-06"),
        ("25/12/2027", "2027-12-25"),
        ("January 15", "2028-01-15"),
        ("15 Jan next year", "2028-01-15"),
        ("Feb 29", "2028-02-29"),
        ("I was born on May 2, 1984", "1984-05-02"),
        ("5/2/84", "1984-05-02"),
    ],
)
def test_a_date_is_found_however_it_is_put(stored, text, value):
    assert stored("date", text) == value


@pytest.mark.parametrize(
    "text",
    [
        "soon",
        "04.11.2027",
        "next week",
        "July",
        "4",
        "2027-02-30",
        "June 31",
        "13/13/2027",
        "not Friday",
        "Friday doesn't work",
        "I'm busy tomorrow",
        "Friday or Saturday",
        "the 3rd or 4th of July",
        "July 3 or 4",
        "July 3-5",
        "3-5 July",
        "July 3 and 4",
        "between the 12th and 14th",
        "maybe Friday",
        "Friday, no, Saturday",
        "Friday. No wait",
        "before Friday",
        "after the 20th",
        "Friday or later",
        "any day but Friday",
        "any day except Monday",
        "I can't do Monday, Tuesday",
        "next Friday",
        "Wednesday",
        "Monday, July 4",
        "a week from Friday",
        "Friday week",
        "the Friday after next",
        "the first Monday in July",
        "a Friday in August",
        "every Monday",
        "the last Friday of the month",
        "5th Avenue",
        "on the 2nd floor",
        "first class",
        "the first available",
        "the 4th of Julu",
        "June 1",
        "2 may be enough",
        "the sun is out",
        "one second",
        "Friday in two weeks",
        "tomorrow, but I can't then",
        "July 4 28",
        "the second one",
        "the day after my birthday on Friday",
    ],
)
def test_a_date_in_doubt_is_asked_again(stored, text):
    assert stored("date", text) is None


@pytest.mark.parametrize(
    ("locale", "text", "value"),
    [
        ("en-GB", "7/4/2028", "2028-04-07"),
        ("en-GB", "4/7", "2027-07-04"),
        ("de-DE", "4.7.2027", "2027-07-04"),
        ("de-DE", "4.7.", "2027-07-04"),
        ("de-DE", "am 4. Juli", "2027-07-04"),
        ("de-DE", "übermorgen", "2027-06-11"),
        ("de-DE", "Freitag bitte", "2027-06-11"),
        ("de-DE", "heute Morgen", "2027-06-09"),
        ("de-DE", "nicht morgen", None),
        ("de-DE", "in 3 Tagen", "2027-06-12"),
        ("de-DE", "Freitag nächste Woche", "2027-06-18"),
        ("fr-FR", "le 1er août", "2027-08-01"),
        ("fr-FR", "demain", "2027-06-10"),
        ("fr-FR", "après-demain", "2027-06-11"),
        ("fr-FR", "lundi prochain", "2027-06-14"),
        ("fr-FR", "pas demain", None),
        ("fr-FR", "3 fevrier 2028", "2028-02-03"),
        ("es", "el 4 de julio de 2027", "2027-07-04"),
        ("es", "mañana por la mañana", "2027-06-10"),
        ("es", "pasado mañana", "2027-06-11"),
        ("es", "el viernes por la mañana", "2027-06-11"),
        ("es", "mañana no puedo", None),
        ("pt-BR", "no sábado", "2027-06-12"),
        ("pt-BR", "4 de julho", "2027-07-04"),
        ("ru", "4 июля", "2027-07-04"),
        ("ru", "в пятницу", "2027-06-11"),
        ("ru", "не завтра", None),
        ("ja", "2027年7月4日", "2027-07-04"),
        ("ja", "明日でお願いします", "2027-06-10"),
        ("ja", "来週の金曜日", "2027-06-18"),
        ("ja", "明日は無理です", None),
        ("zh", "7月4号", "2027-07-04"),
        ("zh", "后天", "2027-06-11"),
        ("zh", "周五", "2027-06-11"),
        ("zh", "大后天", None),
        ("ko", "7월 4일", "2027-07-04"),
        ("ar", "٤/٧/٢٠٢٧", "2027-07-04"),
        ("ar", "غداً", "2027-06-10"),
        ("hi", "4 जुलाई", "2027-07-04"),
        ("hi", "कल", None),
        ("fi", "huomenna", "2027-06-10"),
        ("fi", "ei huomenna", None),
    ],
)
def test_dates_follow_the_locale(stored, locale, text, value):
    assert stored("date", text, locale=locale) == value


def test_tomorrow_follows_the_bots_own_calendar(stored):
    evening_in_london = datetime(2027, 3, 1, 20, tzinfo=UTC)
    assert stored("date", "tomorrow", now=evening_in_london) == "2027-03-02"
    assert (
        stored("date", "tomorrow", now=evening_in_london.astimezone(ZoneInfo("Asia/Kolkata"))) == "2027-03-03"
    )


def test_the_31st_skips_a_short_month(stored):
    assert stored("date", "the 31st") == "2027-07-31"


def test_both_readings_are_named(objection):
    assert objection("date", "next Friday") == "That could be Friday, June 11, 2027 or Friday, June 18, 2027."


def test_bounds_refuse_a_date_and_name_the_limit(stored, objection):
    assert stored("date", "June 16", minimum="today", maximum="today+7") == "2027-06-16"
    assert objection("date", "June 17", maximum="today+7") == "The latest date is Wednesday, June 16, 2027."
    assert (
        objection("date", "yesterday", minimum="2027-06-09")
        == "The earliest date is Wednesday, June 9, 2027."
    )


def test_bounds_decide_between_past_and_future(stored, objection):
    assert stored("date", "Monday", maximum="today") == "2027-06-07"
    assert stored("date", "June 1", maximum="today") == "2027-06-01"
    assert stored("date", "Wednesday", minimum="today+1") == "2027-06-16"
    assert objection("date", "August 20", maximum="today") == "Please give the year too."
