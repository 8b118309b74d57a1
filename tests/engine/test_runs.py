"""Parallel branches, failure and budgets."""

import pytest

from flows.engine.calls import HttpResponse
from flows.engine.delivery import Rejected
from flows.engine.errors import StepError
from flows.engine.events import OperatorMessage, Release, Retry, Settle
from flows.engine.limits import Limits
from tests.support.flows import ask, chain, condition, draw, end, node, say, set_variables, start, tool
from tests.support.offline import MONDAY, Offline, late

POST = node("http", method="POST", url="https://shop.example/orders")
FINE = HttpResponse(200)
BUSY = StepError("http_status", "503")


@pytest.mark.parametrize("slow", ["left", "right"])
def test_writes_merge_in_edge_order_also_where_branches_never_meet(slow):
    flow = draw(
        "start -> left -> a -> first",
        "start -> right -> b -> second",
        start=start(),
        left=tool("wait"),
        right=tool("wait"),
        a=set_variables(a=1, c="left"),
        b=set_variables(b=2, c="right"),
        first=end("{{a}}{{b}}", endType="hangup"),
        second=end("{{a}}{{b}}", endType="escalate"),
    )
    session = Offline(flow, {slow: late(None, 20)})
    assert session.say("Hi") == ["1", "2"]
    assert session.values == {"a": 1, "b": 2, "c": "right"}
    assert (session.last.summary.hangup, session.last.summary.escalate) == (True, False)


def test_a_join_waits_for_both_approvals():
    paths = ("start -> money -> end", "start -> legal -> end")
    session = Offline(draw(*paths, start=start(), money=node("approval"), legal=node("approval"), end=end()))
    session.say("Hi")
    assert (session.decide("legal"), session.status) == ([], "paused")
    assert session.decide("money") == ["Bye"]


def test_a_question_is_answered_while_another_branch_sleeps():
    flow = draw(
        "start -> nap -> nudge -> end",
        "start -> name -> end",
        start=start(),
        nap=node("sleep", seconds=60),
        nudge=say("Still here"),
        name=ask("Name?", "name"),
        end=end("Bye {{name}}"),
    )
    session = Offline(flow)
    assert (session.say("Hi"), session.status) == (["Name?"], "waiting")
    assert (session.say("Ida"), session.status) == ([], "paused")
    assert session.wait(60) == ["Still here", "Bye Ida"]


def test_many_joins_in_a_row_do_not_make_the_input_explode():
    nodes = {name: set_variables(x=1) for n in range(60) for name in (f"a{n}", f"b{n}", f"join{n}")}
    paths = [f"join{n - 1} -> {side}{n} -> join{n}" for n in range(1, 60) for side in "ab"]
    session = Offline(draw("start -> join0", *paths, "join59 -> end", start=start(), end=end(), **nodes))
    assert session.say("Hi") == ["Bye"]
    assert max(len(str(visit.input)) for visit in session.last.visits) < 300_000


@pytest.mark.parametrize(("results", "calls"), [((BUSY,), 3), ((BUSY, FINE), 2)])
def test_retries_are_extra_attempts(results, calls):
    session = Offline(
        chain(start(), node("http", url="https://shop.example", retryCount=2), end()), {"node2": results}
    )
    session.say("Hi")
    assert len(session.calls) == calls


def test_a_retry_waits_as_long_as_the_server_asks():
    results = {"node2": (StepError("http_status", "429", retry_after=7), FINE)}
    session = Offline(chain(start(), node("http", url="https://shop.example", retryCount=1), end()), results)
    assert session.say("Hi") == ["Bye"]
    assert session.clock == MONDAY + 7


def test_an_effect_that_may_have_happened_is_not_retried():
    post = node("http", **POST["data"], retryCount=3)
    session = Offline(chain(start(), post, end()), {"node2": StepError("timeout", "Slow.", uncertain=True)})
    session.say("Hi")
    assert (session.error, len(session.calls)) == ("timeout", 1)


def test_an_operator_can_retry_a_failed_run_until_the_user_moves_on():
    flow = chain(start(), tool("charge"), POST, end())
    session = Offline(flow, {"node3": (BUSY, BUSY, FINE)})
    session.say("Hi")
    first = session.last.seq
    session.send(Retry(first))
    with pytest.raises(Rejected):
        session.send(Retry(first))
    assert session.send(Retry(session.last.seq)) == ["Bye"]
    assert len(session.called("node2")) == 1


def test_an_endless_error_route_ends_in_one_step_limit():
    paths = (
        "start -> post -> end",
        "post.error -> again.true -> post",
        "again.false -> end",
        "again.error -> end",
    )
    session = Offline(
        draw(*paths, start=start(), post=POST, again=condition("sys.now", "exists"), end=end()),
        {"post": BUSY},
    )
    assert len(session.say("Hi")) == 1
    assert session.error == "step_limit"


def test_the_step_budget_starts_again_with_every_answer():
    session = Offline(
        draw("start -> word -> word", start=start(), word=ask("Word?", "word")), limits=Limits(steps=3)
    )
    assert session.say(*["more"] * 200) == ["Word?"]


def test_variables_past_their_limit_are_refused_whole():
    session = Offline(
        chain(start(), set_variables(small=1, big="x" * 200), end()), limits=Limits(variable_bytes=100)
    )
    session.say("Hi")
    assert (session.error, session.values) == ("too_large", {})
    assert "LITEBOT_MAX_VARIABLE_BYTES" in session.last.summary.error.message


def test_an_escalated_conversation_can_be_taken_over_and_handed_back():
    session = Offline(chain(start(), end("One moment", endType="escalate")))
    session.say("Hi")
    session.send(OperatorMessage("Sam here"))
    assert (session.say("Thanks"), session.status) == ([], "handoff")
    session.send(Release())
    assert session.say("Hi") == ["One moment"]


@pytest.mark.parametrize(
    ("fields", "said", "calls"), [({"allow": True}, "real", 1), ({"result": "made up"}, "made up", 0)]
)
def test_a_preview_can_stop_before_an_effect(fields, said, calls):
    session = Offline(
        chain(start(), say("Ordering"), tool("order"), end("{{input.text}}")), {"node3": "real"}
    )
    session.state.confirm_effects = True
    assert (session.say("Hi"), session.status, session.calls) == (["Ordering"], "paused", [])
    ((_, wait),) = session.state.waiting()
    assert session.send(Settle(wait.id, **fields)) == [said]
    assert len(session.calls) == calls
