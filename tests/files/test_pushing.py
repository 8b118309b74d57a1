"""`flow push` and `flow pull`, against a running server."""

import json
import secrets

import pytest

from tests.importers.typebots import block, text, typebot
from tests.support.flows import chain, end, flow_bot, node, start


@pytest.fixture
def bot_id(server, monkeypatch):
    monkeypatch.setenv("LITEBOT_URL", server.url + "/")
    monkeypatch.setenv("LITEBOT_TOKEN", server.token)
    return f"pushed-{secrets.token_hex(4)}"


def saying(words):
    return chain(start(), end(words))


def test_a_draft_goes_live_with_the_next_push(server, flow, write, bot_id):
    assert flow("push", write(flow_bot(saying("One"), id=bot_id))).out.endswith("Version 1 is live.\n")
    file = write(flow_bot(saying("Two"), id=bot_id))
    assert flow("push", file, "--draft").out.endswith("Version 2 is a draft; version 1 is live.\n")
    assert server.talk(bot_id).say("Hi") == ["One"]
    assert flow("push", file).out.endswith("Version 2 is live.\n")
    assert server.talk(bot_id).say("Hi") == ["Two"]


def test_pull_push_pull_gives_the_same_file_and_no_new_version(flow, write, bot_id):
    tests = [{"name": "Greets", "turns": [{"user": "Hi", "bot": "Grüß dich"}]}]
    flow("push", write(flow_bot(saying("Grüß dich"), id=bot_id, tests=tests)))
    pulled = flow("pull", bot_id).out
    assert json.loads(pulled)["tests"] == tests
    assert flow("push", write(pulled)).out.endswith("Version 1 is live.\n")
    assert flow("pull", bot_id).out == pulled


def test_a_flow_file_leaves_the_settings_alone(flow, write, bot_id):
    flow("push", write(flow_bot(saying("One"), id=bot_id, name="Mine", metadata={"keywords": ["hi"]})))
    flow("push", write(saying("Two"), f"{bot_id}.json"))
    bot = json.loads(flow("pull", bot_id).out)
    assert (bot["name"], bot["metadata"]["keywords"], bot["_visualFlow"]) == ("Mine", ["hi"], saying("Two"))


def test_failing_tests_stop_a_push_unless_it_is_forced(flow, write, bot_id):
    tests = [{"name": "Greets", "turns": [{"user": "Hi", "bot": "Hello"}]}]
    file = write(flow_bot(saying("Bye"), id=bot_id, tests=tests))
    status, _, err = flow("push", file)
    assert (status, flow("pull", bot_id).status) == (1, 1)
    assert 'Test "Greets"' in err
    assert flow("push", file, "--force").status == 0


def test_refusals_name_their_cause(flow, write, bot_id, monkeypatch):
    file = write(chain(start(), node("htp"), end()))
    assert "[unknown_type, node node2]" in flow("push", file, "--id", bot_id).err
    monkeypatch.setenv("LITEBOT_TOKEN", "revoked")
    assert "does not accept LITEBOT_TOKEN" in flow("pull", bot_id).err
    monkeypatch.setenv("LITEBOT_URL", "no-scheme")
    assert "Check LITEBOT_URL" in flow("pull", bot_id).err
    monkeypatch.delenv("LITEBOT_TOKEN")
    assert "Set LITEBOT_TOKEN" in flow("pull", bot_id).err


def test_the_builders_import_gives_a_bot_that_can_be_saved(server):
    export = json.dumps(typebot(text("Hello"), block("Pixel")))
    data = server.anonymous.post("/api/visual-builder/import", json={"text": export}).json()["data"]
    assert len(data["notes"]) == 1
    assert server.talk(server.create("/api/bots", **data["bot"])["id"]).say("Hi") == ["Hello"]
    refused = server.anonymous.post("/api/visual-builder/import", json={"text": "{\n  oops"})
    assert refused.json()["error"]["message"].startswith("Line 2, column 3")
