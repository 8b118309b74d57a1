from collections import Counter
from contextlib import suppress

import httpx2

from tests.support.api import Answer
from tests.support.conversations import data_of
from tests.support.flows import ask, chain, draw, end, node, say, start
from tests.support.server import Exited
from tests.support.waiting import wait_for


def test_a_kill_at_every_commit_loses_no_turn_or_timer_and_repeats_no_post(new_server, api):
    server = new_server(LITEBOT_PLUGINS="tests.runtime.crashing_plugin").start()

    def post(path, delay=0):
        url = api.on(path, Answer({}, delay=delay))
        return node("http", method="POST", url=url, body={"id": "{{sys.sessionId}}"}, onError="continue")

    shipping = server.create_bot(chain(start(), post("/ship"), end("Shipping")))
    flow = draw(
        "start -> item -> reserve -> pay -> joined -> nap -> end",
        "reserve -> ship -> joined",
        start=start(),
        item=ask("Which item?", "item"),
        reserve=post("/reserve"),
        pay=post("/pay", delay=0.2),
        ship=node("triggerFlow", botId=shipping),
        joined=say("Ordered {{item}}"),
        nap=node("sleep", seconds=5.1),
        end=end("How was the {{item}}?"),
    )
    bot = server.create_bot(flow)

    def persistently(method, path, **body):
        while True:
            try:
                return data_of(server.editor.request(method, path, json=body or None))
            except httpx2.TransportError:
                # A timer that is due can bring on the next kill before the server has answered anyone.
                with suppress(Exited):
                    server.restart()

    def order(session):
        for text in ("Hi", "tea"):
            turn = persistently(
                "POST", "/api/chat", botId=bot, sessionId=session, message=text, messageId=text
            )
        assert turn["response"] == "Shipping\n\nOrdered tea"

    order("undisturbed")
    # The timer's commit is still to come.
    commits = (server.data / "undisturbed.after").stat().st_size + 1
    sessions = [f"{moment}-{number}" for number in range(1, commits + 1) for moment in ("before", "after")]
    for session in sessions:
        order(session)
    for session in sessions:
        wait_for(lambda id=session: persistently("GET", f"/api/sessions/{id}")["status"] == "ended", 60)

    killed = {path.stem for path in server.data.glob("*.killed")}
    # Branches that finish together share a commit, so a session may never come to the highest number.
    assert commits >= 6 and killed >= set(sessions[:10]) and len(killed) >= len(sessions) - 4
    posts = Counter((request.json["id"], request.path) for request in api.requests)
    assert max(posts.values()) == 1
    for session in sessions:
        transcript = [message["text"] for message in persistently("GET", f"/api/chat/{session}/messages")]
        assert transcript == ["Hi", "Which item?", "tea", "Shipping", "Ordered tea", "How was the tea?"]
        # A POST that never left must have been reported as one whose outcome is unknown.
        unsent = sum((session, path) not in posts for path in ("/reserve", "/pay", "/ship"))
        assert unsent <= str(persistently("GET", f"/api/sessions/{session}/turns")).count("outcome_unknown")
