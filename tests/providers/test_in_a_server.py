import pytest

from tests.support.flows import draw, node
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
