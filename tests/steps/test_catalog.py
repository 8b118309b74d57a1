import pytest

from flows import reference
from flows.steps import catalog
from tests.steps.cases import CASES
from tests.support.offline import Offline
from tests.support.server import ROOT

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


def test_the_reference_is_current():
    assert (ROOT / "docs/steps.md").read_text().strip() == reference.page(), "Run: python -m flows.reference"
