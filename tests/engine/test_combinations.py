"""Features that meet: repair with sub-flows and timers, branches with failures, forms' leftovers."""

import asyncio

import pytest

from flows.engine.calls import HttpResponse, ToolSpec
from flows.engine.errors import StepError
from flows.engine.limits import Limits
from tests.support.flows import ask, chain, condition, draw, end, node, say, set_variables, start, tool
from tests.support.offline import Offline, late

TIMED_OUT = StepError("timeout", "Slow.", uncertain=True)


# Branches


def test_trying_one_branch_again_never_repeats_the_effect_of_another():
    flow = draw(
        "start -> greet -> end",
        "start -> pay -> end",
        start=start(),
        greet=node("message", content="Greet", waitForReply=False),
        pay=node("http", method="POST", url="https://shop.example/pay"),
        end=end(),
    )
    session = Offline(flow, {"greet": StepError("model_unavailable", "Down."), "pay": TIMED_OUT})
    session.say("Hi")
    assert (session.error, session.state.run.aborted) == ("model_unavailable", True)


@pytest.mark.parametrize("slow", [tool("slow"), node("sleep", seconds=1)])
def test_a_message_goes_out_though_another_branch_was_just_storing_its_call(slow):
    flow = draw(
        "start -> first -> note -> end",
        "start -> slow -> end",
        start=start(),
        first=set_variables(a=1),
        note=say("One moment"),
        slow=slow,
        end=end(),
    )
    session, sent, turns = Offline(flow), [], []
    turn_for = session.turn_for

    async def checkpoint():
        stored = [message.text for message in turns[-1].outbox]
        await late(None, 10)(None)
        sent.extend(stored)

    async def wait(_):
        await late(None, 50)(None)
        sent.append("slow step ended")

    session.turn_for = lambda record: turns.append(turn_for(record)) or turns[-1]
    session.checkpoint, session.sleep, session.results = checkpoint, wait, {"slow": [wait]}
    session.say("Hi")
    assert "One moment" in sent[: sent.index("slow step ended")]


@pytest.mark.parametrize("paths", [("a -> end", "b -> end"), ("a -> end", "b -> other")])
def test_branches_cannot_pass_the_variable_limit_together(paths):
    nodes = {"a": set_variables(a="x" * 60), "b": set_variables(b="x" * 60), "end": end(), "other": end()}
    session = Offline(
        draw("start -> a", "start -> b", *paths, start=start(), **nodes), limits=Limits(variable_bytes=100)
    )
    session.say("Hi")
    assert (session.error, list(session.values)) == ("too_large", ["a"])


def test_text_that_doubles_in_a_loop_meets_a_limit():
    flow = draw(
        "start -> twice -> again.true -> twice",
        "again.false -> end",
        start=start(),
        twice=node("textOutput", text="{{input.text}}{{input.text}}"),
        again=condition("input.text", "exists"),
        end=end(),
    )
    session = Offline(flow, limits=Limits(response_bytes=100, steps=30))
    session.say("Hi")
    assert session.error == "too_large"


# Repair


def test_an_answer_from_a_finished_sub_flow_can_be_changed_by_name():
    flow = chain(start(), node("triggerFlow", botId="address"), ask("Pet?", "pet"), end("{{city}} {{pet}}"))
    session = Offline(flow, others={"address": chain(start(), ask("City?", "city"), node("output"))})
    assert session.say("Hi", "Riga", "change my city") == ["City?"]
    assert session.say("Oslo", "cat") == ["Oslo cat"]


def test_an_ended_conversation_can_be_started_over_in_words():
    session = Offline(chain(start(), ask("Name?", "name"), end()))
    assert session.say("Hi", "Ida", "Hello again") == ["Bye"]
    assert (session.say("Start over"), session.values) == (["Name?"], {"name": "Ida"})


def test_a_slash_command_is_never_an_answer():
    session = Offline(chain(start(), ask("Name?", "name"), end()))
    assert session.say("Hi", "/change nmae") == ["I can't change that answer now.", "Name?"]
    assert session.say("/changelog") == ["Bye"]


@pytest.mark.parametrize("words", ["Street in {{city}}?", "Street in {{input.text}}?"])
def test_a_message_that_stands_for_a_question_is_asked_again_if_its_words_changed(words):
    street = node("userInput", saveAsVariable="street")
    flow = chain(start(), ask("City?", "city"), say(words), street, ask("Floor?", "floor"), end())
    assert Offline(flow).say("Hi", "Riga", "Elm", "change my city", "Oslo") == ["Street in Oslo?"]


def test_a_kept_answer_that_went_unused_does_not_fill_the_next_order():
    flow = draw(
        "start -> how -> far.true -> street -> sure -> order -> how",
        "far.false -> sure",
        start=start(),
        how=ask("How?", "how"),
        far=condition("how", "equals", "delivery"),
        street=ask("Street?", "street"),
        sure=ask("Sure?", "sure", inputType="yesNo"),
        order=tool("order"),
    )
    session = Offline(flow)
    assert session.say("Hi", "delivery", "Elm", "change my how", "pickup", "yes", "delivery") == ["Street?"]


