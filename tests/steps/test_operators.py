import pytest

from tests.steps.cases import TRUTH, either
from tests.support.flows import condition
from tests.support.offline import Offline


@pytest.mark.parametrize(
    ("actual", "operator", "expected", "holds"),
    [
        (9007199254740993, "equals", "9007199254740992", False),
        (9007199254740993, "equals", "9007199254740993", True),
        (0.1, "equals", "0.10", True),
        ("01", "equals", "1", False),
        (False, "equals", "FALSE", True),
        (True, "equals", 1, False),
        ("Straße ", "equals", "STRASSE", True),
        ([1, 2], "equals", [1, 2], True),
        (None, "equals", None, False),
        ("", "equals", None, True),
        (None, "notEquals", "x", True),
        ("100.5", "greaterThan", "100", True),
        ("NaN", "lessThan", 1, False),
        ("b", "greaterThan", "a", False),
        ("2027-03-01T10:00+02:00", "lessThan", "2027-03-01T09:00", True),
        ("2027-03-01", "greaterThanOrEqual", 5, False),
        ("09:30", "lessThanOrEqual", "17:00", True),
        ([7, 8], "contains", "8", True),
        (["pineapple"], "contains", "apple", False),
        ({"apple": 1}, "notContains", "apple", True),
        ("Order-7", "startsWith", "order", True),
        (None, "endsWith", "x", False),
        (0, "exists", None, True),
        (False, "isEmpty", None, False),
        ([], "isEmpty", None, True),
        (None, "matches", "^$", False),
    ],
)
def test_operator(actual, operator, expected, holds):
    session = Offline(either(condition("it", operator, expected), *TRUTH))
    assert session.say("Hi", variables={"it": actual}) == [str(holds).lower()]
