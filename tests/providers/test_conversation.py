import asyncio
import threading

import pytest

from tests.providers.asking import ask, bot, user
from tests.support.model import Answer


async def test_a_call_sends_the_conversation_and_reports_usage(provider, model, on_text):
    model.will("Large it is.")
    reply = await ask(
        provider,
        on_text,
        model="own-model",
        system="Sell pizza.",
        history=[user("Hi"), bot("Which size?")],
        messages=[user('{{size}} "large"')],
    )
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("Large it is.", 20, 5)
    (asked,) = model.requests
    assert (asked.model, asked.system) == ("own-model", "Sell pizza.")
    assert asked.headers["idempotency-key"] == "key-1"
    assert asked.messages == [("user", "Hi"), ("assistant", "Which size?"), ("user", '{{size}} "large"')]


async def test_a_stream_broken_inside_characters_adds_up_to_the_answer(provider, model):
    model.will("Crème brûlée 🍮 für Åsa")
    pieces = []
    reply = await ask(provider, pieces.append)
    assert len(pieces) == 5
    assert "".join(pieces) == reply.text == "Crème brûlée 🍮 für Åsa"


@pytest.mark.parametrize(
    "messages",
    [
        [],
        [bot("Welcome!")],
        [bot("Welcome!"), bot("Which size?"), user("Large")],
        [user("One"), user("Two"), bot(""), user(" \n"), user("Three")],
    ],
)
async def test_any_order_of_speakers_is_accepted_and_nothing_said_is_lost(provider, model, messages):
    await ask(provider, system="Greet.", messages=messages)
    (asked,) = model.requests
    sent = " ".join(text for _, text in asked.messages)
    assert all(message.text.strip() in sent for message in messages)
    assert asked.messages[-1][0] == "user"


async def test_a_local_model_gets_turns_that_alternate(hosted, model):
    await ask("ollama", messages=[bot("A"), bot("B"), user("C"), user("D")])
    assert [role for role, _ in model.requests[0].messages] == ["user", "assistant", "user"]


async def test_temperature_and_token_limit_are_sent(hosted, model):
    await ask("ollama", temperature=0, max_tokens=7)
    assert (model.requests[0].body["temperature"], model.requests[0].body["max_tokens"]) == (0, 7)


async def test_calls_share_one_connection(provider, model, on_text):
    for _ in range(3):
        await ask(provider, on_text)
    assert len({asked.client_port for asked in model.requests}) == 1


async def test_a_cancelled_stream_leaves_the_provider_usable(provider, model):
    model.will(Answer("one two three", pause=0.05), "Next.")
    begun = asyncio.Event()
    task = asyncio.create_task(ask(provider, lambda text: begun.set()))
    await begun.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert (await ask(provider)).text == "Next."


async def test_no_stream_waits_for_a_free_connection(hosted, model):
    everyone = threading.Barrier(200, timeout=60)
    model.will(lambda asked: (everyone.wait(), asked.texts("user")[0])[1])
    calls = [ask("openai", [].append, messages=[user(str(number))]) for number in range(200)]
    assert [reply.text for reply in await asyncio.gather(*calls)] == [str(number) for number in range(200)]
