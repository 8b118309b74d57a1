"""Storing turns: compare-and-swap, with group commit.

A child process (writer.py) writes one batch while the next gathers here. Under load many turns share one
fsync; alone, a turn waits for nothing.
"""

import asyncio
import itertools
import logging
import marshal
import secrets
import socket
import subprocess
import sys
from collections.abc import Callable
from typing import TypeAlias

from django.db import connection
from msgspec import msgpack

from chat.runtime import writer
from chat.runtime.writer import Commit, Result, Target
from flows.engine.ports import Interrupted

logger = logging.getLogger(__name__)

MOST_COMMITS = 256

new_revision = itertools.count(secrets.randbits(62)).__next__
_encode = msgpack.Encoder().encode


class Conflict(Interrupted):
    """The session changed or went meanwhile, or it already has a turn with this message id."""


class Unavailable(Interrupted):
    """The database is down, locked or full."""


Done: TypeAlias = Callable[[Interrupted | None], None]


def target() -> Target:
    """The database of Django's settings."""
    if connection.vendor == "sqlite":
        database, options = connection.settings_dict["NAME"], connection.settings_dict["OPTIONS"]
        parameters = {"database": str(database), "timeout": options["timeout"], "isolation_level": None}
        opening = f"{options['init_command']}; PRAGMA foreign_keys=ON; PRAGMA temp_store=MEMORY"
        return Target("sqlite3", parameters, opening.split(";"))
    given = connection.get_connection_params().items()
    parameters = {name: value for name, value in given if isinstance(value, str | int)}
    return Target("psycopg", {"connect_timeout": 5, **parameters, "autocommit": True}, [])


class _Store:
    def __init__(self) -> None:
        self._gathered: list[tuple[Commit, Done]] = []
        self._writing: list[tuple[Commit, Done]] = []
        self._process: subprocess.Popen[bytes] | None = None

    def submit(self, commit: Commit, done: Done) -> None:
        """Calls `done` on this event loop, once the commit is on disk or has failed."""
        if not (self._gathered or self._writing):
            # After the other turns that are ready to run, so that they share the batch.
            asyncio.get_running_loop().call_soon(self._send)
        self._gathered.append((commit, done))

    def _send(self) -> None:
        """Only while the writer is idle, and so reading: this never waits for the database."""
        if self._writing or not self._gathered:
            return
        self._writing, self._gathered = self._gathered[:MOST_COMMITS], self._gathered[MOST_COMMITS:]
        try:
            if self._process is None:
                self._start()
            self._tell([commit for commit, _ in self._writing])
        except Exception as error:
            self._give_up(error)

    def _start(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            end = theirs.fileno()
            self._process = subprocess.Popen([sys.executable, "-P", writer.__file__], stdin=end, stdout=end)
        self._results = open(self._socket.fileno(), "rb", closefd=False)  # noqa: SIM115
        asyncio.get_running_loop().add_reader(self._socket.fileno(), self._receive)
        # uvloop has just undone this. A message goes whole, to a side that is waiting for it.
        self._socket.setblocking(True)
        self._tell(target())

    def _tell(self, message: Target | list[Commit]) -> None:
        self._socket.sendall(marshal.dumps(_encode(message)))

    def _receive(self) -> None:
        try:
            results = marshal.load(self._results)
        except (EOFError, OSError) as error:
            self._give_up(error)
        else:
            self._answer(results)

    def _give_up(self, error: Exception) -> None:
        """The next batch starts another writer."""
        if process := self._process:
            self._process = None
            asyncio.get_running_loop().remove_reader(self._socket.fileno())
            self._socket.close()
            process.kill()
            process.wait()
        self._answer([f"its writer failed with {error!r}"] * len(self._writing))

    def _answer(self, results: list[Result]) -> None:
        batch, self._writing = self._writing, []
        self._send()
        if reasons := [result for result in results if isinstance(result, str)]:
            logger.error("The database refused %d turns: %s", len(reasons), reasons[0])
        for (_, done), result in zip(batch, results, strict=True):
            try:
                done(Unavailable(result) if isinstance(result, str) else None if result else Conflict())
            except Exception:
                logger.exception("A stored turn could not be sent")


submit = _Store().submit
