from datetime import datetime
from zoneinfo import ZoneInfo

import pytest


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("18:30", "18:30"),
        ("6:30pm", "18:30"),
        ("6.30 P.M.", "18:30"),
        ("630pm", "18:30"),
        ("1830", "18:30"),
        ("18h30", "18:30"),
        ("18:30:00", "18:30"),
        ("six thirty pm", "18:30"),
        ("half six in the evening", "18:30"),
        ("let's say half past six in the evening", "18:30"),
        ("１８：３０", "18:30"),
        ("7pm", "19:00"),
        ("tonight at 7", "19:00"),
        ("tomorrow evening, say at seven", "19:00"),
        ("dinner at 7", "19:00"),
        ("7 o'clock at night", "19:00"),
        ("@7pm", "19:00"),
        ("7 pm for 4 people", "19:00"),
        ("not 6 pm, but 7 pm", "19:00"),
        ("On July 4 at 7 in the evening", "19:00"),
        ("at 19", "19:00"),
        ("I am free at 7pm", "19:00"),
        ("noon", "12:00"),
        ("12 noon", "12:00"),
        ("12 pm", "12:00"),
        ("at midday", "12:00"),
        ("12 o'clock", "12:00"),
        ("midnight", "00:00"),
        ("12 am", "00:00"),
        ("12 at night", "00:00"),
        ("24:00", "00:00"),
        ("12:30 am", "00:30"),
        ("half past midnight", "00:30"),
        ("08:05", "08:05"),
        ("eight oh five am", "08:05"),
        ("five past eight in the morning", "08:05"),
        ("Good evening, 8:05 am please", "08:05"),
        ("quarter to noon", "11:45"),
        ("11:45", "11:45"),
        ("15 minutes to noon", "11:45"),
        ("at ten to one in the afternoon", "12:50"),
        ("2 at night", "02:00"),
        ("2am", "02:00"),
        ("10 at night", "22:00"),
        ("night 10", "22:00"),
        ("in 20 minutes", "10:25"),
        ("in half an hour", "10:35"),
        ("in two hours", "12:05"),
        ("now", "10:05"),
    ],
)
def test_a_time_is_found_however_it_is_put(stored, text, value):
    assert stored("time", text) == value


@pytest.mark.parametrize(
    "text",
    [
        "7",
        "at 7",
        "6:30",
        "half past six",
        "seven o'clock",
        "in the evening",
        "25:70",
        "12:60",
        "15:00 am",
        "3 or 4 pm",
        "3-4pm",
        "from 3 to 5 pm",
        "between 2 and 4 pm",
        "2pm or 3pm",
        "after 5 pm",
        "before noon",
        "not 5pm",
        "5pm is too late",
        "maybe 5pm",
        "5pm, no, 6pm",
        "5 pm or later",
        "3pm EST",
        "3pm London time",
        "July 4 in the evening",
        "tomorrow evening 2 people",
        "15 people",
        "$12.50",
        "for 2 hours",
        "2 nights",
        "an hour after 5pm",
        "quarter to 12 pm",
        "10 to 11 am",
    ],
)
def test_a_time_in_doubt_is_asked_again(stored, text):
    assert stored("time", text) is None


@pytest.mark.parametrize(
    ("locale", "text", "value"),
    [
        ("de", "um 18 Uhr", "18:00"),
        ("de", "18.30 Uhr", "18:30"),
        ("de", "9:30", "09:30"),
        ("de", "halb 7 abends", "18:30"),
        ("de", "um 3", None),
        ("de", "nach 18 Uhr", None),
        ("de", "18 Uhr 30", "18:30"),
        ("fr", "18h", "18:00"),
        ("fr", "à 7 heures du soir", "19:00"),
        ("fr", "3h de l'après-midi", "15:00"),
        ("fr", "midi et demi", "12:30"),
        ("fr", "19h moins le quart", None),
        ("es", "a las 7 de la tarde", "19:00"),
        ("es", "a las 7 y media de la mañana", "07:30"),
        ("es", "mañana a las 15:00", "15:00"),
        ("ru", "в 7 вечера", "19:00"),
        ("zh", "下午3点半", "15:30"),
        ("ja", "午後3時15分", "15:15"),
        ("ko", "오후 3시", "15:00"),
        ("ar", "٧:٣٠ م", "19:30"),
        ("hi", "शाम 7 बजे", "19:00"),
        ("fi", "18.30", "18:30"),
        ("en-GB", "6:30", None),
    ],
)
def test_times_follow_the_locale(stored, locale, text, value):
    assert stored("time", text, locale=locale) == value


def test_opening_hours_settle_a_bare_hour(stored, objection):
    assert objection("time", "at 3") == "That could be 3:00 AM or 3:00 PM."
    assert stored("time", "at 3", minimum="09:00", maximum="17:00") == "15:00"
    assert objection("time", "6 pm", minimum="09:00", maximum="17:00") == "The latest time is 5:00 PM."
    assert objection("time", "8 am", minimum="09:00") == "The earliest time is 9:00 AM."


def test_bounds_may_run_over_midnight(stored):
    late = {"minimum": "22:00", "maximum": "02:00"}
    assert [stored("time", text, **late) for text in ("11", "1", "noon")] == ["23:00", "01:00", None]


def test_a_delay_counts_the_change_of_the_clocks(stored):
    now = datetime(2027, 3, 28, 1, 30, tzinfo=ZoneInfo("Europe/Berlin"))
    assert stored("time", "in an hour", now=now) == "03:30"
