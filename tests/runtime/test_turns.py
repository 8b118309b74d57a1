"""Turns over POST: order, repeats, versions, access and limits."""

import json
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.conversations import data_of
from tests.support.flows import ask, chain, end, flow_bot, node, say, start, tool

FORM = chain(start(), ask("Name?", "name"), ask("City?", "city"), end("{{name}} of {{city}}"))
ECHO = chain(node("input"), node("output", text="{{input.text}}"))


def code_of(response, status):
    assert response.status_code == status, response.text
    return response.json()["error"]["code"]


def test_one_message_id_places_one_order(server):
    mark = secrets.token_hex(4)
    chat = server.talk(
        chain(start(), ask("Sure?", "sure"), tool("record", {"text": mark, "seconds": 0.3}), end())
    )
    chat.say("Hi")
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: chat.turn("yes", messageId="one"), range(3)))
    assert replies == [replies[0]] * 3 and len(server.tool_calls(mark)) == 1
    assert code_of(chat.post("no", messageId="one"), 409) == "message_id_reused"


def test_a_repeated_id_changes_nothing_in_a_cached_session(server):
    chat = server.talk(FORM)
    chat.say("Hi")
    assert chat.say("Ida", messageId="a") == chat.say("Ida", messageId="a") == ["City?"]
    assert chat.variables() == {"name": "Ida"}


def test_a_message_does_not_answer_a_question_that_its_sender_has_not_seen(server):
    chat = server.talk(FORM)
    seen = chat.turn("Hi")["messages"][0]["seq"]
    assert chat.say("Ida", after=seen) == chat.say("Berg", after=seen) == ["City?"]
    assert "city" not in chat.variables()


def test_an_open_conversation_stays_on_its_version(server):
    bot = server.create_bot(FORM)
    chat = server.talk(bot)
    chat.say("Hi")
    data_of(server.editor.put(f"/api/bots/{bot}", json={"_visualFlow": ECHO}))
    assert chat.say("Ida") == ["City?"]
    assert server.talk(bot).say("Ida") == ["Ida"]


def test_two_processes_take_turns_in_one_session(new_server):
    server = new_server().start()
    with server.peer() as peer:
        bot = server.create_bot(FORM)
        here, there = server.talk(bot, sessionId="shared"), peer.talk(bot, sessionId="shared")
        assert [here.say("Hi"), there.say("Ida"), here.say("Riga")] == [["Name?"], ["City?"], ["Ida of Riga"]]


def test_an_erased_session_does_not_come_back(server):
    chat = server.talk(FORM)
    chat.say("Hi")
    data_of(server.editor.delete(f"/api/sessions/{chat.session_id}"))
    assert code_of(chat.post("Ida"), 404) == "unknown_session"


def test_a_new_bot_does_not_inherit_the_sessions_of_its_id(server):
    bot = server.create_bot(FORM, public=True)
    chat = server.talk(bot, client=server.anonymous)
    chat.say("Hi")
    data_of(server.editor.delete(f"/api/bots/{bot}"))
    server.create_bot(FORM, id=bot, public=True)
    assert chat.post("Ida").status_code == 404


@pytest.mark.parametrize("text", ["R&D <Labs>", "nul\0here", "𝒳 ﷽", "100%s %(a)s ?"])
def test_any_text_is_stored_and_comes_back_unchanged(server, text):
    chat = server.talk(ECHO)
    assert chat.say(text, variables={"it": text}) == [text]
    assert [message["text"] for message in chat.messages()] == [text, text]
    assert chat.variables() == {"it": text}


