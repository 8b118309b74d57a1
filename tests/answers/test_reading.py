import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import flows.answers
from flows.answers import REASONS, InputType, Unclear, Understood, check_bound
from flows.answers.language import language_of

TYPES = get_args(InputType)
PACKAGE = Path(flows.answers.__file__).parent
LANGUAGES = sorted(file.stem for file in PACKAGE.glob("languages/??.toml"))
NOT_IN_ENGLISH = ("counting", "positions", "numeral", "half_to", "of_next_week")
PIECES = """0 1 7 12 24 31 60 2027 9999 0000 ٣ ² ½ : . , / - + @ ? ' ( § ⭐ \x00 \ud800 ﷺ İ
one twenty hundred million and a oh half quarter past to at in the of not or no yes but
next last week days ago march may friday tomorrow pm noon night th
first point minus k tea all except http:// www. .com 月 日 点 uhr"""
messages = st.text() | st.lists(
    st.tuples(st.sampled_from(PIECES.split()), st.sampled_from([" ", " ", ""])).map("".join), max_size=9
).map("".join)


def test_text_is_kept_as_typed_but_trimmed(reading):
    assert reading("text", " 00420\n") == Understood("00420")
    assert reading("text", "Zoë  {{x}} ４２") == Understood("Zoë  {{x}} ４２")


def test_text_is_bounded_by_length(objection):
    assert objection("text", "ab", minimum=3) == "Please use at least 3 characters."
    assert objection("text", "abcd", maximum=3) == "Please use at most 3 characters."


@pytest.mark.parametrize("input_type", TYPES)
def test_a_blank_message_is_no_answer(reading, input_type):
    assert reading(input_type, " \n\u00a0") == Unclear("answer.empty")


def test_surplus_tells_a_bare_answer_from_one_that_says_more(reading):
    assert reading("date", "I'd like tomorrow, please") == Understood("2027-06-10")
    assert reading("date", "tomorrow at 7pm for two") == Understood("2027-06-10", surplus=True)


@pytest.mark.parametrize(
    "retyped", [str.upper, "\ufeff{}\r\n".format, lambda text: text.replace(" ", "\u00a0 ")]
)
@pytest.mark.parametrize(
    ("input_type", "text"),
    [
        ("yesNo", "that is not right"),
        ("date", "the 4th of July"),
        ("time", "6:30 pm"),
        ("number", "twenty five"),
    ],
)
def test_case_and_invisible_characters_change_nothing(reading, retyped, input_type, text):
    assert isinstance(clean := reading(input_type, text), Understood)
    assert reading(input_type, retyped(text)) == clean


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(messages, st.sampled_from(["en-US", "de", "zh", "fi"]))
def test_any_message_gives_a_value_or_a_complete_reason(reading, text, locale):
    for input_type in TYPES:
        result = reading(input_type, text, locale=locale, options=["Tea", "", "1, 2"])
        if isinstance(result, Unclear):
            assert REASONS[result.reason].format(**result.details)
        else:
            assert result.value is not None


@pytest.mark.parametrize("input_type", sorted(set(TYPES) - {"text"}))
def test_a_very_long_message_is_not_searched(reading, input_type):
    assert reading(input_type, "1 " * 16_000, options=["Tea"]) == Unclear("answer.long")


@pytest.mark.parametrize("code", LANGUAGES)
def test_every_language_uses_known_kinds_of_word_that_compile(code):
    language = language_of(code)
    assert language.reads_sentences
    assert set(language.own) <= {*language.english, *NOT_IN_ENGLISH}
    for kind in language.own:
        assert not language.pattern(f"<{kind}>").fullmatch("")


def test_every_reason_is_given_somewhere():
    code = "".join(file.read_text("utf-8") for file in PACKAGE.glob("*.py") if file.name != "reasons.py")
    assert set(re.findall(r'"(answer\.[\w.]+)"', code)) == set(REASONS)


@pytest.mark.parametrize(
    ("input_type", "good", "bad"),
    [
        ("text", 3, -1),
        ("number", -2.5, "many"),
        ("number", "10", True),
        ("rating", 10, 4.5),
        ("multiChoice", 0, [1]),
        ("date", "today+30", "tomorrow"),
        ("date", "2027-02-28", "2027-02-30"),
        ("time", "09:00", "9am"),
        ("email", None, 3),
    ],
)
def test_a_bound_must_fit_its_type(input_type, good, bad):
    check_bound(input_type, good)
    with pytest.raises(ValueError, match=r"is not a|has no minimum"):
        check_bound(input_type, bad)


def test_libraries_load_in_prepare_and_not_on_import():
    script = """
import sys
from flows.answers import prepare
heavy = {"babel", "phonenumbers", "email_validator"}
prepare("text", "en-US")
assert not heavy & set(sys.modules)
prepare("phone", "en-US"), prepare("email", "en-US")
assert heavy <= set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=PACKAGE.parent.parent)
