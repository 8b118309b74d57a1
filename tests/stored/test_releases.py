"""What each release stored opens in this one, and its sessions go on."""

import gzip

import pytest

from tests.stored.make import RELEASES
from tests.support.conversations import data_of
from tests.support.server import Server


@pytest.fixture(scope="module", params=sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def upgraded(release, stand_ins):
    server = Server(DATABASE_URL="", **stand_ins)
    server.data.mkdir()
    (server.data / "litebot.sqlite3").write_bytes(
        gzip.decompress((release / "litebot.sqlite3.gz").read_bytes())
    )
    with server:
        yield server
        assert "Traceback" not in server.log


def transcript(chat):
    return [message["text"] for message in chat.messages()]


def approve(server, name):
    [approval] = data_of(server.editor.get("/api/approvals", params={"sessionId": name}))
    server.create(f"/api/approvals/{approval['id']}/decide", approved=True, comment="Granted")


def test_a_waiting_session_keeps_its_answers_its_replies_and_its_version(upgraded):
    chat = upgraded.talk("order", sessionId="waiting")
    assert chat.say("Large", messageId="Large") == ["How many?"]
    assert chat.say("Ada") == ["2 Large for Ada"]
    assert transcript(chat)[:4] == ["Hi", "Which size?", "Large", "How many?"]
    assert len(data_of(upgraded.editor.get("/api/sessions/waiting/turns"))) == 4
    assert upgraded.talk("order").say("Hi") == ["Closed"]


def test_a_session_can_go_back_to_an_earlier_answer(upgraded):
    chat = upgraded.talk("order", sessionId="going-back")
    assert chat.say("change my size")[-1] == "Which size?"
    assert chat.say("Small") == ["Your name?"]
    assert chat.say("Ada") == ["2 Small for Ada"]


def test_an_approval_can_be_decided(upgraded):
    approve(upgraded, "approval")
    assert transcript(upgraded.talk("approval", sessionId="approval"))[-1] == "Granted"


def test_a_handoff_can_be_handed_back(upgraded):
    upgraded.create("/api/sessions/handoff/release")
    assert transcript(upgraded.talk("handoff", sessionId="handoff"))[-1] == "Welcome back"


def test_parallel_branches_in_a_sub_flow_meet_and_return(upgraded):
    approve(upgraded, "sub-flow")
    chat = upgraded.talk("sub-flow", sessionId="sub-flow")
    assert chat.say("1 Quay Road") == ["Both are in", "checked, 1 Quay Road"]


def test_a_question_inside_a_tool_call_answers_the_model(upgraded, model):
    model.will("It rains there.")
    assert upgraded.talk("tool-call", sessionId="tool-call").say("Bergen") == ["It rains there."]
    [request] = model.requests
    assert "Bergen" in request.texts("tool")[0]


@pytest.mark.parametrize(("name", "said"), [("sleeping", ["Good morning"]), ("crash", ["Wait", "Done"])])
def test_a_due_timer_and_an_interrupted_turn_carry_on_by_themselves(upgraded, name, said):
    chat = upgraded.talk(name, sessionId=name)
    chat.wait_for_status("ended")
    assert transcript(chat) == ["Hi", *said]


def test_a_timer_that_is_not_due_sleeps_on(upgraded):
    assert upgraded.talk("long-sleep", sessionId="long-sleep").turn("Awake?")["status"] == "paused"


def test_an_export_is_valid_and_runs(upgraded, release):
    upgraded.run("flow", "check", release / "export.json")
    bot = data_of(upgraded.editor.post("/api/bots", content=(release / "export.json").read_bytes()))
    chat = upgraded.talk(bot["id"])
    assert [chat.say(text) for text in ("Hi", "small", "3", "Ada")][-1] == ["3 Small for Ada"]
