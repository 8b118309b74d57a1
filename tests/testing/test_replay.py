import pytest

from tests.support.flows import (
    ask,
    chain,
    condition,
    draw,
    end,
    flow_bot,
    node,
    say,
    set_variables,
    start,
    tool,
)
from tests.testing import scenarios

NODES = {
    "go": start(messageContent="Welcome"),
    "item": ask("What?", "item", options=["tea", "milk"]),
    "isTea": condition("item", "equals", "tea"),
    "order": tool("record", {"text": "{{item}}"}, saveResultAs="order"),
    "done": end("Ordered {{order.recorded}}"),
    "sorry": end("Sorry"),
}
PATHS = ("go -> item -> isTea.true -> order -> done", "isTea.false -> sorry")


def shop(*paths, **changed):
    return draw(*(paths or PATHS), **NODES | changed)


def replay(server, bot, **body):
    return server.create(f"/api/bots/{bot}/replay", **body)


def counts(report):
    return {key: report[key] for key in ("same", "different", "stale", "outdated") if report[key]}


@pytest.fixture(scope="module")
def busy_shop(server):
    """Two customers had tea, one wanted milk, and one only looked in."""
    bot = server.create_bot(shop())
    for answers in (["tea"], ["tea"], ["milk"], []):
        chat = server.talk(bot)
        for message in ("Hi", *answers):
            chat.say(message)
    return bot


@pytest.mark.parametrize("scenario", scenarios.ALL)
def test_a_conversation_is_the_same_on_the_flow_that_it_ran_on(server, api, scenario):
    bot, _ = scenario(server, api)
    made = len(api.requests), len(server.tool_calls())
    assert counts(replay(server, bot, version=1)) == {"same": 1}
    # With another version live, only the recording itself can vouch for the first.
    server.editor.put(f"/api/bots/{bot}", json={"_visualFlow": chain(start(), end("Closed"))})
    assert counts(replay(server, bot, version=1)) == {"same": 1}
    assert (len(api.requests), len(server.tool_calls())) == made


def test_model_results_are_replayed_until_the_prompt_changes(server, model):
    def flow(system):
        return chain(node("input"), node("llm", systemPrompt=system, useHistory=True), node("output"))

    model.will("One", "Two")
    bot, _ = scenarios.talk(server, flow("Be brief"), "Hi", "More", provider="openai")
    assert counts(replay(server, bot)) == {"same": 1}
    (changed,) = replay(server, bot, flow=flow("Be kind"))["conversations"]
    assert (changed["verdict"], changed["nodeId"]) == ("stale", "node2") and "prompt" in changed["reason"]
    assert len(model.requests) == 2


def test_a_changed_text_is_shown_side_by_side(server, busy_shop):
    report = replay(server, busy_shop, flow=shop(sorry=end("No milk today")))
    assert (report["total"], counts(report)) == (4, {"same": 3, "different": 1})
    assert report["byNode"] == [{"nodeId": "sorry", "count": 1}]
    (shown,) = report["conversations"]
    assert shown["reason"] == 'It says "No milk today", not "Sorry".'
    assert [(t["user"], t["before"], t["after"], t["differs"]) for t in shown["turns"]] == [
        ("Hi", ["Welcome", "What?"], ["Welcome", "What?"], False),
        ("milk", ["Sorry"], ["No milk today"], True),
    ]


