"""What happens on one server reaches the sockets of the other, with or without Redis."""

import secrets

import pytest

from tests.support.conversations import data_of, texts
from tests.support.flows import ask, chain, draw, end, node, say, start, tool
from tests.support.waiting import wait_for

ECHO = draw("start -> ask -> echo -> ask", start=start(), ask=ask("Next?", "a"), echo=say("Got {{a}}"))


@pytest.fixture(scope="module", params=["up", "down", "restarted"], autouse=True)
def redis_is(cluster, request):
    if request.param == "down":
        cluster.redis.stop()
    elif request.param == "restarted":
        cluster.redis.stop()
        cluster.redis.start()
    yield request.param
    if request.param == "down":
        cluster.redis.start()


def heard(chat):
    """The messages' texts, with a full stop for the end of each turn."""
    return [frame.get("text", ".") for frame in chat.frames if frame["type"] in ("message", "turn")]


def test_messages_a_timer_and_an_approval_arrive_once_and_in_order(one, two):
    flow = draw(
        "start -> name -> approval -> more -> end",
        "more.timeout -> late",
        start=start(),
        name=ask("Name?", "name"),
        approval=node("approval", title="Let them in?"),
        more=ask("Anything else?", "more", timeoutSeconds=0.5),
        end=end(),
        late=end("Too late"),
    )
    with one.socket(flow) as here, two.socket() as there:
        session = here.turn("Hi")["sessionId"]
        there.send("resume", sessionId=session, after=2)
        there.expect("resumed")
        data_of(two.editor.post("/api/chat", json={"sessionId": session, "message": "Ada"}))
        [approval] = data_of(one.editor.get("/api/approvals", params={"sessionId": session}))
        data_of(two.editor.post(f"/api/approvals/{approval['id']}/decide", json={"approved": True}))
        for chat in (here, there):
            assert [chat.expect("turn")["status"] for _ in range(3)] == ["paused", "waiting", "ended"]
    assert heard(here) == ["Name?", ".", *heard(there)]
    assert heard(there) == ["Ada", ".", "Anything else?", ".", "Too late", "."]


def test_a_socket_that_speaks_before_the_news_has_come_misses_nothing(one, two):
    bot = one.create_bot(ECHO)
    with one.socket(bot) as chat:
        elsewhere = two.talk(bot, sessionId=chat.turn("Hi")["sessionId"])
        expected = ["Next?", "."]
        for number in range(5):
            elsewhere.say(f"there {number}")
            chat.post(f"here {number}")
            chat.expect("turn"), chat.expect("turn")
            expected += [f"there {number}", f"Got there {number}", "Next?", "."]
            expected += [f"Got here {number}", "Next?", "."]
    assert heard(chat) == expected


def test_a_turn_that_ends_in_silence_is_closed_before_the_next(one, two):
    bot = one.create_bot(
        chain(start(), ask("Go?", "go"), tool("lookUp", {"text": "", "seconds": 3.5}), node("output"))
    )
    with one.socket(bot) as chat, two.socket() as there:
        there.post("Yes", sessionId=chat.turn("Hi")["sessionId"])
        chat.expect("message"), chat.post("Again")
        assert [chat.expect("turn")["status"] for _ in range(2)] == ["ready", "waiting"]


def test_a_new_socket_is_not_sent_the_turns_that_its_server_had_missed(one, two):
    chat = one.talk(ECHO)
    chat.say("Hi")
    data_of(two.editor.post("/api/chat", json={"sessionId": chat.session_id, "message": "old"}))
    with one.socket() as later:
        assert later.say("new", sessionId=chat.session_id) == ["Got new", "Next?"]


def test_cancel_aborts_a_turn_on_the_other_server(one, two, redis_is):
    mark = secrets.token_hex(4)
    flow = chain(start(), ask("Go?", "go"), tool("recordAsync", {"text": mark, "seconds": 25}), end())
    with one.socket(flow) as running, two.socket() as other:
        session = running.turn("Hi")["sessionId"]
        running.post("yes")
        wait_for(lambda: one.tool_calls(mark))
        other.send("resume", sessionId=session)
        other.send("cancel", sessionId=session)
        assert other.expect("turn", timeout=10)["error"]["code"] == "cancelled"
        if redis_is == "up":
            assert running.expect("turn")["error"]["code"] == "cancelled"
        elif redis_is == "down":
            assert running.expect("error", timeout=10)["code"] == "taken_over"
        assert other.say("Again", sessionId=session) == ["Go?"]
    assert [each["kind"] for each in data_of(two.editor.get(f"/api/inbox?sessionId={session}"))] == [
        "unknown"
    ]


def test_a_publish_holds_on_the_other_server(one, two):
    bot = one.create_bot(chain(start(), end("First")))
    assert two.talk(bot).say("Hi") == ["First"]
    data_of(one.editor.put(f"/api/bots/{bot}", json={"_visualFlow": chain(start(), end("Second"))}))
    with two.socket() as chat:
        wait_for(lambda: chat.say("Hi", botId=bot, sessionId=None) == ["Second"], 5)


@pytest.mark.parametrize("reopened_on", ["one", "two"])
def test_an_erased_sessions_followers_hear_nothing_of_a_later_one_of_its_name(cluster, one, two, reopened_on):
    bot, name = one.create_bot(ECHO), secrets.token_hex(8)
    with one.socket(bot, sessionId=name) as chat:
        chat.say("Hi")
        witness = two.talk(bot, sessionId=chat.turn("Hi", botId=bot, sessionId=None)["sessionId"])
        assert two.editor.delete(f"/api/sessions/{name}").is_success
        later = getattr(cluster, reopened_on).talk(bot, sessionId=name)
        for text in ("Hi", "secret", "secret"):
            later.say(text)
        # By the second of these, any news of the later session would have come.
        for _ in range(2):
            witness.say("marker")
            assert texts(chat.expect("turn")) == ["Got marker", "Next?"]
        assert "secret" not in str(chat.frames)

        # Having been let into the later session, the socket follows it like any other.
        assert chat.say("mine", sessionId=name) == ["Got mine", "Next?"]
        later.say("theirs")
        assert texts(chat.expect("turn")) == ["Got theirs", "Next?"]
