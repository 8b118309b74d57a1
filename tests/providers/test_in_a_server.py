import pytest

from tests.support.flows import chain, draw, node
from tests.support.model import Answer


@pytest.mark.parametrize("name", ["openai", "anthropic", "gemini"])
def test_a_prompt_bot_streams_its_answer(server, model, name):
    model.will("Two cafés, coming up.")
    with server.socket(server.create_bot(provider=name, systemPrompt="Serve coffee.")) as chat:
        assert chat.say("Two, please") == ["Two cafés, coming up."]
        deltas = [frame["text"] for frame in chat.frames if frame["type"] == "delta"]
    assert "".join(deltas) == "Two cafés, coming up." and model.requests[0].protocol == name


def test_a_thought_signature_outlives_a_restart(new_server, model):
    server = new_server().start()
    flow = draw(
        "begin -> think -> offer -> confirm -> back",
        "think -> answer",
        begin=node("input"),
        think=node("llm"),
        offer=node("modelTool", name="refund", description="Refunds the order"),
        confirm=node("userInput", question="Which order?"),
        back=node("catchUp"),
        answer=node("output"),
    )
    model.will(Answer(calls=[("refund", {})], signature="c2lnbmVkIGJ5IG1l"), "Refunded.")
    chat = server.talk(server.create_bot(flow, provider="gemini"))
    assert chat.say("My money back, please") == ["Which order?"]
    server.restart()
    assert chat.say("A-17") == ["Refunded."]
    assert "c2lnbmVkIGJ5IG1l" in str(model.requests[1].body) and "A-17" in model.requests[1].texts("tool")[0]


def test_each_call_has_its_own_idempotency_key_on_every_attempt(server, model):
    model.will(Answer("Busy.", status=503), "Hello.")
    flow = chain(node("input"), node("llm", retryCount=1), node("llm"), node("output"))
    assert server.talk(server.create_bot(flow, provider="openai")).say("Hi") == ["Hello."]
    first, again, second = (asked.headers["idempotency-key"] for asked in model.requests)
    assert first == again != second
