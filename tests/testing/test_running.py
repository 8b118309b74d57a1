"""Flow tests on the engine alone: no server and no database."""

import json
from pathlib import Path

import jsonschema
import pytest

from bots.refusals import Refusal
from chat.testing import format, runner
from chat.testing.runner import run_tests
from flows import templates
from tests.support.flows import ask, chain, condition, draw, end, flow_bot, node, say, start, tool

SHOP = draw(
    "go -> item -> isTea.true -> order -> done",
    "isTea.false -> sorry",
    "order.error -> sorry",
    go=start(messageContent="Welcome"),
    item=ask("What?", "item", options=["tea", "milk"]),
    isTea=condition("item", "equals", "tea"),
    order=tool("createOrder", {"item": "{{item}}"}, saveResultAs="order"),
    done=end("Order {{order.id}}"),
    sorry=end("Sorry"),
)
OPEN = {"open": True}
ORDER = {"tool": "createOrder", "result": {"id": 7, "paid": True}}
TEA = {"user": "tea", "calls": [ORDER]}


def report_of(flow, *turns, others=(), settings=None, **fields):
    tests = [{"name": "It", "turns": list(turns), **fields}]
    return run_tests(flow_bot(flow, tests=tests, **(settings or {})), others)


def failure_of(flow, *turns, **fields):
    return report_of(flow, *turns, **fields).results[0].failure


def test_a_passing_test_reports_its_transcript_path_and_coverage():
    last = TEA | {"bot": "Order 7", "variables": {"order.id": 7, "order": {"paid": True}, "gone": None}}
    report = report_of(SHOP, OPEN | {"bot": [{"contains": "Wel"}, "What?"]}, last).as_json()
    (result,) = report["results"]
    assert (report["passed"], report["failed"], result["failure"]) == (1, 0, None)
    lines = [(line["turn"], line["role"]) for line in result["transcript"]]
    assert lines == [(1, "bot"), (1, "bot"), (2, "user"), (2, "bot")]
    assert result["path"] == ["go", "item", "isTea", "order", "done"]
    assert report["coverage"] == {
        "uncoveredNodes": ["sorry"],
        "uncoveredExits": [{"nodeId": "isTea", "exit": "false"}, {"nodeId": "order", "exit": "error"}],
        "exits": 6,
        "covered": 4,
    }


@pytest.mark.parametrize(
    ("turns", "node_id", "words"),
    [
        ([OPEN | {"bot": ["Hello", "What?"]}], "go", 'say "Hello", but it said "Welcome"'),
        ([OPEN | {"bot": ["Welcome"]}], "item", 'also said "What?"'),
        ([OPEN | {"bot": ["Welcome", "What?", "Well?"]}], "item", '"Well?", but it did not'),
        ([OPEN | {"contains": "Bye"}], "item", 'a reply with "Bye"'),
        ([OPEN | {"options": ["tea"]}], "item", '["tea", "milk"]'),
        ([OPEN | {"status": "ended"}], "item", 'it is "waiting"'),
        ([OPEN | {"error": "timeout"}], "item", "did not fail"),
        ([OPEN | {"output": 1}], "item", "the output to be 1, but it is null"),
        ([OPEN, TEA | {"variables": {"item": "milk"}}], "item", '"item" to be "milk", but it is "tea"'),
        ([OPEN, TEA | {"variables": {"order.paid": 1}}], "order", "to be 1, but it is true"),
        ([OPEN, TEA | {"path": ["order", "isTea"]}], "done", 'pass "isTea" after "order"'),
        ([OPEN, {"user": "tea"}], "order", "the tool createOrder, which this turn does not expect"),
        (
            [OPEN, {"user": "tea", "calls": [ORDER | {"with": {"item": "x"}}]}],
            "order",
            '"item" as "tea", not "x"',
        ),
        ([OPEN, TEA | {"user": "milk"}], "sorry", "it was not made"),
        ([OPEN, {"approve": True}], "item", "No approval is open"),
        ([OPEN, {"wait": True}], "item", "no Sleep or time-out"),
        ([OPEN, {"release": True}], "item", "not possible now"),
    ],
)
def test_a_failure_says_where_and_what_differed(turns, node_id, words):
    failure = failure_of(SHOP, *turns)
    assert (failure.turn, failure.node_id) == (len(turns), node_id)
    assert words in failure.message


