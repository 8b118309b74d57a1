import asyncio
import gzip
import ssl
import time
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from email.utils import formatdate

import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from bots.outbound import http, transport
from bots.outbound.transport import guarded_transport
from flows.engine.calls import HttpCall
from flows.engine.errors import StepError
from tests.support.api import Answer, ApiStandIn

pytestmark = pytest.mark.usefixtures("allowed")
OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"


async def send(url, method="GET", **fields):
    return await http.send(HttpCall(method, url, **fields), "key-1")


async def failure(*arguments, **fields):
    with pytest.raises(StepError) as raised:
        await send(*arguments, **fields)
    return raised.value


def moved(url, status=302):
    return Answer(status=status, headers={"Location": url})


@pytest.fixture
def other():
    with ApiStandIn() as stand_in:
        yield stand_in


@asynccontextmanager
async def raw_server(settings, respond, tls=None):
    """Calls `respond(writer)` for each request. Yields its URL and its connections."""
    connections = []

    async def serve(reader, writer):
        connections.append(writer)
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while await reader.readuntil(b"\r\n\r\n"):
                await respond(writer)

    server = await asyncio.start_server(serve, "127.0.0.1", backlog=512, ssl=tls)
    address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
    settings.OUTBOUND_ALLOW = [address]
    try:
        yield f"{'https' if tls else 'http'}://{address}/", connections
    finally:
        server.close()
        for writer in connections:
            writer.close()


async def test_text_and_long_ids_arrive_exactly(api):
    body = {"note": 'a 12" pizza\nC:\\tmp', "id": 2**70}
    response = await send(api.on("/x", body), "POST", body=body, headers={"X-Who": " Zoë 李 "})
    (sent,) = api.requests
    assert sent.json == response.body == body
    assert sent.headers["X-Who"].encode("latin-1").decode() == "Zoë 李"
    assert (sent.headers["Idempotency-Key"], sent.headers["Content-Type"]) == ("key-1", "application/json")


async def test_an_object_goes_as_a_form_when_the_content_type_says_so(api):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    await send(api.on("/x", ""), "POST", headers=form, body={"to": "a+b@c", "tag": [1, True], "none": None})
    assert api.requests[0].body == b"to=a%2Bb%40c&tag=1&tag=true"


@pytest.mark.parametrize(
    ("answer", "body"),
    [
        (Answer("00420"), "00420"),
        (Answer("42"), "42"),
        (Answer(42), 42),
        (Answer(status=204), ""),
        (Answer('\ufeff {"a": 1}'), {"a": 1}),
        (Answer("{broken", headers={"Content-Type": "application/json"}), "{broken"),
        (Answer(b"caf\xe9", headers={"Content-Type": "text/plain; charset=iso-8859-1"}), "café"),
        (Answer(b"hi", headers={"Content-Type": "text/plain; charset=hex"}), "hi"),
        (Answer(gzip.compress(b"[1]"), headers={"Content-Encoding": "gzip"}), [1]),
    ],
)
async def test_a_body_is_parsed_only_where_it_is_json(api, answer, body):
    assert (await send(api.on("/x", answer))).body == body


@pytest.mark.parametrize(
    "answer",
    [
        Answer("x" * 6_000_000),
        Answer(gzip.compress(bytes(6_000_000)), headers={"Content-Encoding": "gzip"}),
        Answer("[" * 65 + "]" * 65),
        Answer("[" * 100_000),
    ],
    ids=["long", "compressed", "deep", "bottomless"],
)
async def test_a_response_past_a_limit_is_refused(api, answer):
    error = await failure(api.on("/x", answer))
    assert error.code == "too_large" and "LITEBOT_MAX_" in error.message


@pytest.mark.parametrize(("status", "permanent"), [(404, True), (408, False), (429, False), (503, False)])
async def test_a_status_says_whether_another_attempt_can_help(api, status, permanent):
    url = api.on("/x", Answer({"why": "no"}, status))
    error = await failure(url, "POST")
    assert (error.code, error.permanent, error.uncertain) == ("http_status", permanent, False)
    assert str(status) in error.message and '"why"' in error.message
    assert (await send(url, accept_status=[status])).body == {"why": "no"}


async def test_retry_after_is_seconds_or_a_date(api):
    async def wait(header):
        return (await failure(api.on("/x", Answer(status=429, headers={"Retry-After": header})))).retry_after

    assert [await wait(header) for header in ("7", "soon", "-1", formatdate(0))] == [7, None, None, 0]
    assert await wait(formatdate(time.time() + 600, usegmt=True)) == pytest.approx(600, abs=60)


@pytest.mark.parametrize("headers", [{"X-A": "a\r\nX-Admin: yes"}, {"X-A": "a\0"}, {"X A": "a"}])
async def test_a_header_cannot_break_out(api, headers):
    assert (await failure(api.url, headers=headers)).code == "bad_header" and not api.requests


