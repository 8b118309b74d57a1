"""A batch of commits as one transaction, with a handful of multi-row statements.

The SQL is plain enough for SQLite and PostgreSQL alike. It is written by hand and sent to the driver, because
building it with the ORM costs more than a whole turn.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, TypeAlias

from django.db import connections, transaction
from msgspec import Struct

from chat.models import Session, Variable

MOST_ROWS = 1000

Row: TypeAlias = tuple[Any, ...]


class Commit(Struct):
    session_id: str
    # The revision that the row must still have. None inserts it, with `origin`.
    expected: int | None
    revision: int
    # bot_id, status, state, wake_at
    session: Row
    # first_bot_id, private, preview
    origin: Row
    # session_id, seq, message_id, version, status, at, event, summary, messages, visits, undo
    turn: Row
    # None removes the variable.
    variables: dict[str, bytes | None]
    # Rare writes, through the ORM, that belong in the same transaction.
    also: Callable[[], None] | None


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
_WRITE_TURNS = """
    INSERT INTO chat_turn
        (session_id, seq, message_id, version, status, at, event, summary, messages, visits, undo)
    VALUES {rows} ON CONFLICT (session_id, seq) DO UPDATE SET
        status = excluded.status, summary = excluded.summary, messages = excluded.messages,
        visits = excluded.visits, undo = excluded.undo"""
_WRITE_VARIABLES = """
    INSERT INTO chat_variable (session_id, name, value)
    VALUES {rows} ON CONFLICT (session_id, name) DO UPDATE SET value = excluded.value"""


def write(commits: list[Commit]) -> set[int]:
    """Returns the revisions of the commits whose swap took. The others have written nothing."""
    connection = connections["default"]
    connection.ensure_connection()
    now = connection.ops.adapt_datetimefield_value(datetime.now(UTC))
    new, swaps, needs_orm = [], [], False
    for commit in commits:
        if commit.expected is None:
            new.append((commit.session_id, commit.revision, *commit.session, *commit.origin, now, now))
        else:
            swaps.append((commit.session_id, commit.expected, commit.revision, *commit.session, now))
        needs_orm = needs_orm or commit.also is not None or None in commit.variables.values()
    # In one order everywhere, so that two servers do not deadlock.
    swaps.sort()

    with connection.wrap_database_errors:
        driver = _Driver(connection)
        with transaction.atomic() if needs_orm else driver.transaction():
            if driver.execute(_INSERT_SESSIONS, new) + driver.execute(_SWAP_SESSIONS, swaps) < len(commits):
                commits = _winners(commits)
            driver.execute(_WRITE_TURNS, [commit.turn for commit in commits])
            driver.execute(
                _WRITE_VARIABLES,
                [
                    (c.session_id, name, text.decode())
                    for c in commits
                    for name, text in c.variables.items()
                    if text
                ],
            )
            for commit in commits if needs_orm else ():
                if removed := [name for name, text in commit.variables.items() if text is None]:
                    Variable.objects.filter(session_id=commit.session_id, name__in=removed).delete()
                if commit.also:
                    commit.also()
    return {commit.revision for commit in commits}


def _winners(commits: list[Commit]) -> list[Commit]:
    """No two commits have the same revision, so the rows tell whose swap took, now or on an earlier try.

    RETURNING would tell too, but Python's sqlite3 gives up the GIL for each row that it fetches.
    """
    rows = Session.objects.filter(pk__in=[commit.session_id for commit in commits])
    revisions = set(rows.values_list("revision", flat=True))
    return [commit for commit in commits if commit.revision in revisions]


class _Driver:
    """A connection without Django's layer, which would rewrite every placeholder, every time."""

    def __init__(self, connection: Any) -> None:
        self.connection = connection.connection
        self.is_sqlite = connection.vendor == "sqlite"
        self.cursor = self.connection if self.is_sqlite else connection.Database.RawCursor(self.connection)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """`atomic` takes as long as the rest of a lone turn's commit."""
        self.cursor.execute("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
        try:
            yield
            self.connection.commit()
        except BaseException:
            self.connection.rollback()
            raise

    def execute(self, statement: str, rows: Sequence[Row]) -> int:
        count = 0
        for start in range(0, len(rows), MOST_ROWS):
            chunk = rows[start : start + MOST_ROWS]
            sql = _sql(statement, len(chunk[0]), len(chunk), self.is_sqlite)
            count += self.cursor.execute(sql, [*itertools.chain.from_iterable(chunk)]).rowcount
        return count


@lru_cache(1024)
def _sql(statement: str, width: int, height: int, is_sqlite: bool) -> str:
    marks = itertools.repeat("?") if is_sqlite else map("${}".format, itertools.count(1))
    return statement.format(
        rows=",".join(f"({','.join(itertools.islice(marks, width))})" for _ in range(height))
    )
