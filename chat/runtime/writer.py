"""The store's process. It writes each batch of commits as one transaction of a few multi-row statements.

A thread would need the GIL some thirty times for a batch, and so get nowhere until the event loop fell idle.
This file is run by its path and imports nothing of LiteBot or Django, which keeps the process small. Its SQL
is plain enough for SQLite and PostgreSQL alike.
"""

import itertools
import marshal
import signal
import socket
import sys
import traceback
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from importlib import import_module
from typing import Any, TypeAlias

from msgspec import Struct, msgpack

MOST_ROWS = 1000

Row: TypeAlias = tuple[Any, ...]
# Whether a commit's swap took; or why the database refused it.
Result: TypeAlias = bool | str


class Target(Struct):
    """How to connect."""

    driver: str
    parameters: dict[str, Any]
    opening: list[str]


class InboxChanges(Struct, array_like=True):
    # session_id, number, seq, bot_id, kind, node_id, title, group
    opened: list[Row]
    # session_id, kind, and then either number or seq, or neither for all of the kind; status, by, comment
    closed: list[Row]


class Commit(Struct, array_like=True):
    session_id: str
    # The revision that the row must still have. None inserts it, with `origin`.
    expected: int | None
    revision: int
    # bot_id, status, state, wake_at
    session: Row
    # first_bot_id, private, preview
    origin: Row
    # seq, message_id, version, status, at, event, summary, messages, visits, undo
    turn: Row
    # None removes the variable.
    variables: dict[str, bytes | None]
    inbox: InboxChanges | None


_FROM_ROWS = "FROM (VALUES {rows}) AS new"
_INSERT_SESSIONS = """
    INSERT INTO chat_session
        (id, revision, bot_id, status, state, wake_at, first_bot_id, private, preview, created_at, updated_at)
    VALUES {rows} ON CONFLICT DO NOTHING"""
# Not an upsert, which would bring an erased session back.
_SWAP_SESSIONS = """
    UPDATE chat_session SET
        revision = new.column3, bot_id = CAST(new.column4 AS bigint), status = new.column5,
        state = new.column6, wake_at = CAST(new.column7 AS double precision), updated_at = new.column8
    FROM (VALUES {rows}) AS new
    WHERE chat_session.id = new.column1 AND chat_session.revision = new.column2"""
_READ_REVISIONS = "SELECT revision FROM chat_session WHERE id IN (VALUES {rows})"
_WRITE_TURNS = """
    INSERT INTO chat_turn
        (session_id, seq, message_id, version, status, at, event, summary, messages, visits, undo)
    VALUES {rows} ON CONFLICT (session_id, seq) DO UPDATE SET
        status = excluded.status, summary = excluded.summary, messages = excluded.messages,
        visits = excluded.visits, undo = excluded.undo"""
_WRITE_VARIABLES = """
    INSERT INTO chat_variable (session_id, name, value)
    VALUES {rows} ON CONFLICT (session_id, name) DO UPDATE SET value = excluded.value"""
_REMOVE_VARIABLES = """
    DELETE FROM chat_variable
    WHERE (session_id, name) IN (SELECT column1, column2 FROM (VALUES {rows}) AS gone)"""
_CLOSE_ENTRIES = """
    UPDATE chat_inboxentry SET
        status = new.column5, closed_by = new.column6, comment = new.column7, closed_at = new.column8
    FROM (VALUES {rows}) AS new
    WHERE session_id = new.column1 AND status = 'open' AND kind = new.column2
        AND number = COALESCE(CAST(new.column3 AS bigint), number)
        AND seq = COALESCE(CAST(new.column4 AS bigint), seq)"""
# Retrying a failed run brings back the waits that its failure withdrew.
_OPEN_ENTRIES = """
    INSERT INTO chat_inboxentry (
        session_id, number, seq, bot_id, kind, node_id, title, "group",
        created_at, announce_at, status, closed_by, comment, announce_attempts
    ) VALUES {rows} ON CONFLICT (session_id, number) DO UPDATE SET status = 'open', closed_at = NULL"""


