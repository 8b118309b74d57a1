"""HTTP requests, model calls and their credentials."""

import json

import pytest

from flows.engine.calls import HttpResponse
from flows.engine.errors import StepError
from tests.importers.typebots import assign, block, imported, request, talk, text, typebot

KEY = "q7Zp2mX9vL4kT8wB1nR6"
SHOP = "https://shop.example.com"


def test_a_request_carries_values_intact_and_its_answer_is_kept():
    post = request(
        "POST",
        SHOP + "/orders/{{Item name}}?v=1",
        headers={"X-Item": "{{count}}"},
        query={"note": "a&b {{count}}"},
        body='{"item": "One {{Item name}}", "count": {{count}}, "key": "colour"}',
        keep={"id": "data.orders[0].id", "status": "statusCode"},
    )
    export = typebot(
        assign("count", "2"),
        block("text input", "Item name"),
        post,
        text("{{id}} {{status}}"),
        variables=["Item name", "count", "id", "status"],
    )
    session = talk(export, HttpResponse(201, body={"orders": [{"id": 7}]}))
    assert session.say('12" pizza') == ["7 201"]
    ((_, call),) = session.calls
    assert call.url == SHOP + "/orders/12%22%20pizza?v=1&note=a%26b%202"
    assert (call.headers, call.body) == (
        {"X-Item": "2"},
        {"item": 'One 12" pizza', "count": 2, "key": "colour"},
    )


def test_a_mapping_may_be_code_and_a_failed_request_stops_nothing():
    keep = {"names": "data.flatMap(item => item.name)", "none": "data.a.b.c"}
    export = typebot(request("GET", SHOP, keep=keep), text("Got {{names}}"), variables=list(keep))
    assert talk(export, HttpResponse(200, body=[{"name": "A"}])).opening == ['Got ["A"]']
    assert talk(export, StepError("connection_failed", "Down")).opening == ["Got "]


def test_without_a_body_all_variables_are_sent_to_a_host_that_a_variable_fixes():
    export = typebot(assign("Base URL", SHOP), request("POST", "{{Base URL}}/in"), variables=["Base URL"])
    ((_, call),) = talk(export, HttpResponse(200)).calls
    assert (call.url, call.body) == (SHOP + "/in", {"Base URL": SHOP})


@pytest.mark.parametrize(
    "blocks",
    [
        [request("GET", SHOP, headers={"Authorization": f"Bearer {KEY}"})],
        [request("GET", SHOP, headers={"X-Api-Key": KEY})],
        [request("GET", SHOP, query={"access_token": KEY})],
        [request("GET", f"{SHOP}/?apiKey={KEY}")],
        [request("GET", f"https://ann:{KEY}@shop.example.com")],
        [request("POST", SHOP, body=json.dumps({"login": {"password": KEY}}))],
        [request("POST", SHOP, body=f"<login><Password>{KEY}</Password></login>")],
        [request("POST", SHOP, body=f"user=ann&password={KEY}")],
        [request("POST", SHOP, body=f'{{"token": "{KEY}", broken')],
        [request("POST", f"https://hook.example.com/{KEY}", kind="Make.com")],
        [assign("x", KEY), request("GET", SHOP, headers={"Authorization": "Bearer {{x}}"})],
        [assign("My token", f'"{KEY}"')],
        [block("Code", content=f'const apiKey = "{KEY}"')],
        [block("Code", content=f'await fetch("{SHOP}/{KEY}")')],
    ],
)
def test_no_credential_is_copied_and_each_is_listed(blocks):
    flow, notes = imported(typebot(*blocks, variables=["x", "My token"]))
    assert KEY not in json.dumps([flow, notes])
    assert any("credential" in note or "`await`" in note for note in notes)


@pytest.mark.parametrize("code", ["(async () => 1)()", "Promise.resolve(1)"])
def test_code_that_makes_a_promise_is_listed_as_left_out(code):
    _, notes = imported(typebot(assign("x", code), block("Code", content=code), variables=["x"]))
    assert len(notes) == 2 and all("which scripts lack" in note for note in notes)


