"""What a client of OpenAI's protocol sends, and what it gets."""

import openai
import pytest

from tests.interfaces.front_ends import FrontEnd, approve, connect, user
from tests.support.conversations import data_of
from tests.support.flows import ask, chain, end, node, say, start
from tests.support.model import Answer
from tests.support.model_protocols import INPUT_TOKENS, OUTPUT_TOKENS

both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
ECHO = chain(node("input"), node("textOutput", text="<{{input.text}}>"), node("output"))


@pytest.fixture
def client(server):
    return connect(server)


def test_the_example_in_the_manual_orders_a_pizza(new_server, run_example):
    printed = run_example("openai.md", new_server("--demo").start())
    assert "What size?\n\n- Small\n- Medium\n- Large\n" in printed
    assert "2 × Large Margherita" in printed
    assert "Your order number is" in printed.splitlines()[-1]


def test_published_bots_are_models(server, client):
    live, draft = server.create_bot(ECHO, name="Echo"), server.create_bot(ECHO, publish=False)
    listed = [model.id for model in client.models.list()]
    assert live in listed and draft not in listed
    assert client.models.retrieve(live).name == "Echo"
    with pytest.raises(openai.NotFoundError) as refusal:
        client.models.retrieve("nobody")
    assert (refusal.value.code, refusal.value.param) == ("model_not_found", "model")
    with pytest.raises(openai.ConflictError, match="only drafts"):
        FrontEnd(client, draft).say("Hi")


def test_parts_are_joined_and_system_messages_left_out(server, client):
    chat = FrontEnd(
        client, server.create_bot(ECHO), [{"role": "system", "content": "Be brief."}], temperature=0
    )
    assert chat.say([{"type": "text", "text": "one"}, {"type": "text", "text": "two"}]) == "<one\ntwo>"


def test_usage_adds_up_the_model_calls_of_the_turn(server, client, model):
    model.will("Draft", "A fine day")
    flow = chain(node("input"), say("Thinking."), node("llm"), node("llm"), node("output"))
    request = {"model": server.create_bot(flow, provider="openai"), "messages": [user("Hi")]}
    whole = client.chat.completions.create(**request)
    assert (whole.usage.prompt_tokens, whole.usage.completion_tokens) == (2 * INPUT_TOKENS, 2 * OUTPUT_TOKENS)
    *chunks, last = client.chat.completions.create(
        **request, stream=True, stream_options={"include_usage": True}
    )
    assert (last.choices, last.usage) == ([], whole.usage)
    assert "".join(c.choices[0].delta.content or "" for c in chunks) == whole.choices[0].message.content


def test_a_repeat_has_the_usage_of_its_turn(server, client, model):
    request = {"model": server.create_bot(provider="openai"), "messages": [user("Hi")]}
    answers = [
        client.chat.completions.create(**request, extra_headers={"Idempotency-Key": "k"}) for _ in "12"
    ]
    assert [answer.usage.prompt_tokens for answer in answers] == [INPUT_TOKENS] * 2
    assert len(model.requests) == 1


def test_a_models_text_is_streamed_in_pieces(server, client, model):
    model.will("Un café, s'il vous plaît")
    with client.chat.completions.stream(
        model=server.create_bot(provider="openai"), messages=[user("Hi")]
    ) as stream:
        pieces = [event.delta for event in stream if event.type == "content.delta" and event.delta]
        assert stream.get_final_completion().choices[0].message.content == "Un café, s'il vous plaît"
    assert len(pieces) > 1


@both_ways
def test_a_failed_turn_apologises_and_can_be_regenerated(server, client, model, stream):
    chat = FrontEnd(client, server.create_bot(provider="openai"), stream=stream)
    chat.say("Hi")
    model.will(Answer("Half an answer", cut=True))
    assert "orry" in chat.say("And?")
    assert chat.details["status"] == "failed" and chat.details["error"]["message"]
    model.will("All of it")
    assert chat.back().say("And?") == "All of it"
    assert (chat.say("Again?"), chat.details["history"]) == ("All of it", "continued")


@both_ways
def test_what_was_said_during_a_pause_comes_with_the_next_answer(server, client, stream):
    flow = chain(
        start(), say("Checking."), node("approval"), say("Approved."), ask("IBAN?", "iban"), end("{{iban}}")
    )
    chat = FrontEnd(client, server.create_bot(flow), stream=stream)
    assert (chat.say("Refund me"), chat.details["status"]) == ("Checking.", "paused")
    approve(server, chat.session_id)
    assert chat.say("Any news?") == "Approved.\n\nIBAN?"
    assert chat.back().say("Any news?") == "Approved.\n\nIBAN?"
    assert chat.say("NO93") == "NO93"


@pytest.mark.parametrize("keeps_empty_answers", [True, False])
def test_a_handoff_goes_on_through_empty_answers(server, client, keeps_empty_answers):
    chat = FrontEnd(client, server.create_bot(chain(start(), say("One moment."), node("handoff"), end())))
    chat.say("Help")
    assert chat.say("Hello?") == ""
    if not keeps_empty_answers:
        chat.messages.pop()
    data_of(server.editor.post(f"/api/sessions/{chat.session_id}/reply", json={"text": "Kim here."}))
    assert chat.say("Anyone?") == "Kim here."
    transcript = data_of(server.editor.get(f"/api/chat/{chat.session_id}/messages"))
    assert [m["text"] for m in transcript if m["role"] == "user"] == ["Help", "Hello?", "Anyone?"]


def test_a_token_is_needed_even_for_a_public_bot(server, chat_token, viewer_token):
    bot = server.create_bot(ECHO, public=True)
    refused = server.anonymous.post("/v1/chat/completions", json={"model": bot, "messages": [user("Hi")]})
    assert (refused.status_code, refused.json()["error"]["type"]) == (401, "authentication_error")
    with pytest.raises(openai.PermissionDeniedError):
        FrontEnd(connect(server, viewer_token), bot).say("Hi")
    assert FrontEnd(connect(server, chat_token), bot).say("a\0b") == "<a\0b>"


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"messages": []}, 400, "must end with"),
        ({"messages": [user("Hi"), {"role": "assistant", "content": "Well"}]}, 400, "must end with"),
        ({"messages": [user(7)]}, 400, "messages[0].content"),
        ({"messages": [user([{"type": "image_url", "image_url": {}}])]}, 400, "image_url"),
        ({"messages": [user("x" * 40_000)], "stream": True}, 413, "40,000 characters"),
        ({"n": 2}, 400, "`n`"),
        ({"model": None}, 400, "`model`"),
    ],
)
def test_a_bad_request_is_told_why(server, fields, status, cause):
    body = {"model": server.create_bot(ECHO), "messages": [user("Hi")], **fields}
    response = server.editor.post("/v1/chat/completions", json=body)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_other_routes_say_what_is_served(server, method):
    response = server.editor.request(method, "/v1/responses")
    assert (response.status_code, response.json()["error"]["code"]) == (404, "unknown_url")
