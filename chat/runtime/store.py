"""The only writer of sessions: compare-and-swap, with group commit.

One thread writes whatever is waiting, in one transaction. Under load many turns share one fsync; alone, a
turn waits for nothing.
"""

import asyncio
import itertools
import logging
import queue
import secrets
import threading
from collections.abc import Callable
from contextvars import Context
from typing import TypeAlias

from django.db import DataError, Error, IntegrityError, connections

from chat.runtime.writing import Commit, write
from flows.engine.ports import Interrupted

logger = logging.getLogger(__name__)

MOST_COMMITS = 256

new_revision = itertools.count(secrets.randbits(62)).__next__


class Conflict(Interrupted):
    """The session changed or went meanwhile, or it already has a turn with this message id."""


class Unavailable(Interrupted):
    """The database is down, locked or full."""


Done: TypeAlias = Callable[[Interrupted | None], None]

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
        won = write(commits)
        return [None if commit.revision in won else Conflict() for commit in commits]
    except Exception as error:
        if isinstance(error, Error) and not isinstance(error, IntegrityError | DataError):
            connection = connections["default"]
            connection.close()
            # A server that restarted fails the first try. A second is safe: see `writing._winners`.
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
