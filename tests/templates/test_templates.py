from itertools import combinations

import pytest

from bots.scripts import sandbox
from chat.testing.runner import run_tests
from flows import steps, templates

pytestmark = pytest.mark.parametrize("template", templates.all(), ids=templates.IDS)


def test_its_tests_pass_and_cover_every_exit(template):
    report = run_tests(templates.export(template.id))
    assert [(result.name, result.failure) for result in report.results if not result.passed] == []
    assert report.coverage.uncovered_exits == report.coverage.uncovered_nodes == []
    assert report.coverage.covered > 10


def test_the_validator_has_nothing_to_remark(template):
    report = steps.validate(template.flow, sandbox)
    assert report.errors == report.warnings == []


def test_its_nodes_are_labelled_and_apart(template):
    nodes = template.flow["nodes"]
    assert len({node["data"]["label"] for node in nodes}) == len(nodes)
    for one, other in combinations((node["position"] for node in nodes), 2):
        assert abs(one["x"] - other["x"]) >= 240 or abs(one["y"] - other["y"]) >= 80


def test_only_the_research_team_needs_a_model(template):
    kinds = {use.kind for use in steps.validate(template.flow, sandbox).references}
    assert bool(kinds & {"provider", "promptBot"}) == (template.id == "research-team")