@pytest.mark.parametrize(
    ("flow", "expected", "node_id"),
    [
        (shop(go=start(messageContent="Hello")), {"different": 4}, "go"),
        (shop(item=ask("What?", "item", options=["tea"])), {"different": 4}, "item"),
        (shop(isTea=condition("item", "equals", "gin")), {"same": 2, "different": 2}, "isTea"),
        (shop(isTea=condition("item", "exists")), {"same": 3, "stale": 1}, "order"),
        (shop(order=tool("record", {"text": "Cup of {{item}}"})), {"same": 2, "stale": 2}, "order"),
        (shop(order=set_variables(order={"recorded": "tea"})), {"same": 2, "different": 2}, "order"),
        (shop(sorry=end("Sorry", endType="escalate")), {"same": 3, "different": 1}, "sorry"),
        (shop(PATHS[0], "isTea.false -> new -> sorry", new=say("Hm")), {"same": 3, "different": 1}, "new"),
        (shop(PATHS[0], "isTea.false -> done"), {"same": 3, "different": 1}, "isTea"),
        (shop(PATHS[0], "isTea.false -> new -> sorry", new=set_variables(x=1)), {"same": 4}, None),
    ],
)
def test_an_edit_is_traced_to_its_node(server, busy_shop, flow, expected, node_id):
    calls = len(server.tool_calls())
    report = replay(server, busy_shop, flow=flow)
    assert counts(report) == expected
    assert [row["nodeId"] for row in report["byNode"]] == ([node_id] if node_id else [])
    stale = [shown["turns"][-1] for shown in report["conversations"] if shown["verdict"] == "stale"]
    assert all(turn["after"] is None and turn["differs"] for turn in stale)
    assert len(server.tool_calls()) == calls


def test_a_decision_finds_its_node_though_the_waits_are_numbered_otherwise(server):
    nodes = {"go": start(), "check": node("approval"), "done": end()}
    bot, chat = scenarios.talk(server, draw("go -> check -> done", **nodes), "Hi")
    scenarios.decide(server, chat, "check", True)
    draft = draw("go -> noop -> check -> done", noop=node("code", script="1"), **nodes)
    assert counts(replay(server, bot, flow=draft)) == {"same": 1}


def test_a_longer_time_out_is_a_difference(server, api):
    bot, _ = scenarios.timers(server, api)
    draft = server.editor.get(f"/api/bots/{bot}").json()["data"]["_visualFlow"]
    draft["nodes"][1]["data"]["timeoutSeconds"] = 600
    assert replay(server, bot, flow=draft)["byNode"] == [{"nodeId": "name", "count": 1}]


def test_an_edit_that_is_live_already_is_not_held_against_the_draft(server):
    bot, _ = scenarios.talk(server, shop(), "Hi", "tea")
    greeting = start(messageContent="Hello")
    server.editor.put(f"/api/bots/{bot}", json={"_visualFlow": shop(go=greeting)})
    assert counts(replay(server, bot, version=2)) == {"same": 1}
    report = replay(server, bot, flow=shop(go=greeting, done=end("Done")))
    assert report["byNode"] == [{"nodeId": "done", "count": 1}]

    server.editor.put(f"/api/bots/{bot}", json={"_visualFlow": shop(order=tool("lookUp", {"text": "x"}))})
    report = replay(server, bot, version=3)
    assert (report["total"], counts(report)) == (0, {"outdated": 1})


def test_the_limit_takes_the_latest_and_previews_do_not_count(server, busy_shop):
    server.create("/api/chat/preview", bot=flow_bot(shop(), id=busy_shop), message="Hi")
    assert replay(server, busy_shop)["total"] == 4
    assert counts(replay(server, busy_shop, flow=shop(done=end("Done")), limit=2)) == {"same": 2}


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        ({"version": 9}, 404, "not_found"),
        ({"version": 1, "flow": shop()}, 400, "invalid_request"),
        ({"limit": 0}, 400, "invalid_request"),
        ({"flow": {"nodes": [], "edges": []}}, 400, "invalid_flow"),
        ({"flow": shop(PATHS[0])}, 400, "invalid_flow"),
        ([], 400, "invalid_request"),
    ],
)
def test_a_bad_request_is_refused(server, busy_shop, body, status, code):
    response = server.editor.post(f"/api/bots/{busy_shop}/replay", json=body)
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)


def test_unsaved_settings_are_replayed_and_not_stored(server):
    bot = server.create_bot(chain(start(), end("It is {{sys.now}}")))
    server.talk(bot).say("Hi")
    assert counts(replay(server, bot, settings={"timeZone": "Asia/Tokyo"})) == {"different": 1}
    assert counts(replay(server, bot, settings={"description": "Tells the time"})) == {"same": 1}
    refused = server.editor.post(f"/api/bots/{bot}/replay", json={"settings": {"timeZone": "Mars"}})
    assert refused.status_code == 400 and "timeZone" in refused.json()["error"]["message"]
