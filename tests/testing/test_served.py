"""Flow tests over the API: running them, making them of sessions, and what they keep from going live."""

import json

import pytest

from tests.support.conversations import data_of
from tests.support.flows import ask, chain, end, flow_bot, node, start, tool
from tests.testing import scenarios

GREETS = {"name": "Greets", "turns": [{"open": True, "bot": "Hello"}]}


def greeter(text):
    return chain(start(), end(text))


def run(server, **bot):
    return server.create("/api/flow-tests/run", bot=bot)


def captured(server, chat, **fields):
    return server.create("/api/flow-tests/from-session", sessionId=chat.session_id, **fields)


def test_a_failing_test_stops_a_publish_but_not_a_draft_or_a_forced_one(server):
    bot = server.create_bot(greeter("Hello"), tests=[GREETS])
    path, change = f"/api/bots/{bot}", {"_visualFlow": greeter("Howdy")}
    refused = server.editor.put(path, json=change)
    error = refused.json()["error"]
    assert (refused.status_code, error["code"]) == (409, "tests_failed")
    assert error["results"][0]["failure"]["actual"] == ["Howdy"] and '"Greets", turn 1' in error["message"]
    assert data_of(server.editor.get(path))["version"] == 1

    assert data_of(server.editor.put(path, json=change | {"publish": False}))["liveVersion"] == 1
    assert server.editor.post(f"{path}/versions/2/publish", json={}).status_code == 409
    assert server.talk(bot).say() == ["Hello"]
    assert server.create(f"{path}/versions/2/publish", force=True)["liveVersion"] == 2


@pytest.mark.parametrize("more", [{}, {"publish": False}, {"force": True}, {"_visualFlow": greeter("Hi")}])
def test_tests_that_cannot_be_read_are_not_saved(server, more):
    bot = server.create_bot(greeter("Hello"), tests=[GREETS])
    refused = server.editor.put(f"/api/bots/{bot}", json={"tests": [{"name": "Half done"}], **more})
    assert (refused.status_code, refused.json()["error"]["code"]) == (400, "invalid_tests")
    assert data_of(server.editor.get(f"/api/bots/{bot}/export"))["tests"] == [GREETS]


def test_a_stored_bot_fills_in_what_the_body_leaves_out(server):
    bot = server.create_bot(greeter("Hello"), tests=[GREETS])
    assert run(server, id=bot)["passed"] == 1
    assert run(server, id=bot, _visualFlow=greeter("Howdy"))["failed"] == 1
    assert run(server, **flow_bot(greeter("Hello"), id="unsaved"))["coverage"]["covered"] == 0


@pytest.mark.parametrize("scenario", scenarios.ALL)
def test_a_real_conversation_becomes_a_test_that_passes(server, api, scenario):
    bot, chat = scenario(server, api)
    test = captured(server, chat)
    (result,) = run(server, id=bot, tests=[test])["results"]
    assert result["failure"] is None
    assert chat.session_id not in json.dumps(test)
    real = data_of(server.editor.get(f"/api/chat/{chat.session_id}/messages"))
    said = [message["text"].replace(chat.session_id, "test-session") for message in real]
    # A test ends before a turn that was cancelled.
    assert [line["text"] for line in result["transcript"]] == (
        said[:2] if scenario is scenarios.cancels else said
    )


def test_a_preview_becomes_a_plain_test_with_the_result_that_the_operator_supplied(server):
    flow = chain(
        start(), ask("What?", "item"), tool("record", {"text": "{{item}}"}), end("Got {{input.result}}")
    )
    chat = server.preview(flow, confirmEffects=True)
    chat.say()
    (held,) = chat.turn("tea")["waits"]
    assert len(captured(server, chat)["turns"]) == 1
    chat.say(settle={"id": held["id"], "result": 7})
    test = captured(server, chat, name="Tea")
    assert test.keys() == {"name", "now", "turns"}
    assert test["turns"] == [
        {"open": True, "bot": ["What?"], "path": ["node1", "node2"]},
        {
            "user": "tea",
            "calls": [{"tool": "record", "with": {"text": "tea"}, "result": 7}],
            "bot": ["Got 7"],
            "variables": {"item": "tea"},
            "path": ["node2", "node3", "node4"],
            "status": "ended",
        },
    ]


def test_a_skipped_sleep_and_a_models_answer_are_captured(server, model):
    model.will("Good morning")
    flow = chain(
        start(), node("sleep", seconds=3600), node("llm", provider="openai", prompt="Greet"), node("output")
    )
    chat = server.preview(flow)
    (sleep,) = chat.turn()["waits"]
    chat.say(settle={"id": sleep["id"]})
    test = captured(server, chat)
    assert (test["turns"][1]["wait"], test["turns"][1]["bot"]) == (True, ["Good morning"])
    assert run(server, **flow_bot(flow, tests=[test]))["passed"] == 1


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("run", {}, 400),
        ("run", {"bot": {"id": []}}, 400),
        ("run", {"bot": flow_bot(chain(start(), node("nonsense")))}, 400),
        ("run", {"bot": flow_bot(greeter("Hi"), tests=[[]])}, 400),
        ("from-session", {"sessionId": "nobody"}, 404),
        ("from-session", {"sessionId": None}, 400),
    ],
)
def test_a_bad_request_is_refused(server, path, body, status):
    assert server.editor.post(f"/api/flow-tests/{path}", json=body).status_code == status


def test_only_editors_may_test_and_replay(server):
    viewer = server.client(server.issue_token("viewer"))
    for path in ("/api/flow-tests/run", "/api/flow-tests/from-session", "/api/bots/any/replay"):
        assert [client.post(path, json={}).status_code for client in (server.anonymous, viewer)] == [401, 403]
