import pytest


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0", 0),
        ("zero", 0),
        ("42", 42),
        ("٤٢", 42),
        ("४२", 42),
        ("４２", 42),
        ("+42", 42),
        ("forty-two", 42),
        ("I'm 42 years old", 42),
        ("about 42.", 42),
        ("42kg", 42),
        ("$42", 42),
        ("42%", 42),
        ("42 m²", 42),
        ("not 41, but 42", 42),
        ("42.0", 42),
        ("-3.5", -3.5),
        ("−3.5", -3.5),
        ("minus three point five", -3.5),
        ("-$3.50", -3.5),
        (".5", 0.5),
        ("two and a half", 2.5),
        ("1,200", 1200),
        ("1 200", 1200),
        ("1.2k", 1200),
        ("twelve hundred", 1200),
        ("one thousand two hundred", 1200),
        ("a hundred and five", 105),
        ("two dozen", 24),
        ("1,20,000", 120000),
        ("2.5 million", 2500000),
        ("two million five hundred thousand", 2500000),
        ("one", 1),
        ("just one please", 1),
        ("9007199254740993", 9007199254740993),
    ],
)
def test_a_number_is_found_however_it_is_put(stored, text, value):
    assert stored("number", text) == value


@pytest.mark.parametrize(
    "text",
    [
        "lots",
        "(42)",
        "42-",
        "5 below zero",
        "5 at most",
        "3 or 4",
        "3-4",
        "three four",
        "not 3",
        "maybe 3",
        "more than 10",
        "10+",
        "under 5",
        "1,5",
        "1.2.3",
        "1/2",
        "1½",
        "2²",
        "1e5",
        "5m",
        "NaN",
        "3rd",
        "B12",
        "10:30",
        "half a dozen",
        "me and 2 friends",
        "2 adults and 3 kids",
        "the blue one",
        "no one",
        "one moment",
        "3, sorry, 4",
        "2 500 ml bottles",
        "what does 3 cost?",
        "a few hundred",
        "5 or more",
    ],
)
def test_a_number_in_doubt_is_asked_again(stored, text):
    assert stored("number", text) is None


@pytest.mark.parametrize(
    ("locale", "text", "value"),
    [
        ("de", "1.200", 1200),
        ("de", "1,5", 1.5),
        ("de", "1.234,56", 1234.56),
        ("de", "2.5", 2.5),
        ("de", "drei", 3),
        ("de", "nicht 3", None),
        ("de", "2 Millionen", None),
        ("de", "1,234.56", None),
        ("de-CH", "1’200.50", 1200.5),
        ("fr", "1 200,5 €", 1200.5),
        ("fr", "1.200", None),
        ("es", "somos 4", 4),
        ("es", "2 mil", None),
        ("ar", "٣٫٥", 3.5),
        ("ja", "3人です", 3),
        ("ja", "3万", None),
        ("xx-nowhere", "1,200", 1200),
    ],
)
def test_numbers_follow_the_locale(stored, locale, text, value):
    assert stored("number", text, locale=locale) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [("4", 4), ("four stars", 4), ("4/5", 4), ("I'd give it a 4 out of 5", 4), ("⭐⭐⭐⭐", 4), ("★★★★☆", 4)],
)
def test_a_rating_is_a_whole_number_on_the_scale(stored, text, value):
    assert stored("rating", text) == value


@pytest.mark.parametrize("text", ["0", "6", "4.5", "4/10", "great", "3 or 4", "-1"])
def test_a_rating_off_the_scale_is_asked_again(stored, text):
    assert stored("rating", text) is None


def test_a_whole_number_is_stored_as_an_integer(stored):
    assert type(stored("number", "3.0")) is int


def test_bounds_are_inclusive_and_named(stored, objection):
    assert stored("number", "0", minimum=0, maximum=0) == 0
    assert objection("number", "-1", minimum=0) == "The lowest I can take is 0."
    assert objection("number", "3", maximum=2.5, locale="de") == "The highest I can take is 2,5."


def test_a_rating_has_its_own_scale(stored, objection):
    assert stored("rating", "0/10", minimum=0, maximum=10) == 0
    assert objection("rating", "6") == "Please give a whole number from 1 to 5."
