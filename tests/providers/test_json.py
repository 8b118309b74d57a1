import json

import pytest
from jsonschema import Draft202012Validator

from flows.engine.calls import ToolSpec
from tests.providers.asking import ask

INTENT = {"type": "object", "properties": {"intent": {"type": "string"}}, "required": ["intent"]}


async def test_a_schema_is_the_response_format(provider, model):
    model.will('{"intent": "refund"}')
    reply = await ask(provider, schema=INTENT)
    assert json.loads(reply.text) == {"intent": "refund"}
    assert model.requests[0].schema["properties"] == INTENT["properties"]


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"type": "array", "items": {"$ref": "#/$defs/one"}, "$defs": {"one": INTENT}}, [{"intent": "buy"}]),
        ({"enum": ["yes", "no"]}, "no"),
        ({"type": "integer"}, 9007199254740993),
    ],
)
async def test_a_schema_need_not_be_an_object(provider, model, schema, value):
    model.will(json.dumps({"value": value}))
    pieces = []
    reply = await ask(provider, pieces.append, schema=schema)
    assert (json.loads(reply.text), "".join(pieces)) == (value, reply.text)
    Draft202012Validator(model.requests[0].schema or {}).validate({"value": value})


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ('```json\n{"value": [1]}\n```', "[1]"),
        ('[{"value": 1}]', '[{"value": 1}]'),
        ("I would rather not.", "I would rather not."),
    ],
)
async def test_only_the_wrapper_is_taken_off(hosted, model, said, text):
    model.will(said)
    assert (await ask("openai", schema={"type": "array"})).text == text


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"type": "object"}, {"any": 1}),
        ({"type": "object", "properties": {"tags": {"type": "object"}}}, {"tags": {"any": 1}}),
        ({"type": "object", "additionalProperties": {"type": "integer"}}, {"any": 1}),
        ({"type": "object", "properties": {"a": {}, "b": True}}, {"a": 1, "b": 2}),
    ],
)
async def test_an_open_schema_is_not_narrowed(provider, model, schema, value):
    await ask(provider, schema=schema)
    Draft202012Validator(model.requests[0].schema or {}).validate(value)


@pytest.mark.parametrize(
    ("name", "model_name"), [("anthropic", "claude-3-haiku"), ("gemini", "gemini-2.5-tuned")]
)
async def test_a_model_that_takes_no_format_is_asked_in_words(hosted, model, name, model_name):
    await ask(name, model=model_name, system="Sort mail.", schema=INTENT, tools=[ToolSpec("look", "", {})])
    (asked,) = model.requests
    assert asked.schema is None
    assert asked.system.startswith("Sort mail.") and json.dumps(INTENT) in asked.system
