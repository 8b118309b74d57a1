"""Each limit at its default, just under and far over, on a server that has little memory to spare."""

import json
import resource
import secrets

import pytest

from tests.support.api import Answer
from tests.support.conversations import data_of
from tests.support.flows import ask, chain, draw, end, flow_bot, node, say, start
from tests.support.server import Server

MB = 2**20
MEMORY = 700 * MB
# A server that held this much twice over would run out of memory.
FLOOD = 400 * MB

pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")


@pytest.fixture(scope="module")
def capped(stand_ins):
    with Server(**stand_ins, LITEBOT_RATE_LIMIT="", LITEBOT_EMBEDDINGS="none") as server:
        resource.prlimit(server.pid, resource.RLIMIT_DATA, (MEMORY, MEMORY))
        yield server
        assert "MemoryError" not in server.log


def assert_refused(response, status, setting):
    assert response.status_code == status, response.text[:500]
    assert setting in response.json()["error"]["message"]


def assert_failed(turn, setting):
    assert turn["status"] == "failed" and setting in turn["error"]["message"]


def flood(server, path, before, after, content_type="application/json"):
    chunks = [before.encode(), *[b"x" * MB] * (FLOOD // MB), after.encode()]
    headers = {"Content-Type": content_type, "Content-Length": str(sum(map(len, chunks)))}
    return server.editor.post(path, content=iter(chunks), headers=headers)


def test_a_flow(capped):
    def of_size(size):
        return flow_bot(chain(start(), *[say("x" * (size // 100 - 200))] * 100, end()), name=f"Of {size}")

    assert capped.editor.post("/api/bots", json=of_size(MB)).status_code == 201
    assert_refused(capped.editor.post("/api/bots", json=of_size(2 * MB)), 413, "LITEBOT_MAX_FLOW_BYTES")
    assert_refused(flood(capped, "/api/bots", '{"_visualFlow": "', '"}'), 413, "LITEBOT_MAX_FLOW_BYTES")


def test_a_message(capped):
    setting = "LITEBOT_MAX_MESSAGE_CHARACTERS"
    chat = capped.talk(chain(start(), end("{{sys.message}}")))
    assert chat.say("🍕" * 32_000) == ["🍕" * 32_000]
    assert_refused(chat.post("x" * MB), 413, setting)
    assert_refused(flood(capped, "/api/chat", '{"message": "', '"}'), 413, setting)
    with capped.socket() as socket:
        socket.post("x" * 6 * MB, sessionId=chat.session_id)
        assert setting in socket.expect("error")["message"]


def test_nesting(capped):
    bot = capped.create_bot(chain(start(), end()))

    def post(depth):
        nested = "[" * (depth - 2) + "]" * (depth - 2)
        return capped.editor.post(
            "/api/chat", content=f'{{"botId": "{bot}", "variables": {{"a": {nested}}}}}'
        )

    assert data_of(post(64))["status"] == "ended"
    assert_refused(post(1_000_000), 400, "LITEBOT_MAX_JSON_DEPTH")


def test_variables(capped):
    copies = node("setVariable", values={f"copy{number}": "{{big}}{{big}}" for number in range(20)})
    chat = capped.talk(chain(start(), ask("Copy?", "copy"), copies, end()))
    assert chat.say("Hi", variables={"big": "x" * (MB - 1000)}) == ["Copy?"]
    assert_refused(chat.post("yes", variables={"more": "x" * 3 * MB}), 413, "LITEBOT_MAX_VARIABLE_BYTES")
    assert_failed(chat.turn("yes"), "LITEBOT_MAX_VARIABLE_BYTES")


def test_an_outside_response(capped, api):
    url = api.on("/report", Answer("x" * (5 * MB - 100)), Answer(b"x" * FLOOD))
    bot = capped.create_bot(chain(start(), node("http", url=url), end("{{input.status}}")))
    assert capped.talk(bot).say("Hi") == ["200"]
    assert_failed(capped.talk(bot).turn("Hi"), "LITEBOT_MAX_RESPONSE_BYTES")


def test_a_document(capped):
    path = f"/api/knowledge-bases/{capped.create('/api/knowledge-bases', id='large')['id']}/documents"
    document = data_of(capped.editor.post(path, files={"file": ("blank.txt", b"Calm".ljust(50 * MB))}))
    assert capped.editor.delete(f"{path}/{document['id']}").is_success
    part = '--edge\r\nContent-Disposition: form-data; name="file"; filename="huge.txt"\r\n\r\n'
    response = flood(capped, path, part, "\r\n--edge--\r\n", "multipart/form-data; boundary=edge")
    assert_refused(response, 413, "LITEBOT_MAX_DOCUMENT_BYTES")


def test_sub_flows(capped):
    bot = capped.create_bot(chain(start(), end("Bottom")))
    for _ in range(16):
        bot = capped.create_bot(chain(start(), node("triggerFlow", botId=bot), end("")))
    assert capped.talk(bot).say("Hi") == ["Bottom"]

    endless = f"endless-{secrets.token_hex(4)}"
    capped.create_bot(chain(start(), node("triggerFlow", botId=endless), end()), id=endless)
    assert_failed(capped.talk(endless).turn("Hi"), "LITEBOT_MAX_SUB_FLOW_DEPTH")


def test_model_calls(capped, model):
    def calling(times):
        return capped.talk(
            capped.create_bot(chain(start(), *[node("llm")] * times, end("Done")), provider="openai")
        )

    assert calling(100).say("Hi") == ["Done"]
    assert_failed(calling(900).turn("Hi"), "LITEBOT_MAX_MODEL_CALLS")
    assert len(model.requests) == 200


def test_steps(capped):
    assert capped.talk(chain(start(), *[node("sleep", seconds=0)] * 998, end())).say("Hi") == ["Bye"]
    check = node("condition", variable="never", operator="exists")
    endless = draw("start -> check.false -> check.true -> end", start=start(), check=check, end=end())
    assert_failed(capped.talk(endless).turn("Hi"), "FLOW_MAX_AUTO_ADVANCE")


def test_a_script(capped):
    def running(script):
        return capped.talk(chain(start(), node("code", script=script), end())).turn("Hi")

    assert running("new Uint8Array(55 * 2 ** 20).fill(1)")["status"] == "ended"
    assert_failed(running("new Uint8Array(2 ** 30).fill(1)"), "LITEBOT_MAX_SCRIPT_BYTES")
    assert_failed(running("for (;;) {}"), "LITEBOT_MAX_SCRIPT_SECONDS")


def test_frames_from_a_stranger(capped):
    with capped.socket(headers={}) as chat:
        for _ in range(3000):
            chat.connection.send(json.dumps({"type": "unknown"}))
        errors = [chat.expect("error") for _ in range(3000)]
    # Opening the socket was the first of the 600.
    assert [error["code"] for error in errors] == ["invalid_request"] * 599 + ["rate_limited"] * 2401
    assert "LITEBOT_RATE_LIMIT" in errors[-1]["message"]
    assert capped.editor.get("/api/bots").is_success
