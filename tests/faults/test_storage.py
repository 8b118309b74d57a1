"""A database that cannot be written refuses the turn, loses nothing, and serves again afterwards."""

import resource
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import pytest

from tests.support.api import Answer
from tests.support.flows import ask, chain, draw, end, node, say, start
from tests.support.services import Postgres
from tests.support.waiting import wait_for

ECHO = draw("start -> ask -> echo -> ask", start=start(), ask=ask("Next?", "a"), echo=say("Noted"))


@pytest.fixture
def on_sqlite(new_server):
    return new_server(DATABASE_URL="").start()


@pytest.fixture
def database(on_sqlite):
    with closing(sqlite3.connect(on_sqlite.data / "litebot.sqlite3", isolation_level=None)) as connection:
        yield connection


def refusal(response):
    assert response.status_code == 503, response.text
    assert response.json()["error"]["code"] == "storage_unavailable"
    return response.json()["error"]["message"]


def said(chat):
    return [message["text"] for message in chat.messages() if message["role"] == "user"]


def writer_of(server):
    return next(each for each in psutil.Process(server.pid).children() if "writer" in each.cmdline()[-1])


def ordering(api, delay=0):
    order = node("http", method="POST", url=api.on("/orders", Answer({}, delay=delay)))
    return chain(start(), ask("Order?", "sure"), order, end("Ordered"))


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk(on_sqlite, database, api):
    server = on_sqlite
    chat, shop = server.talk(ECHO), server.talk(ordering(api))
    chat.say("Hi"), shop.say("Hi")
    size = max(path.stat().st_size for path in server.data.glob("litebot.sqlite3*"))
    unlimited = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    processes = (server.pid, writer_of(server).pid)
    for pid in processes:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (size + 200_000, unlimited[1]))

    acknowledged = ["Hi"]
    # Long messages first, so that one is cut off half written; then short ones, to use up what is left.
    for filler in ("x" * 30_000, ""):
        while (response := chat.post(text := f"{len(acknowledged)}{filler}")).is_success:
            acknowledged.append(text)
            assert len(acknowledged) < 1000
        assert "disk" in refusal(response)
    refusal(shop.post("yes" * 1000, messageId="order"))
    refusal(server.editor.post("/api/bots", json={"name": "Late", "systemPrompt": "x" * 50_000}))
    assert said(chat) == acknowledged and api.requests == []

    for pid in processes:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, unlimited)
    assert chat.say("Room again") == ["Noted", "Next?"]
    assert shop.say("yes" * 1000, messageId="order") == ["Ordered"]
    server.restart()
    assert said(chat) == [*acknowledged, "Room again"] and len(api.requests) == 1
    assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_a_locked_database(on_sqlite, database, api):
    waiting, midway = on_sqlite.talk(ECHO), on_sqlite.talk(ordering(api, delay=1))
    waiting.say("Hi"), midway.say("Hi")
    with ThreadPoolExecutor() as threads:
        ordered = threads.submit(midway.post, "yes", messageId="order")
        wait_for(lambda: api.requests)
        database.execute("BEGIN IMMEDIATE")
        assert "locked" in refusal(waiting.post("Refused"))
        assert said(waiting) == ["Hi"]
        database.execute("ROLLBACK")
        # Its call had been made, so it waited for the lock to go rather than lose the result.
        assert ordered.result().json()["data"]["response"] == "Ordered"

    assert waiting.say("Free") == ["Noted", "Next?"]
    assert said(waiting) == ["Hi", "Free"] and len(api.requests) == 1


def test_a_writer_that_dies_is_replaced_and_its_turn_stored(on_sqlite, database):
    chat = on_sqlite.talk(ECHO)
    chat.say("Hi")
    writer = writer_of(on_sqlite)
    database.execute("BEGIN IMMEDIATE")
    with ThreadPoolExecutor() as threads:
        switches = writer.num_ctx_switches()
        answered = threads.submit(chat.say, "Again")
        # It polls for the lock.
        wait_for(lambda: writer.num_ctx_switches().voluntary > switches.voluntary + 3)
        writer.kill()
        database.execute("ROLLBACK")
        assert answered.result() == ["Noted", "Next?"]
    assert said(chat) == ["Hi", "Again"] and writer_of(on_sqlite) != writer


def test_the_writer_ignores_signals_for_the_server_and_ends_with_it(on_sqlite):
    chat = on_sqlite.talk(ECHO)
    chat.say("Hi")
    writer = writer_of(on_sqlite)
    writer.terminate()
    assert chat.say("Still there?") == ["Noted", "Next?"] and writer_of(on_sqlite) == writer
    psutil.Process(on_sqlite.pid).kill()

    def has_ended():
        with suppress(psutil.NoSuchProcess):
            return writer.status() == psutil.STATUS_ZOMBIE
        return True

    wait_for(has_ended)


def test_a_query_that_fails_inside_a_step_is_not_the_steps_failure(on_sqlite, database):
    inner = on_sqlite.create_bot(chain(start(), end("Inside")))
    enter = node("triggerFlow", botId=inner, onError="continue")
    chat = on_sqlite.talk(chain(start(), ask("Go?", "go"), enter, end()))
    chat.say("Hi")
    database.execute("ALTER TABLE flows_flowversion RENAME TO away")
    refusal(chat.post("yes"))
    database.execute("ALTER TABLE away RENAME TO flows_flowversion")
    assert chat.say("yes") == ["Inside", "Bye"]


def test_postgres_away(new_server):
    with Postgres() as postgres:
        server = new_server(DATABASE_URL=postgres.url).start()
        chat = server.talk(ECHO)
        chat.say("Hi")
        postgres.stop()
        with ThreadPoolExecutor() as threads:
            answers = threads.map(server.editor.get, ["/healthz", "/api/bots"])
            for response in [chat.post("Refused"), *answers]:
                refusal(response)
        postgres.start()
        server.start()
        assert chat.say("Back") == ["Noted", "Next?"]
        assert said(chat) == ["Hi", "Back"]
