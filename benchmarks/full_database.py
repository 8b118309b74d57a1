"""The admin and the exports with a million turns stored. Run `python -m benchmarks.full_database`.

It holds a few real conversations, copies them in SQL over the last 90 days, and times a real server on the
result. It needs Linux and 2 GB of temporary space. SQLite only.
"""

import argparse
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from benchmarks.timing import megabytes
from tests.support.flows import ask, chain, end, node, start, tool
from tests.support.server import Server

ORDER = chain(
    start(),
    ask("Which size?", "size", options=["Small", "Large"]),
    ask("How many?", "count", inputType="number"),
    ask("Where to?", "address"),
    tool("lookUp", {"text": "{{address}}"}, saveResultAs="label"),
    end("{{count}} on their way to {{address}}."),
)
FAILING = chain(start(), tool("explode", onError="fail"), end())
APPROVAL = chain(start(), node("approval", title="Refund"), end())
ANSWERS = [
    *[("Large", "2", "12 Harbour Street")] * 6,
    *[("huge", "Small", "lots", "40", "The town hall")] * 2,
    ("Small",),
    (),
]
AGO = "(:copies - n) * 7776000 / :copies"
COPIES = "WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < :copies)"
CHANGED = {
    "id": "printf('%08d', n) || id",
    "session_id": "printf('%08d', n) || session_id",
    "created_at": f"datetime(created_at, printf('-%d seconds', {AGO}))",
    "updated_at": f"datetime(updated_at, printf('-%d seconds', {AGO}))",
    "at": f"at - {AGO}",
}


def converse(server: Server) -> str:
    """Returns the id of one session."""
    for name, flow in {"orders": ORDER, "failing": FAILING, "refunds": APPROVAL}.items():
        server.create_bot(flow, id=name, name=name)
    server.talk("failing").turn()
    server.talk("refunds").turn()
    for answers in ANSWERS:
        chat = server.talk("orders")
        for text in (None, *answers):
            chat.turn(text)
    return chat.session_id


def multiply(file: Path, turns: int) -> None:
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-200000")
        copies = turns // database.execute("SELECT count(*) FROM chat_turn").fetchone()[0]
        for table in ("chat_session", "chat_variable", "chat_turn", "chat_inboxentry"):
            names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            names = [name for name in names if name != "id" or table == "chat_session"]
            columns = ", ".join(f'"{name}"' for name in names)
            values = ", ".join(CHANGED.get(name, f'"{name}"') for name in names)
            database.execute(f"CREATE TEMP TABLE real_{table} AS SELECT * FROM {table}")
            rows = f"SELECT {values} FROM copies CROSS JOIN real_{table}"
            database.execute(f"{COPIES} INSERT INTO {table} ({columns}) {rows}", {"copies": copies})
            print(f"{table}: {database.execute(f'SELECT count(*) FROM {table}').fetchone()[0]:,} rows")


def time_pages(server: Server, session_id: str) -> None:
    desk = [
        *("inboxitem/", "inboxitem/?tray=handoffs", "inboxitem/?tray=closed", "inboxitem/1/"),
        *("conversation/", "conversation/?status=handoff", "conversation/?search=nowhere"),
        *("conversation/?bot=orders&search=hall", f"conversation/{session_id}/"),
        *("result/?bot=orders", "result/?bot=orders&search=nowhere", "botanalytics/?bot=orders&days=90"),
    ]
    others = ["/admin/", "/admin/bots/bot/", "/admin/bots/bot/1/change/"]
    routes = ["/api/bots/orders/versions/1/analytics", "/api/sessions", "/api/approvals"]
    for path in [*others, *(f"/admin/desk/{page}" for page in desk), *routes]:
        answers = [server.admin.get(path).raise_for_status() for _ in range(3)]
        times = " ".join(f"{answer.elapsed.total_seconds() * 1000:5.0f}" for answer in answers)
        print(f"{times} ms  {path}")


def export(server: Server, kind: str, stall: float = 0) -> None:
    """`stall` is a client that stops reading for that many seconds."""
    began, size = time.monotonic(), 0
    before = most = megabytes(server)
    with server.editor.stream("GET", f"/api/bots/orders/results/{kind}") as response:
        time.sleep(stall)
        for chunk in response.raise_for_status().iter_bytes():
            size, most = size + len(chunk), max(most, megabytes(server))
    took = f"{size / 2**20:.0f} MB in {time.monotonic() - began:.0f} s"
    print(f"{kind}, stalled {stall:.0f} s: {took}; memory from {before:.0f} to at most {most:.0f} MB")


def count(server: Server, seconds: float = 10) -> None:
    def left() -> int:
        return server.editor.get("/api/bots/orders/analytics").json()["data"]["uncountedTurns"]

    before, began = left(), time.monotonic()
    while (after := left()) and time.monotonic() < began + seconds:
        pass
    print(f"analytics counts {(before - after) / (time.monotonic() - began):,.0f} turns a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=1_000_000)
    parser.add_argument("--server", default="daphne")
    options = parser.parse_args()
    with Server("--server", options.server, DATABASE_URL="") as server:
        session_id = converse(server)
        server.stop()
        multiply(server.data / "litebot.sqlite3", options.turns)
        time_pages(server.start(), session_id)
        count(server)
        export(server, "csv")
        export(server, "jsonl")
        export(server, "jsonl", stall=25)


if __name__ == "__main__":
    main()
