"""A turn that dies after any of its commits ends as it would have, and repeats no effect."""

import asyncio
from collections import Counter

import pytest
from msgspec import json

from flows.engine import delivery
from flows.engine.calls import ModelReply, ToolRequest
from flows.engine.errors import StepError
from flows.engine.events import UserMessage
from flows.engine.record import TurnRecord
from flows.engine.state import State
from flows.engine.turn import new_record
from flows.engine.variables import Variables
from tests.support.flows import ask, chain, draw, end, node, say, set_variables, start, tool
from tests.support.offline import Offline, late


def model(call):
    if call.messages[-1].role == "tool":
        return "Found it"
    return ModelReply("Looking", [ToolRequest("1", "find", {}), ToolRequest("2", "find", {})])


def session_with(idempotent):
    def call(name):
        return tool(name, idempotent=idempotent, saveResultAs=name)

    flow = draw(
        "start -> think -> join -> name -> end",
        "think -> find -> fetch -> back",
        "start -> first -> note -> inner -> join",
        "inner.error -> sorry -> join",
        "start -> nap -> last -> join",
        start=start(messageContent="Hello"),
        think=node("llm", speak=True),
        find=node("modelTool", name="find"),
        fetch=call("fetch"),
        back=node("catchUp"),
        first=call("first"),
        note=say("Got {{first}}"),
        inner=node("triggerFlow", botId="inner"),
        sorry=say("Sorry: {{input.error.code}}"),
        nap=node("sleep", seconds=1),
        last=set_variables(first="last"),
        join=say("{{first}} {{fetch}} {{deep}}"),
        name=ask("Name?", "name"),
        end=end(),
    )
    inner = chain(start(), call("deep"), say("Inside"), node("http", url="https://shop.example"), end())
    results = {"think": model, "fetch": late(1, 9), "first": late(2, 3), "node2": late(3, 20)}
    return Offline(flow, results | {"node4": StepError("http_status", "503")}, {"inner": inner})


def commits_of(session):
    """Runs the first turn, and returns its record and what each commit stored."""
    record, commits = new_record(session.state, UserMessage("Hi"), session.clock), []

    async def checkpoint():
        stored = json.encode(session.state), json.encode(record), dict(session.variables.encoded)
        commits.append(stored)
        await late(None, 2)(None)

    session.checkpoint = checkpoint
    asyncio.run(delivery.deliver(session.turn_for(record)))
    return record, commits


def recovered(commit, idempotent):
    session, record = session_with(idempotent), json.decode(commit[1], type=TurnRecord)
    session.state, session.variables = json.decode(commit[0], type=State), Variables(commit[2].items())
    asyncio.run(delivery.recover(session.turn_for(record)))
    return session, record


def test_safe_calls_are_repeated_and_the_turn_comes_out_the_same():
    whole = session_with(True)
    expected, commits = commits_of(whole)
    assert len(commits) > 6
    assert [message.text for message in expected.messages][-3:] == ["Sorry: http_status", "last 1 3", "Name?"]
    for commit in commits:
        session, record = recovered(commit, True)
        assert (record.messages, session.values) == (expected.messages, whole.values)


@pytest.mark.parametrize(("node_id", "times"), [("first", 1), ("fetch", 2), ("node2", 1)])
def test_an_effect_that_a_commit_knows_of_is_not_sent_again(node_id, times):
    for commit in commits_of(session_with(False))[1]:
        state, before = json.decode(commit[0], type=State), json.decode(commit[1], type=TurnRecord)
        begun = Counter(visit.node for visit in before.visits if visit.calls)
        begun.update(branch.node for _, branch in state.run.frame.walk() if branch.journal)
        session, _ = recovered(commit, False)
        assert begun[node_id] + len(session.called(node_id)) <= times
