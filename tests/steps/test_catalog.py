import pytest

from flows.steps import catalog
from tests.steps.cases import CASES
from tests.support.offline import Offline

TYPES = [entry["type"] for entry in catalog.entries()]


@pytest.mark.parametrize("step_type", TYPES)
def test_every_step_has_cases_that_use_it(step_type):
    for case in CASES[step_type]:
        assert step_type in [node["type"] for node in case.flow["nodes"]], case.name


@pytest.mark.parametrize(
    "case", [pytest.param(case, id=f"{name} {case.name}") for name in TYPES for case in CASES.get(name, ())]
)
def test_step(case):
    session = Offline(case.flow, case.results, case.others, **case.settings)
    for action, expected in case.turns:
        assert (session.say(action) if isinstance(action, str) else action(session)) == expected
    assert session.status == case.status
    assert case.variables in (None, session.values)