class Writer:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.driver = import_module(target.driver)
        self.is_sqlite = target.driver == "sqlite3"
        self.connection: Any = None

    def write_apart(self, commits: list[Commit], reconnected: bool = False) -> list[Result]:
        """Writes the commits together or, if one of them is bad, in halves until that one is alone."""
        try:
            return [*self._write(commits)]
        except Exception as error:
            is_a_rows_fault = isinstance(error, self.driver.IntegrityError | self.driver.DataError)
            if isinstance(error, self.driver.Error) and not is_a_rows_fault:
                self.disconnect()
                # A server that restarted fails the first try. A second is safe: see `_swap`.
                if not (self.is_sqlite or reconnected):
                    return self.write_apart(commits, reconnected=True)
                return [str(error)] * len(commits)
            if half := len(commits) // 2:
                return self.write_apart(commits[:half]) + self.write_apart(commits[half:])
            if isinstance(error, self.driver.IntegrityError):
                return [False]
            traceback.print_exc()
            return [f"{error!r}, in the session {commits[0].session_id}"]

    def disconnect(self) -> None:
        connection, self.connection = self.connection, None
        if connection:
            connection.close()

    def _connect(self) -> None:
        self.connection = self.driver.connect(**self.target.parameters)
        # psycopg's usual cursor would rewrite every placeholder, every time.
        self.cursor = self.connection.cursor() if self.is_sqlite else self.driver.RawCursor(self.connection)
        for statement in self.target.opening:
            self.cursor.execute(statement)

    def _write(self, commits: list[Commit]) -> list[bool]:
        """Returns whether each commit's swap took. If not, it has written nothing."""
        if self.connection is None:
            self._connect()
        self.cursor.execute("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
        try:
            now = datetime.now(UTC)
            stamp = str(now).removesuffix("+00:00") if self.is_sqlite else now
            won = self._swap(commits, stamp)
            self._record(itertools.compress(commits, won), stamp)
            self.connection.commit()
        except Exception:
            self.connection.rollback()
            raise
        return won

    def _swap(self, commits: list[Commit], now: object) -> list[bool]:
        new, swaps = [], []
        for commit in commits:
            if commit.expected is None:
                new.append((commit.session_id, commit.revision, *commit.session, *commit.origin, now, now))
            else:
                swaps.append((commit.session_id, commit.expected, commit.revision, *commit.session, now))
        # In one order everywhere, so that two servers do not deadlock.
        swaps.sort()
        if self._execute(_INSERT_SESSIONS, new) + self._execute(_SWAP_SESSIONS, swaps) == len(commits):
            return [True] * len(commits)
        # No two commits have the same revision, so the rows tell whose swap took, now or on an earlier try.
        self._execute(_READ_REVISIONS, [(commit.session_id,) for commit in commits])
        revisions = {revision for (revision,) in self.cursor.fetchall()}
        return [commit.revision in revisions for commit in commits]

    def _record(self, commits: Iterable[Commit], now: object) -> None:
        rows: dict[str, list[Row]] = defaultdict(list)
        for commit in commits:
            rows[_WRITE_TURNS].append((commit.session_id, *commit.turn))
            for name, text in commit.variables.items():
                if text is None:
                    rows[_REMOVE_VARIABLES].append((commit.session_id, name))
                else:
                    rows[_WRITE_VARIABLES].append((commit.session_id, name, text.decode()))
            if commit.inbox:
                rows[_CLOSE_ENTRIES] += [(*row, now) for row in commit.inbox.closed]
                rows[_OPEN_ENTRIES] += [(*row, now, now, "open", "", "", 0) for row in commit.inbox.opened]
        for statement, values in rows.items():
            self._execute(statement, values)

    def _execute(self, statement: str, rows: list[Row]) -> int:
        if not rows:
            return 0
        if len(rows) > MOST_ROWS:
            half = len(rows) // 2
            return self._execute(statement, rows[:half]) + self._execute(statement, rows[half:])
        sql = _sql(statement, len(rows[0]), len(rows), self.is_sqlite)
        return self.cursor.execute(sql, [*itertools.chain(*rows)]).rowcount


@lru_cache(1024)
def _sql(statement: str, width: int, height: int, is_sqlite: bool) -> str:
    if height == 1 and _FROM_ROWS in statement:
        # SQLite would copy even one row to a temporary table.
        return statement.replace(_FROM_ROWS, "").replace("new.column", "?" if is_sqlite else "$")
    marks = itertools.repeat("?") if is_sqlite else map("${}".format, itertools.count(1))
    rows = (",".join(itertools.islice(marks, width)) for _ in range(height))
    return statement.format(rows=",".join(f"({row})" for row in rows))


def main() -> None:
    # These are for the server, which lets its turns finish. When it has gone, the input ends.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    # Both ways over the input, since anything that Python loads at its start may print.
    channel = socket.socket(fileno=sys.stdin.fileno())
    requests, read_batch = sys.stdin.buffer, msgpack.Decoder(list[Commit]).decode
    with suppress(EOFError, ConnectionError):
        writer = Writer(msgpack.decode(marshal.load(requests), type=Target))
        while True:
            results = writer.write_apart(read_batch(marshal.load(requests)))
            channel.sendall(marshal.dumps(results))


if __name__ == "__main__":
    main()
