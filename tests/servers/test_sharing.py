"""Two servers behind nginx are one to their callers."""

import re
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families
from redis import Redis
from websockets.exceptions import ConnectionClosed

from tests.support.api import Answer
from tests.support.conversations import data_of, texts
from tests.support.flows import ask, chain, draw, end, node, say, start, tool
from tests.support.waiting import wait_for

ECHO = draw("start -> ask -> echo -> ask", start=start(), ask=ask("Next?", "a"), echo=say("Got {{a}}"))


@pytest.fixture
def proxied(cluster, one):
    client = one.client(one.token)
    client.base_url = cluster.nginx.url
    return client


def turns_taken(server):
    metrics = text_string_to_metric_families(server.editor.get("/metrics").text)
    samples = [sample for metric in metrics for sample in metric.samples]
    return sum(sample.value for sample in samples if sample.name == "litebot_turn_seconds_count")


def test_messages_sent_at_once_through_nginx_each_run_once_and_reach_a_socket(cluster, one, two, proxied):
    before = [turns_taken(one), turns_taken(two)]
    bot = one.create_bot(ECHO)
    with one.socket(bot, url=cluster.nginx.url) as chat, ThreadPoolExecutor(8) as threads:
        sender = one.talk(bot, client=proxied, sessionId=chat.turn("Hi")["sessionId"])
        sent = [str(number // 2) for number in range(40)]
        replies = list(threads.map(lambda text: sender.turn(text, messageId=text), sent))
        # The server that has the session cached can win every race. These have none, so both get some.
        for number in range(20):
            sender.turn(f"alone {number}")
        for _ in range(40):
            chat.expect("turn")

    assert [texts(reply)[0] for reply in replies] == [f"Got {text}" for text in sent]
    assert replies[::2] == replies[1::2]
    heard = [(frame["seq"], frame["text"]) for frame in chat.frames if frame["type"] == "message"]
    assert heard == [(message["seq"], message["text"]) for message in sender.messages()[1:]]
    shares = [turns_taken(one) - before[0], turns_taken(two) - before[1]]
    assert sum(shares) == 41 and min(shares) > 0


def test_servers_listen_to_redis_again_once_it_is_back(cluster):
    cluster.redis.stop()
    cluster.redis.start()
    with Redis.from_url(cluster.redis.url) as redis:
        wait_for(lambda: redis.pubsub_numsub("asgi__group__litebot")[0][1] == 2)


def test_a_revoked_token_stops_on_both(one, two):
    token, bot = one.issue_token(), one.create_bot(ECHO)
    number = max(map(int, re.findall(r"/token/(\d+)/change", one.admin.get("/admin/bots/token/").text)))
    with two.socket(bot, headers={"Authorization": f"Bearer {token}"}) as chat:
        chat.say("Hi")
        assert one.talk(bot, client=one.client(token)).say("Hi") == ["Next?"]
        one.admin.post("/admin/bots/token/", data={"action": "revoke", "_selected_action": number})

        assert one.talk(bot, client=one.client(token)).post("Hi").status_code == 401
        stale = two.client(token)
        wait_for(lambda: stale.get("/api/bots").status_code == 401, 5)
        wait_for(lambda: two.talk(bot, client=stale).post("Hi").status_code == 401, 5)
        with pytest.raises(ConnectionClosed, match="4401"):
            chat.expect("turn")


def test_a_sign_in_a_session_token_and_a_secret_from_one_work_on_the_other(one, two, api):
    assert one.admin.get(f"{two.url}/admin/").status_code == 200

    one.create("/api/secrets", name="SHOP", value="open-sesame", hosts=["127.0.0.1"])
    call = node("http", url=api.on("/stock", Answer("Plenty")), headers={"X-Key": "{{secret.SHOP}}"})
    chat = one.talk(chain(start(), ask("Check?", "a"), call, end("{{input.body}}")))
    chat.say("Hi")
    token = one.create(f"/api/sessions/{chat.session_id}/token")["sessionToken"]
    body = {"sessionId": chat.session_id, "sessionToken": token, "message": "yes"}
    assert data_of(two.anonymous.post("/api/chat", json=body))["response"] == "Plenty"
    assert api.requests[0].headers["X-Key"] == "open-sesame"


def test_a_document_uploaded_to_one_is_found_by_the_other_and_then_replaced(one, two):
    base = f"/api/knowledge-bases/{one.create('/api/knowledge-bases', id='harbour', name='Harbour')['id']}"

    def found():
        return [hit["text"] for hit in data_of(two.editor.post(f"{base}/search", json={"query": "tide"}))]

    for text in ("High tide is at six.", "High tide is at seven."):
        data_of(one.editor.post(f"{base}/documents", files={"file": ("tides.txt", text.encode())}))
        wait_for(lambda text=text: found() == [text])


def test_a_stopping_server_finishes_its_turn_for_the_sockets_of_both(one, two):
    mark = secrets.token_hex(4)
    flow = chain(start(), ask("Go?", "go"), tool("recordAsync", {"text": mark, "seconds": 2}), end("Done"))
    with two.socket(flow) as running, one.socket() as following:
        following.send("resume", sessionId=running.turn("Hi")["sessionId"], after=2)
        following.expect("resumed")
        running.post("yes")
        wait_for(lambda: two.tool_calls(mark))
        try:
            two.stop()
            assert texts(running.expect("turn")) == texts(following.expect("turn")) == ["Done"]
        finally:
            two.start()
    assert len(one.tool_calls(mark) + two.tool_calls(mark)) == 1