def test_a_kept_answer_survives_a_sub_flow_that_has_the_same_node_ids():
    flow = chain(
        start(), ask("Name?", "name"), node("triggerFlow", botId="b"), ask("Pet?", "pet"), ask("Age?", "age")
    )
    other = draw(
        "start -> new.true -> node4 -> out",
        "new.false -> out",
        start=start(),
        new=condition("name", "equals", "Eva"),
        node4=ask("City?", "city"),
        out=node("output"),
    )
    session = Offline(flow, others={"b": other})
    assert session.say("Hi", "Ida", "cat", "change my name", "Eva", "Oslo") == ["Age?"]


def test_going_back_does_not_reopen_an_approval_that_timed_out():
    flow = draw(
        "start -> boss -> end",
        "start -> name -> pet -> end",
        start=start(),
        boss=node("approval", timeoutSeconds=60),
        name=ask("Name?", "name"),
        pet=ask("Pet?", "pet"),
        end=end(),
    )
    session = Offline(flow)
    session.say("Hi", "Ida")
    session.wait(60)
    assert session.say("/back")[1:] == ["Pet?"]


@pytest.mark.parametrize(("idempotent", "asked"), [(True, "Note?"), (False, "Size?")])
def test_a_choice_before_a_tool_is_kept_only_if_the_tool_is_safe_to_repeat(idempotent, asked):
    flow = draw(
        "start -> name -> size -> big.false -> note -> end",
        "big.true -> price -> note",
        start=start(),
        name=ask("Name?", "name"),
        size=ask("Size?", "size", options=["S", "L"]),
        big=condition("size", "equals", "L"),
        price=tool("price"),
        note=ask("Note?", "note"),
        end=end(),
    )
    session = Offline(flow)
    session.tool = lambda name: asyncio.sleep(0, ToolSpec(name, "", {}, idempotent=idempotent))
    assert session.say("Hi", "Ida", "S", "change my name", "Eva") == [asked]


# What is passed along


def test_a_models_text_is_still_said_after_a_sub_flow_passed_it_along():
    flow = chain(node("input"), node("llm"), node("triggerFlow", botId="log"), node("output"))
    log = chain(node("input"), set_variables(logged=True), node("output"))
    assert Offline(flow, {"node2": "Hello"}, {"log": log}).say("Hi") == ["Hello"]


def test_the_requests_input_outlasts_a_start_that_waits():
    session = Offline(chain(start(messageContent="Hello", waitForReply=True), end("{{input.order}}")))
    session.say("Hi", input={"order": 7})
    assert session.say("Well?") == ["7"]


def test_a_start_that_generates_takes_retries():
    results = {"node1": (StepError("model_unavailable", "Busy."), "Hello")}
    assert Offline(chain(start(content="Greet", retryCount=1), end()), results).say("Hi") == ["Hello"]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("UO_Data.input.text = UO_Data.input.text.toUpperCase()", ["OK"]),
        ("if (UO_Data.input.text === 'no') {\nUO_Data.input.text = 'Sorry'\n}", []),
        ("if (UO_Data.input.text === 'no') UO_Data.input.text = 'Sorry'", []),
        ("if (UO_Data.input.text) UO_Data.input.text = UO_Data.input.text.toUpperCase()", ["OK"]),
        ("const { input } = UO_Data; input['text'] = 'OK'", ["OK"]),
        ("Object.assign(UO_Data.input, { text: 'OK' })", ["OK"]),
        ("UO_Data.input = { text: UO_Data.input.text.toUpperCase() }", ["OK"]),
        ("UO_Data.input = { ...UO_Data.input, seen: true }", []),
        ("const note = `\nUO_Data.input.text = 1`", []),
    ],
)
def test_output_says_what_a_script_wrote_even_if_that_changed_nothing(script, said):
    assert Offline(chain(node("input"), node("code", script=script), node("output"))).say("OK") == said


# What a form leaves behind


def test_an_empty_output_schema_is_none():
    flow = chain(node("input"), node("llm", outputSchema={}), node("output"))
    assert Offline(flow, {"node2": "Hello"}).say("Hi") == ["Hello"]


def test_a_source_form_may_keep_the_field_of_another_source():
    parameters = {
        "a": {"source": "userInput", "variable": "city", "value": ""},
        "b": {"source": "static", "value": 1, "variable": "city"},
        "c": {"source": "static", "value": 1, "unit": "kg"},
    }
    session = Offline(chain(start(), set_variables(city="Oslo"), tool("find", parameters), end()))
    session.say("Hi")
    assert session.called("node3")[0].arguments == {"a": "Oslo", "b": 1, "c": parameters["c"]}


def test_the_hidden_body_of_a_get_is_not_sent():
    get = node("http", url="https://shop.example", body={"card": "1234"})
    session = Offline(chain(start(), get, end()), {"node2": HttpResponse(200)})
    session.say("Hi")
    assert session.called("node2")[0].body is None


def test_the_hidden_bounds_of_another_type_of_answer_are_ignored():
    session = Offline(chain(start(), ask("Mail?", "mail", inputType="email", minimum=3), end("{{mail}}")))
    assert session.say("Hi", "a@example.com") == ["a@example.com"]


def test_a_question_takes_the_editors_output_variable():
    flow = chain(start(), node("userInputNode", question="City?", outputVariable="city"), end("{{city}}"))
    assert Offline(flow).say("Hi", "Oslo") == ["Oslo"]


def test_a_schemas_patterns_are_javascripts():
    schema = {"type": "string", "pattern": r"^(?<word>[a-z]+)$"}
    flow = chain(node("input"), node("llm", outputSchema=schema), end("{{input.json}}"))
    assert Offline(flow, {"node2": '"yes"'}).say("Hi") == ["yes"]