def test_a_run_that_fails_fails_the_test_unless_that_is_expected():
    flow = chain(start(), node("code", script="throw new Error('no')"), end())
    assert "script_error" in failure_of(flow, OPEN).message
    assert failure_of(flow, OPEN | {"error": "script_error"}) is None


def test_a_reply_that_was_held_back_is_blamed_on_its_own_branch():
    flow = draw(
        "go -> nap -> a -> done",
        "go -> b -> done",
        go=start(),
        nap=node("sleep", seconds=1),
        a=say("A"),
        b=say("B"),
        done=end(),
    )
    assert failure_of(flow, OPEN | {"bot": ["A", "X", "Bye"]}).node_id == "b"


def test_canned_results_stand_in_for_http_mcp_search_and_models(api):
    flow = chain(
        start(),
        node("http", method="POST", url=api.on("/x", {}), body={"k": "{{secret.KEY}}"}, saveResultAs="h"),
        node("mcpTool", server="stock", toolName="count", saveResultAs="m"),
        node("rag", knowledgeBase="faq", query="hours", saveResultAs="r"),
        node("llm", prompt="{{input.context}}", outputSchema={"type": "object"}, saveResultAs="l"),
        end("{{h.id}} {{m}} {{r.0.text}} {{l.open}}"),
    )
    calls = [
        {"kind": "http", "with": {"method": "POST", "body": {"k": "{{secret.KEY}}"}}, "result": {"id": 1}},
        {"tool": "count", "result": 2},
        {"kind": "search", "with": {"query": "hours"}, "result": ["Nine to five"]},
        {"kind": "model", "with": {"prompt": {"contains": "Nine"}}, "result": {"open": True}},
    ]
    assert failure_of(flow, OPEN | {"calls": calls, "bot": "1 2 Nine to five true"}) is None
    assert (
        failure_of(flow, OPEN | {"calls": [{"kind": "http", "status": 503}], "error": "http_status"}) is None
    )
    assert (
        "does not suit" in failure_of(flow, OPEN, mocks=[*calls[:2], {"kind": "search", "result": 3}]).message
    )
    assert not api.requests


def test_a_model_can_call_a_tool_and_a_mock_serves_again_and_again():
    agent = {"id": "helper", "name": "Helper", "tools": ["weather"]}
    flow = chain(node("input"), node("agent", botId="helper"), node("output"))
    wish = {"kind": "model", "toolCalls": [{"name": "weather", "arguments": {"city": "Oslo"}}]}
    answer = {"kind": "model", "with": {"prompt": {"contains": "Sleet"}}, "result": "Stay in."}
    turn = {"user": "Out?", "calls": [wish, answer], "bot": "Stay in."}
    assert (
        failure_of(flow, turn, turn, others=[agent], mocks=[{"tool": "weather", "result": "Sleet"}]) is None
    )


def test_a_missing_agent_fails_unless_the_test_stands_in_for_it():
    flow = chain(node("input"), node("agent", botId="helper"), node("output"))
    turn = {"user": "Hi", "calls": [{"node": "node2", "result": "Hello"}], "bot": "Hello"}
    assert "unknown_bot" in failure_of(flow, turn).message
    assert failure_of(flow, turn, standIns=["helper"]) is None


def test_a_sub_flow_runs_and_its_nodes_are_not_taken_for_the_bots():
    inner = flow_bot(chain(start(), ask("Name?", "name"), tool("save"), end("Hi {{name}}")), id="inner")
    flow = chain(start(), node("triggerFlow", botId="inner"), say("Back"), end())
    report = report_of(flow, OPEN, {"user": "Ada"}, others=[inner])
    assert report.results[0].failure.node_id == "node2"
    assert report.coverage.uncovered_nodes == ["node3", "node4"]


