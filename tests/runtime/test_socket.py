import json
import secrets

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed

from tests.support.conversations import texts
from tests.support.flows import ask, chain, draw, end, node, say, start, tool
from tests.support.waiting import wait_for

FORM = chain(start(), ask("Name?", "name"), ask("City?", "city"), end("{{name}} of {{city}}"))


def slow(mark="", seconds=0.5, name="recordAsync"):
    return tool(name, {"text": mark, "seconds": seconds})


def heard(chat):
    return [frame["text"] for frame in chat.frames if frame["type"] == "message"]


def test_messages_sent_at_once_answer_in_order(server):
    flow = chain(
        start(), ask("Name?", "name"), slow(seconds=0.2), ask("City?", "city"), end("{{name}} of {{city}}")
    )
    with server.socket(flow) as chat:
        chat.say("Hi")
        chat.post("Ida")
        chat.post("Riga")
        assert [texts(chat.expect("turn")) for _ in range(2)] == [["City?"], ["Ida of Riga"]]


def test_on_uvicorn_a_burst_of_short_and_long_frames_keeps_its_order(new_server):
    server = new_server("--server", "uvicorn").start()
    flow = draw("start -> ask -> echo -> ask", start=start(), ask=ask("Next?", "a"), echo=say("{{a}}"))
    words = [f"{number}" * (5000 if number % 3 else 1) for number in range(40)]
    with server.socket(flow) as chat:
        chat.say("Hi")
        for word in words:
            chat.post(word)
        assert [texts(chat.expect("turn")) for _ in words] == [[word, "Next?"] for word in words]
    assert heard(chat)[1::2] == words


def test_a_reply_may_be_larger_than_a_request(server):
    fill = node("code", script="UO_Data.input.text = 'x'.repeat(900000)")
    with server.socket(chain(start(), fill, end("{{input.text}}" * 6))) as chat:
        assert len(chat.turn("Hi")["response"]) == 5_400_000


def test_a_message_comes_before_a_slow_step_ends_and_resume_brings_the_rest_once(server):
    with server.socket(
        chain(start(), say("One"), slow(seconds=2), say("Two"), ask("Three?", "a"), end())
    ) as chat:
        chat.post("Go")
        first = chat.expect("message")
        session = first["sessionId"]
        assert server.editor.get(f"/api/sessions/{session}").json()["data"]["status"] == "running"
    with server.socket() as later:
        later.send("resume", sessionId=session, after=first["seq"])
        later.expect("turn")
        assert later.say("x", sessionId=session) == ["Bye"]
    assert heard(later) == ["Two", "Three?", "Bye"]


def test_another_socket_hears_a_turn_without_its_trace_or_details(server):
    bot = server.create_bot(chain(start(), ask("Name?", "name"), tool("missing"), end()), public=True)
    with server.socket(bot, headers={}) as user, server.socket() as operator:
        session = user.turn("Hi")["sessionId"]
        operator.turn("Ida", sessionId=session, trace=True, messageId="m")
        assert user.expect("turn")["error"] == {"code": "unknown_tool"}
    assert {frame["type"] for frame in user.frames} == {"message", "turn"}
    assert [frame["messageId"] for frame in user.frames if frame.get("role") == "user"] == ["m"]


def test_cancel_aborts_the_turn_and_reports_the_effect_that_it_cut_short(server):
    mark = secrets.token_hex(4)
    with server.socket(chain(start(), ask("Go?", "go"), slow(mark, 30), end())) as chat:
        chat.say("Hi")
        chat.post("yes")
        wait_for(lambda: server.tool_calls(mark))
        chat.send("cancel", sessionId=chat.session_id)
        assert chat.expect("turn")["error"]["code"] == "cancelled"
        assert chat.say("Again") == ["Go?"]
    inbox = server.editor.get("/api/inbox", params={"sessionId": chat.session_id}).json()["data"]
    assert [entry["kind"] for entry in inbox] == ["unknown"]


def test_a_timer_begins_a_turn_on_the_socket(server):
    flow = chain(start(), ask("There?", "there", timeoutSeconds=0.3), end())
    with server.socket(flow) as chat:
        assert chat.turn("Hi")["status"] == "waiting"
        assert chat.expect("turn")["status"] == "ready"


@pytest.mark.parametrize("name", ["record", "recordAsync"])
def test_a_slow_tool_holds_up_nobody_else(server, name):
    mark = secrets.token_hex(4)
    with server.socket(chain(start(), slow(mark, 5, name), end("Slow"))) as chat:
        chat.post("Hi")
        wait_for(lambda: server.tool_calls(mark))
        chat.send("message", botId=server.create_bot(chain(start(), slow("", 0, name), end("Quick"))))
        assert chat.expect("turn")["response"] == "Quick"


def test_the_admin_cookie_is_ignored_from_another_origin(server):
    cookie = {"Cookie": f"sessionid={server.admin.cookies['sessionid']}"}
    with server.socket(FORM, headers=cookie | {"Origin": server.url}) as chat:
        assert chat.say("Hi") == ["Name?"]
    with server.socket(FORM, headers=cookie | {"Origin": "https://other.example"}) as chat:
        chat.post("Hi")
        assert chat.expect("error")["code"] == "not_authenticated"


def test_a_wrong_token_is_told_so_and_the_socket_closed(server):
    with server.socket(headers={"Authorization": "Bearer wrong"}) as chat:
        assert chat.expect("error")["code"] == "not_authenticated"
        with pytest.raises(ConnectionClosed):
            chat.expect("turn")


leaves = st.none() | st.booleans() | st.integers() | st.text(max_size=8)
values = st.recursive(
    leaves,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)
fields = [
    "sessionId",
    "sessionToken",
    "message",
    "messageId",
    "after",
    "restart",
    "input",
    "variables",
    "trace",
]
frames = st.fixed_dictionaries(
    {"type": st.sampled_from(["message", "resume", "other"])}, optional=dict.fromkeys(fields, values)
)


def test_every_frame_gets_an_answer_and_none_a_server_error(server):
    bot = server.create_bot(chain(node("input"), node("output", text="{{input}}")))
    with server.socket() as chat:

        @settings(max_examples=250, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
        @given(
            frames.map(lambda frame: json.dumps(frame | {"botId": bot}))
            | st.text(max_size=9)
            | st.binary(max_size=9)
        )
        def send(frame):
            chat.connection.send(frame or " ")
            while (answer := json.loads(chat.connection.recv(20)))["type"] not in (
                "turn",
                "error",
                "resumed",
            ):
                pass
            assert answer.get("code") != "server_error"

        send()
        assert chat.say("Still there?", botId=bot)
