"""Keeps what this release stores, for later ones to open: `python -m tests.stored.make 1.0`.

Run it once, when the release is made. A folder of an earlier release is never made again.
"""

import argparse
import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

from flows.exports import export
from tests.support.conversations import data_of
from tests.support.flows import ask, chain, draw, end, node, say, start
from tests.support.model import Answer, ModelStandIn
from tests.support.server import Server

RELEASES = Path(__file__).with_name("releases")

ORDER = chain(
    start(),
    ask("Which size?", "size", options=["Small", "Large"]),
    ask("How many?", "count", inputType="number"),
    ask("Your name?", "name"),
    end("{{count}} {{size}} for {{name}}"),
)


def fill(server, model):
    def open_session(name, flow, *messages, **fields):
        bot = flow if isinstance(flow, str) else server.create_bot(flow, id=name, **fields)
        chat = server.talk(bot, sessionId=name)
        for message in ("Hi", *messages):
            chat.turn(message, messageId=message)
        assert chat.session()["status"] in ("waiting", "paused", "handoff")

    server.create_bot(ORDER, id="order")
    open_session("waiting", "order", "Large", "2")
    open_session("going-back", "order", "Large", "2")
    data_of(server.editor.put("/api/bots/order", json={"_visualFlow": chain(start(), end("Closed"))}))

    open_session(
        "approval", chain(start(), node("approval", title="Refund?"), end("{{input.approval.comment}}"))
    )
    open_session("handoff", chain(start(), node("handoff"), end("Welcome back")))

    checks = draw(
        "start -> note -> approval -> end",
        "start -> address -> end",
        start=start(),
        note=node("setVariable", values={"credit": "checked"}),
        approval=node("approval", title="Credit?"),
        address=ask("Address?", "address"),
        end=end("Both are in"),
    )
    enter = node("triggerFlow", botId=server.create_bot(checks, id="checks"))
    open_session("sub-flow", chain(start(), enter, end("{{credit}}, {{address}}")))

    model.will(Answer(calls=[("askCity", {})]))
    asking = draw(
        "start -> llm -> output",
        "llm -> tool -> city -> back",
        start=start(),
        llm=node("llm"),
        tool=node("modelTool", name="askCity", description="Asks where the user is."),
        city=ask("Which city?", "city"),
        back=node("catchUp"),
        output=node("output"),
    )
    open_session("tool-call", asking, provider="openai")

    open_session("long-sleep", chain(start(), node("sleep", until="2999-01-01T00:00:00Z"), end()))
    # Last, since the server must be gone before these two wake.
    napping = server.create_bot(
        chain(start(), say("Wait"), node("sleep", seconds=5), end("Done")), id="crash"
    )
    open_session("sleeping", chain(start(), node("sleep", seconds=8), end("Good morning")))
    with server.socket(napping, sessionId="crash") as chat:
        chat.post("Hi")
        chat.expect("message")
        server.kill()


def without_credentials(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        statuses = dict(database.execute("SELECT id, status FROM chat_session"))
        assert (statuses["sleeping"], statuses["crash"]) == ("paused", "running"), "Too slow. Run it again."
        database.executescript("DELETE FROM auth_user; DELETE FROM bots_token; VACUUM")
        assert not database.execute("PRAGMA foreign_key_check").fetchall()
    return path.read_bytes()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release")
    folder = RELEASES / parser.parse_args().release
    folder.mkdir(parents=True, exist_ok=True)
    with ModelStandIn() as model, Server(DATABASE_URL="", **model.environment) as server:
        bot = server.create_bot(ORDER, id="exported")
        exported = export(data_of(server.editor.get(f"/api/bots/{bot}")))
        data_of(server.editor.delete(f"/api/bots/{bot}"))
        fill(server, model)
        database = without_credentials(server.data / "litebot.sqlite3")
    (folder / "litebot.sqlite3.gz").write_bytes(gzip.compress(database, mtime=0))
    (folder / "export.json").write_text(json.dumps(exported, indent=2) + "\n")


if __name__ == "__main__":
    main()