def test_a_long_transcript_comes_in_pages(server):
    with server.socket(ECHO) as chat:
        for number in range(230):
            chat.turn(str(number))
    url, texts = f"/api/chat/{chat.session_id}/messages", []
    while url:
        page = server.editor.get(url).json()
        url, texts = page.get("next"), texts + [message["text"] for message in page["data"]]
    assert texts == [str(number) for number in range(230) for _ in "ab"]


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [
        ({"message": 5}, 400, "message"),
        ({"message": "x" * 32_001}, 413, "LITEBOT_MAX_MESSAGE_CHARACTERS"),
        ({"messageId": ""}, 400, "messageId"),
        ({"after": -1}, 400, "after"),
        ({"variables": {"sys": 1}}, 400, '"sys"'),
        ({"variables": {"big": "x" * 2**20}}, 413, "LITEBOT_MAX_VARIABLE_BYTES"),
        ({"botId": "another"}, 409, "This session is with"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_the_session_as_it_was(server, fields, status, words):
    chat = server.talk(FORM)
    chat.say("Hi")
    response = server.editor.post("/api/chat", json={"sessionId": chat.session_id, "message": "Eve"} | fields)
    assert response.status_code == status and words in response.json()["error"]["message"]
    assert chat.say("Ida") == ["City?"]
    assert [message["text"] for message in chat.messages()] == ["Hi", "Name?", "Ida", "City?"]


def test_a_stream_that_is_refused_has_a_status(server):
    assert (
        code_of(server.editor.post("/api/chat", json={"botId": "nobody", "stream": True}), 404)
        == "unknown_bot"
    )


def test_a_stream_has_deltas_then_the_message_then_the_turn(server, model):
    model.will("Two words")
    body = {"botId": server.create_bot(provider="openai"), "message": "Hi", "stream": True}
    frames = [
        json.loads(line[5:]) for line in server.editor.post("/api/chat", json=body).text.split("\n\n") if line
    ]
    assert "".join(frame["text"] for frame in frames[:-2]) == frames[-2]["text"] == "Two words"
    assert [frame["type"] for frame in frames[-3:]] == ["delta", "message", "turn"]


def test_a_prompt_bot_remembers_the_conversation_and_sees_its_variables(server, model):
    chat = server.talk(server.create_bot(provider="openai", systemPrompt="Be brief."))
    chat.say("First", variables={"plan": "gold"})
    chat.say("Second")
    assert model.requests[-1].texts("user") == ["First", "Second"]
    assert "gold" in model.requests[-1].system


def test_anonymous_callers_share_a_daily_budget_of_model_calls(new_server, model):
    server = new_server(LITEBOT_MAX_ANONYMOUS_MODEL_CALLS=2).start()
    bot = server.create_bot(provider="openai", public=True)
    statuses = [server.talk(bot, client=server.anonymous).turn("Hi")["status"] for _ in range(3)]
    assert statuses == ["ready", "ready", "failed"]
    assert server.talk(bot).turn("Hi")["status"] == "ready"


# Who may


def test_a_session_token_opens_one_session_and_shows_no_details(server):
    flow = chain(start(), ask("Name?", "name"), tool("missing"), end())
    mine, other = server.talk(flow), server.talk(flow)
    mine.say("Hi"), other.say("Hi")
    token = server.create(f"/api/sessions/{mine.session_id}/token")["sessionToken"]

    def send(session, **fields):
        return server.anonymous.post(
            "/api/chat", json={"sessionId": session.session_id, "message": "Ida", **fields}
        )

    assert (send(mine).status_code, send(other, sessionToken=token).status_code) == (401, 401)
    assert data_of(send(mine, sessionToken=token))["error"] == {"code": "unknown_tool"}
    assert len(data_of(server.client(token).get(f"/api/chat/{mine.session_id}/messages"))) == 4


def test_a_site_needs_to_be_among_the_bots_origins(server):
    body = {"botId": server.create_bot(FORM, public=True, allowedOrigins=["https://shop.example"])}
    welcome = server.anonymous.post("/api/chat", json=body, headers={"Origin": "https://shop.example"})
    assert welcome.is_success and welcome.headers["Access-Control-Allow-Origin"] == "https://shop.example"
    refused = server.anonymous.post("/api/chat", json=body, headers={"Origin": "https://other.example"})
    assert (
        code_of(refused, 403) == "origin_not_allowed" and "Access-Control-Allow-Origin" not in refused.headers
    )


def test_the_admin_cookie_counts_only_with_csrf_and_from_this_origin(server):
    body = {"botId": server.create_bot(FORM)}
    assert server.admin.post("/api/chat", json=body).is_success
    assert server.admin.post("/api/chat", json=body, headers={"X-CSRFToken": ""}).status_code == 401
    assert (
        server.admin.post("/api/chat", json=body, headers={"Origin": "https://other.example"}).status_code
        == 401
    )


def test_a_foreign_host_name_is_refused(server):
    assert (
        code_of(server.editor.post("/api/chat", json={}, headers={"Host": "other.example"}), 400)
        == "bad_host"
    )


@pytest.mark.parametrize(
    ("scope", "chat", "trace", "preview", "transcript", "metrics"),
    [(None, 401, 403, 401, 401, 401), ("chat", 200, 403, 403, 200, 403), ("viewer", 403, 403, 403, 200, 200)],
)
def test_each_role_at_each_route_ahead_of_django(server, scope, chat, trace, preview, transcript, metrics):
    client, bot = server.client(scope and server.issue_token(scope)), server.create_bot(FORM)
    session = server.talk(bot).turn()["sessionId"]
    responses = [
        client.post("/api/chat", json={"botId": bot}),
        client.post("/api/chat", json={"botId": bot, "trace": True}),
        client.post("/api/chat/preview", json={"bot": flow_bot(FORM)}),
        client.get(f"/api/chat/{session}/messages"),
        client.get("/metrics"),
    ]
    assert [response.status_code for response in responses] == [chat, trace, preview, transcript, metrics]


# Routing


def test_keywords_choose_a_bot_and_switch_it_only_between_runs(server):
    group, bill, menu = (secrets.token_hex(4) for _ in range(3))
    asking = chain(start(), ask("Number?", "number"), node("output", text="Paid"))
    billing = server.create_bot(asking, metadata={"keywords": [bill], "routingGroup": group})
    kitchen = server.create_bot(
        ECHO, metadata={"keywords": [f"{menu} card", "菜单" + menu], "routingGroup": group}
    )
    first = data_of(server.editor.post("/api/chat", json={"message": f"My {bill.upper()}!"}))
    chat = server.talk(billing, sessionId=first["sessionId"])
    assert chat.turn(f"{menu} card")["botId"] == billing
    assert chat.turn(f"un{menu} card")["botId"] == billing
    chat.say("7")
    switched = chat.turn(f"请给我菜单{menu}吧")
    assert (switched["botId"], switched["botSwitched"]) == (kitchen, True)


# Previews


def test_a_preview_has_its_own_clock_and_can_skip_a_sleep(server):
    chat = server.preview(
        chain(start(), say("{{sys.today}}"), node("sleep", seconds=3600), end()), now="2031-05-04T10:00:00Z"
    )
    turn = chat.turn("Hi")
    assert (turn["response"], turn["status"]) == ("2031-05-04", "paused")
    assert [step["nodeId"] for step in turn["trace"]] == ["node1", "node2", "node3"]
    assert chat.say(settle={"id": turn["waits"][0]["id"]}) == ["Bye"]
