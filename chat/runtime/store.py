"""The only writer of sessions: compare-and-swap, with group commit.

One thread writes whatever is waiting, in one transaction, with a handful of multi-row statements. Under
load many turns share one fsync; alone, a turn waits for nothing. The SQL is plain enough for SQLite and
PostgreSQL alike, and is written by hand because building it with the ORM costs more than a whole turn.
"""

import asyncio
import itertools
import logging
import queue
import secrets
import sqlite3
import threading
from collections.abc import Callable, Sequence
from contextvars import Context
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from django.db import DataError, Error, IntegrityError, connections, transaction
from django.utils import timezone

from chat.models import Session, Variable
from flows.engine.ports import Interrupted

logger = logging.getLogger(__name__)

MOST_COMMITS = 256
MOST_ROWS = 1000

new_revision = itertools.count(secrets.randbits(62)).__next__

Row: TypeAlias = tuple[Any, ...]


class Conflict(Interrupted):
    """The session changed or went meanwhile, or it already has a turn with this message id."""


class Unavailable(Interrupted):
    """The database is down, locked or full."""


class Commit(NamedTuple):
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
    variables: list[tuple[str, str | None]]
    # Rare writes that belong in the same transaction.
    also: Callable[[], None] | None


Done: TypeAlias = Callable[[Interrupted | None], None]

_INSERT_SESSIONS = """
    INSERT INTO chat_session
        (id, revision, bot_id, status, state, wake_at, first_bot_id, private, preview, created_at, updated_at)
    VALUES {rows} ON CONFLICT DO NOTHING"""
# Not an upsert, which would bring an erased session back.
_SWAP_SESSIONS = """
    UPDATE chat_session SET
        updated_at = {mark}, revision = new.column3, bot_id = CAST(new.column4 AS bigint),
        status = new.column5, state = new.column6, wake_at = CAST(new.column7 AS double precision)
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

_Submitted: TypeAlias = list[tuple[Commit, Done]]

_gathered: _Submitted = []
_waiting: queue.SimpleQueue[tuple[_Submitted, asyncio.AbstractEventLoop]] = queue.SimpleQueue()
_writer = threading.Thread(target=lambda: _write_for_ever(), name="store", daemon=True)


def submit(commit: Commit, done: Done) -> None:
    """Calls `done` on this event loop, once the commit is on disk or has failed."""
    if not _gathered:
        # After the other turns that are ready to run, so that the writer is woken once for them all.
        asyncio.get_running_loop().call_soon(_hand_over)
    _gathered.append((commit, done))


def _hand_over() -> None:
    if _writer.ident is None:
        _writer.start()
    _waiting.put((_gathered[:], asyncio.get_running_loop()))
    _gathered.clear()


def _write_for_ever() -> None:
    while True:
        batch, loop = _waiting.get()
        while len(batch) < MOST_COMMITS and not _waiting.empty():
            batch += _waiting.get()[0]
        errors = _write_apart([commit for commit, _ in batch])
        answers = [(done, error) for (_, done), error in zip(batch, errors, strict=True)]
        loop.call_soon_threadsafe(_answer, answers, context=Context())


def _answer(answers: list[tuple[Done, Interrupted | None]]) -> None:
    for done, error in answers:
        try:
            done(error)
        except Exception:
            logger.exception("A stored turn could not be sent")


def _write_apart(commits: list[Commit], reconnected: bool = False) -> list[Interrupted | None]:
    """Writes the commits together or, if one of them is bad, in halves until that one is alone."""
    try:
        won = _write(commits)
        return [None if commit.revision in won else Conflict() for commit in commits]
    except Exception as error:
        if isinstance(error, Error) and not isinstance(error, IntegrityError | DataError):
            connection = connections["default"]
            connection.close()
            # A server that restarted fails the first try. A second is safe: see `_winners`.
            if connection.vendor != "sqlite" and not reconnected:
                return _write_apart(commits, reconnected=True)
            logger.error("The database refused %d turns: %s", len(commits), error)
            return [Unavailable(str(error)) for _ in commits]
        if half := len(commits) // 2:
            return _write_apart(commits[:half]) + _write_apart(commits[half:])
        if isinstance(error, IntegrityError):
            return [Conflict()]
        logger.exception("A turn of the session %s could not be stored", commits[0].session_id)
        return [Unavailable(str(error))]


def _write(commits: list[Commit]) -> set[int]:
    connection = connections["default"]
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    new = [(c.session_id, c.revision, *c.session, *c.origin, now, now) for c in commits if c.expected is None]
    # In one order everywhere, so that two servers do not deadlock.
    swaps = sorted(
        (c.session_id, c.expected, c.revision, *c.session) for c in commits if c.expected is not None
    )
    with transaction.atomic(), connection.wrap_database_errors:
        driver = connection.connection
        written = _execute(driver, _INSERT_SESSIONS, new) + _execute(driver, _SWAP_SESSIONS, swaps, now)
        if written < len(commits):
            commits = _winners(commits)
        _execute(driver, _WRITE_TURNS, [(commit.session_id, *commit.turn) for commit in commits])
        variables = [(commit.session_id, *variable) for commit in commits for variable in commit.variables]
        _execute(driver, _WRITE_VARIABLES, [row for row in variables if row[2] is not None])
        for commit in commits:
            if removed := [name for name, value in commit.variables if value is None]:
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


def _execute(driver: Any, statement: str, rows: Sequence[Row], *leading: Any) -> int:
    """On the driver's own connection: Django's cursor would rewrite every placeholder, every time."""
    count = 0
    for start in range(0, len(rows), MOST_ROWS):
        chunk = rows[start : start + MOST_ROWS]
        sql = _sql(
            statement, len(chunk[0]), len(chunk), "?" if isinstance(driver, sqlite3.Connection) else "%s"
        )
        count += driver.execute(sql, [*leading, *itertools.chain.from_iterable(chunk)]).rowcount
    return count


@lru_cache(1024)
def _sql(statement: str, width: int, height: int, mark: str) -> str:
    return statement.format(mark=mark, rows=",".join([f"({','.join([mark] * width)})"] * height))
