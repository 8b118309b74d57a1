import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest
from django.db import connection

from bots.outbound import http
from bots.outbound.models import Secret
from bots.outbound.secrets import Disclosure
from flows.engine.calls import HttpCall
from flows.engine.errors import StepError
from flows.engine.placeholders import Parameters, Template, UrlTemplate
from tests.support.api import Answer

VALUE = 'hush/+ "é&<>\\ 😀=0123456789'
USE = "{{secret.KEY}}"


@pytest.fixture
def secret(allowed):
    return Secret.objects.create(name="KEY", value=VALUE, hosts=["127.0.0.1", "shop.example"])


async def send(url, header=USE, body=None):
    lookup = {("typed",): USE}.get
    headers = {"X-Key": Template(header).outbound(lookup)}
    call = HttpCall("POST", UrlTemplate(url).url(lookup), headers, Parameters(body).outbound(lookup))
    return await http.send(call, "key-1")


async def test_a_secret_fills_the_url_headers_and_body_but_not_what_a_user_typed(api, secret):
    await send(api.on("/x", "") + f"?k={USE}", f"Key {USE}", {"deep": [{"key": USE}], "said": "{{typed}}"})
    (sent,) = api.requests
    assert (sent.query, sent.json) == ({"k": VALUE}, {"deep": [{"key": VALUE}], "said": USE})
    assert sent.headers["X-Key"].encode("latin-1").decode() == f"Key {VALUE}"


@pytest.mark.parametrize(
    "echo",
    [
        VALUE,
        quote(VALUE),
        quote_plus(VALUE).lower(),
        quote(quote(VALUE, safe="")),
        json.dumps(VALUE)[1:-1].replace("/", "\\/"),
        html.escape(VALUE),
        VALUE.encode().decode("latin-1"),
        base64.b64encode(VALUE.encode()).decode(),
        base64.urlsafe_b64encode(VALUE.encode()).decode(),
    ],
)
async def test_an_echo_is_masked_however_it_is_spelled(api, secret, echo):
    response = await send(api.on("/x", {echo: [f"got {echo}."]}))
    assert response.body == json.loads(response.text) == {"[secret]": ["got [secret]."]}


@pytest.mark.parametrize("prefix", ["a:", "ab:", "abc:"])
async def test_an_echo_inside_longer_base64_is_masked(api, secret, prefix):
    text = (await send(api.on("/x", base64.b64encode(f"{prefix}{VALUE}!".encode()).decode()))).text
    assert "[secret]" in text and len(text) < 20


async def test_headers_errors_and_later_answers_are_masked_too(api, secret):
    url = api.on("/x", Answer(headers={"X-Seen": quote(VALUE)}), Answer("x" * 290 + VALUE, 401), VALUE)
    assert (await send(url)).headers["x-seen"] == "[secret]"
    with pytest.raises(StepError) as raised:
        await send(url)
    assert raised.value.message.endswith("x[secret]") and raised.value.__context__ is None
    assert (await send(url, header="none")).text == "[secret]"


async def test_a_secret_does_not_follow_a_redirect_to_another_host(api, secret, settings):
    elsewhere = f"localhost:{api.server_port}"
    settings.OUTBOUND_ALLOW = [api.address, elsewhere]
    with pytest.raises(StepError) as raised:
        await send(api.on("/x", Answer(status=307, headers={"Location": f"http://{elsewhere}/y"})))
    assert raised.value.code == "secret_not_allowed" and len(api.requests) == 1


async def test_a_secret_needs_its_own_host_and_https(secret):
    secrets = await Disclosure.open()
    assert secrets.headers({"X-Key": USE}) == {"X-Key": VALUE}
    secrets.check("https://SHOP.example.:8443/x")
    for url in ("http://shop.example/", "https://a.shop.example/", "https://shop.example@other.example/"):
        with pytest.raises(StepError) as raised:
            secrets.check(url)
        assert raised.value.code == "secret_not_allowed"


async def test_an_unknown_secret_stops_the_call(api, secret):
    with pytest.raises(StepError, match='Did you mean "KEY"'):
        await send(api.url, "{{secret.KEYS}}")
    assert not api.requests


def test_the_value_is_encrypted_and_outlives_a_change_of_key(secret, settings):
    with connection.cursor() as cursor:
        cursor.execute("SELECT value FROM outbound_secret")
        assert "hush" not in cursor.fetchone()[0]
    old, settings.SECRET_KEY = settings.SECRET_KEY, "another key"
    unreadable = Secret.objects.get()
    assert unreadable.value == ""
    unreadable.save()
    settings.SECRET_KEY_FALLBACKS = [old]
    Secret.objects.get().save()
    settings.SECRET_KEY_FALLBACKS = []
    assert Secret.objects.get().value == VALUE