@pytest.mark.parametrize("url", ["ftp://127.0.0.1/", "http://", "http://127.0.0.1:99999/", "http://[/"])
async def test_a_malformed_url_is_named(url):
    assert (await failure(url)).code == "bad_url"


async def test_an_address_off_the_list_is_reached_neither_directly_nor_by_redirect(api, other):
    by_name = f"http://localhost:{other.server_port}"
    for url in (other.url, by_name, api.on("/moved", moved(other.url))):
        error = await failure(url)
        assert error.code == "address_not_allowed" and "LITEBOT_OUTBOUND_ALLOW" in error.message
    async with httpx2.AsyncClient(transport=guarded_transport()) as client:
        assert (await client.get(api.on("/x", "ok"))).text == "ok"
        with pytest.raises(StepError):
            await client.get(other.url)
    assert not other.requests


async def test_credentials_follow_a_redirect_only_within_their_origin(api, other, settings):
    settings.OUTBOUND_ALLOW = [api.address, other.address]
    api.on("/b", moved(other.on("/c", "there"), 307))
    headers = {"Authorization": "a", "Cookie": "b", "X-Api-Key": "c", "X-Shop": "d"}
    response = await send(api.on("/a", moved("/b", 308)), "POST", headers=headers, body={"n": 1})
    (last,) = other.requests
    assert (response.text, last.json, last.headers["Host"]) == ("there", {"n": 1}, other.address)
    assert [name for name in headers if name in api.requests[1].headers] == list(headers)
    assert [name for name in headers if name in last.headers] == ["X-Shop"]


async def test_a_post_is_not_repeated_by_a_see_other(api):
    await send(api.on("/order", moved(api.on("/receipt", "ok"), 303)), "POST", body={})
    assert [(sent.method, sent.body) for sent in api.requests] == [("POST", b"{}"), ("GET", b"")]


async def test_redirects_end(api):
    assert "10 redirects" in (await failure(api.on("/loop", moved("/loop")))).message


async def test_no_cookie_and_no_proxy_joins_a_call(api, other, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", other.url)
    url = api.on("/x", Answer(headers={"Set-Cookie": "user=ann"}))
    await send(url)
    await send(url)
    assert "Cookie" not in api.requests[1].headers and not other.requests


async def test_only_a_failure_after_connecting_is_uncertain(settings):
    async def hang_up(writer):
        writer.close()

    async with raw_server(settings, hang_up) as (url, _):
        dropped = await failure(url, "POST")
    refused = await failure(url, "POST")
    assert dropped.code == refused.code == "connection_failed"
    assert (dropped.uncertain, refused.uncertain) == (True, False)


async def test_a_connection_is_reused_until_the_server_closes_it(settings):
    async def answer(writer):
        writer.write(OK)

    async with raw_server(settings, answer) as (url, connections):
        for _ in range(3):
            await send(url)
        assert len(connections) == 1
        connections[0].close()
        await connections[0].wait_closed()
        assert (await send(url, "POST")).text == "ok" and len(connections) == 2


@pytest.fixture
def localhost_tls(tmp_path, monkeypatch):
    """A server's context, with a certificate for the name localhost that this process trusts."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=localhost")
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), 1, datetime(2020, 1, 1), datetime(2099, 1, 1)
    )
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    pem, file = serialization.Encoding.PEM, tmp_path / "localhost.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private)
    monkeypatch.setenv("SSL_CERT_FILE", str(file))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(file)
    transport._tls.cache_clear()
    yield context
    transport._tls.cache_clear()


async def test_a_certificate_is_held_to_the_name_in_the_url(settings, localhost_tls):
    async def answer(writer):
        writer.write(OK)

    async with raw_server(settings, answer, localhost_tls) as (url, connections):
        settings.OUTBOUND_ALLOW += [settings.OUTBOUND_ALLOW[0].replace("127.0.0.1", "localhost")]
        for _ in range(2):
            assert (await send(url.replace("127.0.0.1", "localhost"))).text == "ok"
        assert len(connections) == 1
        error = await failure(url)
    assert error.code == "connection_failed" and "certificate" in error.message and not error.uncertain


async def test_two_hundred_calls_are_in_flight_at_once(settings):
    everyone = asyncio.Barrier(200)

    async def answer_together(writer):
        await everyone.wait()
        writer.write(OK)

    async with raw_server(settings, answer_together) as (url, connections), asyncio.timeout(30):
        for _ in range(2):
            responses = await asyncio.gather(*(send(url) for _ in range(200)))
            assert {response.text for response in responses} == {"ok"}
        assert len(connections) == 200


async def test_a_cancelled_call_leaves_no_answer_for_the_next(api):
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(send(api.on("/slow", Answer("stale", delay=0.5))), 0.1)
    assert (await send(api.on("/x", "fresh"))).text == "fresh"