def test_a_credential_becomes_a_secret_and_a_fetched_token_stays_a_variable():
    login = request("GET", SHOP, headers={"Authorization": f"Bearer {KEY}"}, keep={"token": "data.token"})
    use = request("GET", SHOP, headers={"Authorization": "Bearer {{token}}"})
    session = talk(typebot(login, use, variables=["token"]), HttpResponse(200, body={"token": "fresh"}))
    sent = [str(call.headers["Authorization"]) for _, call in session.calls]
    assert sent == ["Bearer {{secret.EXAMPLE_AUTHORIZATION}}", "Bearer fresh"]
    assert "Add the secret EXAMPLE_AUTHORIZATION, for the host shop.example.com." in session.notes[0]


@pytest.mark.parametrize(
    ("kind", "options", "provider"),
    [
        ("openai", {"action": "Create chat completion"}, "openai"),
        ("OpenAI", {"task": "Create chat completion"}, "openai"),
        ("anthropic", {"action": "Create Chat Message"}, "anthropic"),
        ("groq", {"action": "Create chat completion"}, "groq"),
    ],
)
def test_a_chat_completion_is_one_model_call(kind, options, provider):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Q: {{q}}"}]
    call = block(kind, model="small", messages=messages, responseMapping=[{"variableId": "a"}], **options)
    session = talk(typebot(block("text input", "q"), call, text("{{a}}"), variables=["q", "a"]), "Blue")
    assert session.say("Sky?") == ["Blue"]
    ((_, made),) = session.calls
    assert (made.provider, made.model, made.system) == (provider, "small", "Be brief.")
    assert [message.text for message in made.messages] == ["Q: Sky?"]


def test_a_dialogue_sends_the_conversation():
    call = block("openai", action="Create chat completion", messages=[{"role": "Dialogue"}])
    session = talk(typebot(text("Ask"), block("text input"), call), "Blue")
    session.say("Sky?")
    ((_, made),) = session.calls
    assert [message.text for message in [*made.history, *made.messages]] == ["Ask", "Sky?"]


def test_generated_variables_keep_their_value_where_nothing_was_found():
    wanted = [{"variableId": "age", "type": "number"}, {"variableId": "town", "isRequired": False}]
    call = block("mistral", action="Generate variables", prompt="I am 30", variablesToExtract=wanted)
    session = talk(
        typebot(assign("town", "Oslo"), call, variables=["age", "town"]), '{"age": 30, "town": null}'
    )
    assert session.values == {"age": 30, "town": "Oslo"}


@pytest.mark.parametrize(("role", "content"), [("system", "Sum up: {{log}}"), ("user", "{{log}}")])
def test_a_prompt_that_quotes_the_transcript_gets_the_conversation(role, content):
    messages = [{"role": role, "content": content}]
    call = block("openai", action="Create chat completion", messages=messages)
    blocks = [text("Town?"), block("text input"), assign("log", type="Transcript"), call]
    session = talk(typebot(*blocks, variables=["log"]), "Done")
    session.say("Oslo")
    ((_, made),) = session.calls
    assert [message.text for message in [*made.history, *made.messages]] == ["Town?", "Oslo"]


def test_a_dify_app_is_not_taken_for_a_model():
    session = talk(typebot(block("dify-ai", action="Create Chat Message", query="Hi"), text("On")))
    assert (session.opening, session.calls) == (["On"], [])
    assert session.notes[0].startswith('Left out: "dify-ai" block')


def test_a_body_that_is_switched_off_is_not_sent():
    post = request("POST", SHOP, body='{"old": true}', isCustomBody=False)
    ((_, call),) = talk(typebot(assign("size", "2"), post, variables=["size"]), HttpResponse(200)).calls
    assert call.body == {"size": 2}


@pytest.mark.parametrize(
    "path",
    [
        'data.rows.find(row => row.name === "{{item}}").price',
        "data.prices['{{item}}']",
        "data.prices.{{item}}",
        "data.prices?.{{item}}",
    ],
)
def test_a_mapping_may_look_up_an_answer(path):
    blocks = [block("text input", "item"), request("GET", SHOP, keep={"price": path}), text("{{price}}")]
    body = {"rows": [{"name": '12" pizza', "price": 9}], "prices": {'12" pizza': 9}}
    session = talk(typebot(*blocks, variables=["item", "price"]), HttpResponse(200, body=body))
    assert session.say('12" pizza') == ["9"]
