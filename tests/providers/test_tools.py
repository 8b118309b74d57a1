import json

import msgspec
import pytest

from flows.engine.calls import ModelMessage, ModelReply, ToolRequest, ToolSpec
from tests.providers.asking import ask, user
from tests.support.model import Answer

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = ToolSpec("weather", "Today's weather", CITY)


def with_results(reply, *results):
    """The conversation after the tools ran, the reply having been stored in between."""
    stored = msgspec.json.decode(msgspec.json.encode(reply), type=ModelReply)
    answers = zip(stored.tool_requests, results, strict=True)
    return [
        user("Hi"),
        ModelMessage("assistant", stored.text, stored.tool_requests),
        *(ModelMessage("tool", text, request_id=request.id) for request, text in answers),
    ]


async def test_several_calls_in_one_answer_get_their_results(provider, model, on_text):
    calls = [("weather", {"city": "Oslo"}), ("weather", {"city": "Lima"})]
    model.will(Answer("Looking.", calls=calls), "Mixed.")
    reply = await ask(provider, on_text, tools=[WEATHER])
    assert [(request.name, request.arguments) for request in reply.tool_requests] == calls
    assert model.requests[0].tools["weather"]["properties"] == CITY["properties"]

    reply = await ask(provider, on_text, tools=[WEATHER], messages=with_results(reply, "7 C", ""))
    assert (reply.text, model.requests[1].texts("tool")) == ("Mixed.", ["7 C", "(no result)"])


async def test_a_tool_may_have_any_name_and_no_parameters(provider, model):
    names = ["files.read", "files read", "2fa", "天気", "x" * 80]
    model.will(lambda asked: Answer(calls=[(name, {}) for name in asked.tools]), "Done.")
    tools = [ToolSpec(name, "", {}) for name in names]
    reply = await ask(provider, tools=tools)
    assert sorted(request.name for request in reply.tool_requests) == sorted(names)
    assert (await ask(provider, tools=tools, messages=with_results(reply, *"abcde"))).text == "Done."


async def test_a_schema_as_servers_write_them_is_offered(provider, model):
    parameters = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
            "from": {"$ref": "#/definitions/place"},
            "to": {"$ref": "#/properties/from"},
            "note": {"type": ["string", "null"]},
            "tags": {"type": "object"},
            "anything": True,
        },
        "definitions": {"place": {"type": "string"}},
    }
    await ask(provider, tools=[ToolSpec("route", "", parameters)])
    assert set(model.requests[0].tools["route"]["properties"]) == set(parameters["properties"])


async def test_arguments_that_are_not_json_come_as_text(hosted, model, on_text):
    model.will(
        Answer(calls=[("weather", '{"city": Oslo'), ("weather", ""), ("weather", '{"id": 9007199254740993}')])
    )
    reply = await ask("openai", on_text, tools=[WEATHER])
    assert [r.arguments for r in reply.tool_requests] == ['{"city": Oslo', {}, {"id": 9007199254740993}]


async def test_a_bad_call_made_on_another_provider_can_be_answered(provider, model):
    reply = ModelReply(tool_requests=[ToolRequest("functions.weather:0", "weather", '{"city": Oslo')])
    await ask(provider, tools=[WEATHER], messages=with_results(reply, "That was not JSON."))
    assert model.requests[0].texts("tool") == ["That was not JSON."]


async def test_calls_that_share_an_id_are_told_apart(hosted, model):
    call = {"id": "0", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
    choice = {
        "index": 0,
        "finish_reason": "tool_calls",
        "message": {"role": "assistant", "tool_calls": [call] * 2},
    }
    model.will(
        Answer(body={"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]})
    )
    first, second = (await ask("openai", tools=[WEATHER])).tool_requests
    assert first.id != second.id


@pytest.mark.parametrize("name", ["gemini", "anthropic"])
async def test_signed_reasoning_goes_back_with_the_call_to_its_provider_alone(hosted, model, name, on_text):
    signature = "c2lnbmVkIGJ5IG1l"
    model.will(Answer(calls=[("weather", {"city": "Oslo"})], signature=signature), "Cold.")
    reply = await ask(name, on_text, tools=[WEATHER])
    assert reply.text == ""
    for provider in ["openai", "anthropic", "gemini"]:
        await ask(provider, tools=[WEATHER], messages=with_results(reply, "7 C"))
        assert (signature in json.dumps(model.requests[-1].body)) is (provider == name)


async def test_reasoning_is_turned_off_where_openai_refuses_it_beside_tools(hosted, model):
    await ask("openai", model="gpt-6-luna", tools=[WEATHER])
    assert model.requests[0].body["reasoning_effort"] == "none"