def test_the_clock_skips_waits_in_the_bots_time_zone():
    flow = chain(start(), node("sleep", seconds=3600), say("{{sys.now}}"), node("sleep", seconds=60), end())
    turns = [OPEN, {"wait": 3599, "bot": []}, {"wait": 61, "bot": ["2030-05-01T13:00:00+05:30", "Bye"]}]
    assert failure_of(flow, *turns, now="2030-05-01T12:00:00", settings={"timeZone": "Asia/Kolkata"}) is None


def test_going_back_passes_only_a_tool_that_is_safe_to_repeat():
    flow = chain(start(), ask("A?", "a"), tool("lookUp"), ask("B?", "b"), end())
    for idempotent, reply in ((True, "A?"), (False, "no earlier question")):
        answer = {"user": "1", "calls": [{"tool": "lookUp", "idempotent": idempotent}]}
        assert failure_of(flow, OPEN, answer, {"user": "go back", "contains": reply}) is None


def test_a_test_that_would_never_end_fails(monkeypatch):
    ticking = draw("go -> nap -> nap", go=start(), nap=node("sleep", seconds=6))
    assert "1,000 timers" in failure_of(ticking, OPEN, {"wait": 10**6}).message
    monkeypatch.setattr(runner, "SECONDS_FOR_ONE", 0)
    assert "Out of time" in failure_of(ticking, OPEN).message


@pytest.mark.parametrize(
    ("test", "words"),
    [
        (3, "Test 1: Expected `object`"),
        ({"name": "A"}, 'Test "A": Object missing required field `turns`'),
        (
            {"name": "A", "turns": [OPEN, {"usr": "x"}]},
            'turn 2: Object contains unknown field `usr`. Did you mean "user"',
        ),
        ({"name": "A", "turns": [{"user": "x", "wait": 0}]}, "this has user and wait"),
        ({"name": "A", "turns": [{"user": 5}]}, 'Test "A", turn 1, `user`: Expected `str'),
        ({"name": "A", "turns": [OPEN | {"calls": [{"result": 1}]}]}, "turn 1, `calls[0]`: A call needs"),
        ({"name": "A", "now": "0001-01-01T00:00:00", "turns": [OPEN]}, "between the years"),
        ({"name": "A", "now": "1/3/2027", "turns": [OPEN]}, '`now`: Expected a date and time such as "2027-'),
        ({"name": "A", "turns": [OPEN | {"at": 9}]}, "turn 1, `at`: Expected a date and time such as"),
    ],
)
def test_a_test_that_cannot_be_read_is_named_with_the_place(test, words):
    with pytest.raises(Refusal) as refusal:
        run_tests(flow_bot(SHOP, tests=[test]))
    assert refusal.value.code == "invalid_tests" and words in refusal.value.message


@pytest.mark.parametrize("written", ["2027-05-04", "2027-05-04 09:30", " 2027-05-05t01:00+09:00"])
def test_a_time_may_be_written_without_its_seconds(written):
    flow, turn = chain(start(), end("{{sys.today}}")), OPEN | {"bot": "2027-05-04"}
    assert failure_of(flow, turn, now=written) is None
    assert failure_of(flow, turn | {"at": written}) is None


def test_the_schema_accepts_the_templates_and_refuses_a_misspelling():
    validator = jsonschema.Draft202012Validator(format.json_schema())
    for template in templates.all():
        validator.validate(template.tests)
    assert not validator.is_valid([{"name": "A", "turns": [{"usr": "Hi"}]}])


def test_the_example_in_the_manual_passes():
    example = (Path(__file__).parents[2] / "docs/testing.md").read_text().split("```json")[1].split("```")[0]
    assert run_tests(templates.export("refund") | {"tests": [json.loads(example)]}).passed == 1
