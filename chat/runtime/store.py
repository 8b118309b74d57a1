"""Storing turns: compare-and-swap, with group commit.

A child process (writer.py) writes one batch while the next gathers here, so under load many turns share one
fsync. Waking that process takes as long as a commit to SQLite on a fast disk, so while commits come alone and
are quick, they are written here instead.
"""

import asyncio
import itertools
import logging
import marshal
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sized
from typing import TypeAlias

from django.db import connection
from msgspec import Raw, msgpack
from msgspec.structs import replace

from chat.runtime import writer
from chat.runtime.writer import Commit, Result, Target, Writer
from flows.engine.ports import Interrupted

logger = logging.getLogger(__name__)

MOST_COMMITS = 256
# A commit that takes longer sends the next to the child, lest a slow disk hold up the event loop.
QUICK_SECONDS = 0.002
# Even two callers do better with the child, and theirs often come alone, but not so many in a row.
QUIET_AFTER = 10
_SQLITE_PRAGMAS = (
    "PRAGMA foreign_keys=ON",
    # A batch's swaps go through a temporary table.
    "PRAGMA temp_store=MEMORY",
    # Pages. A commit writes about ten, and by default every hundredth would wait for two more fsyncs.
    "PRAGMA wal_autocheckpoint=4000",
)

new_revision = itertools.count(secrets.randbits(62)).__next__
_encode = msgpack.Encoder().encode
_decode = msgpack.Decoder(Commit).decode


class Conflict(Interrupted):
    """The session changed or went meanwhile, or it already has a turn with this message id."""


class Unavailable(Interrupted):
    """The database is down, locked or full."""


Done: TypeAlias = Callable[[Interrupted | None], None]


def target() -> Target:
    """The database of Django's settings, opened as Django opens it."""
    options = connection.settings_dict["OPTIONS"]
    if connection.vendor == "sqlite":
        database = str(connection.settings_dict["NAME"])
        parameters = {"database": database, "timeout": options["timeout"], "isolation_level": None}
        return Target("sqlite3", parameters, [*options["init_command"].split(";"), *_SQLITE_PRAGMAS])
    # Without Django's adapters and cursor, and with psycopg's prepared statements, which Django turns off.
    given = connection.get_connection_params().items()
    parameters = {name: value for name, value in given if isinstance(value, str | int)}
    role = options.get("assume_role")
    statements = [f"SET ROLE {connection.ops.quote_name(role)}"] if role else []
    return Target("psycopg", {"connect_timeout": 5, **parameters, "autocommit": True}, statements)


def _local_writer(database: Target) -> Writer | None:
    """One that is fit for the event loop, since it waits for no lock and no network."""
    if database.driver != "sqlite3":
        return None
    parameters = database.parameters | {"timeout": 0, "check_same_thread": False}
    return Writer(replace(database, parameters=parameters))


class _WriterProcess:
    """Messages are MessagePack, in `marshal`'s frames. `on_results` is called when `receive` can be."""

    def __init__(self, on_results: Callable[[], None]) -> None:
        self.loop = asyncio.get_running_loop()
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen([sys.executable, "-P", writer.__file__], stdin=theirs.fileno())
        self._results = open(self._socket.fileno(), "rb", closefd=False)  # noqa: SIM115
        self.loop.add_reader(self._socket.fileno(), on_results)
        # uvloop has just undone this. Sending waits only for a writer that is starting, or reading.
        self._socket.setblocking(True)

    def send(self, message: Target | list[Raw]) -> None:
        self._socket.sendall(marshal.dumps(_encode(message)))

    def receive(self) -> list[Result]:
        return marshal.load(self._results)

    def close(self) -> None:
        self.loop.remove_reader(self._socket.fileno())
        self._socket.close()
        self._process.kill()
        self._process.wait()


class _Store:
    def __init__(self) -> None:
        self._gathered: list[tuple[Raw, Done]] = []
        # What the writer has yet to answer. It is sent nothing more until it has.
        self._batch: list[tuple[Raw, Done]] = []
        self._is_second_try = False
        self._writer: _WriterProcess | None = None
        self._local: Writer | None = None
        self._began = 0.0
        self._was_quick = False
        self._alone_in_a_row = 0

    def submit(self, commit: Commit, done: Done) -> None:
        """Calls `done` on this event loop, once the commit is on disk or has failed."""
        self._gathered.append((Raw(_encode(commit)), done))
        if self._local and self._is_quiet(self._gathered):
            # Not at once: it may be the first of a burst.
            asyncio.get_running_loop().call_soon(self._begin_batch)
        else:
            self._begin_batch()

    def _is_quiet(self, commits: Sized) -> bool:
        return self._was_quick and self._alone_in_a_row >= QUIET_AFTER and len(commits) == 1

    def _begin_batch(self) -> None:
        if self._gathered and not self._batch:
            self._batch, self._gathered = self._gathered[:MOST_COMMITS], self._gathered[MOST_COMMITS:]
            self._began, self._is_second_try = time.monotonic(), False
            # A server has one loop for good. A script may run one for each turn.
            if self._writer and self._writer.loop.is_closed():
                self._close_writer()
            if self._local and self._is_quiet(self._batch):
                self._write_here(self._local)
            else:
                self._send()

    def _write_here(self, local: Writer) -> None:
        """If the database refuses, the child tries again. It can wait for a lock."""
        results = local.write_apart([_decode(commit) for commit, _ in self._batch])
        if isinstance(results[0], str):
            self._send()
        else:
            self._answer(results)

    def _send(self) -> None:
        try:
            if self._writer is None:
                database = target()
                self._writer, self._local = _WriterProcess(self._receive), _local_writer(database)
                self._writer.send(database)
            self._writer.send([commit for commit, _ in self._batch])
        except OSError as error:
            self._replace_writer(error)

    def _receive(self) -> None:
        assert self._writer is not None
        try:
            results = self._writer.receive()
        except (EOFError, OSError) as error:
            self._replace_writer(error)
        else:
            self._answer(results)

    def _replace_writer(self, error: Exception) -> None:
        """It may have died just after it committed. The next can tell, so it is given the same batch."""
        self._close_writer()
        if self._batch and not self._is_second_try:
            self._is_second_try = True
            self._send()
        else:
            self._answer([f"its writer failed with {error!r}"] * len(self._batch))

    def _close_writer(self) -> None:
        if self._writer:
            self._writer.close()
        if self._local:
            self._local.disconnect()
        self._writer = self._local = None

    def _answer(self, results: list[Result]) -> None:
        batch, self._batch = self._batch, []
        self._was_quick = time.monotonic() - self._began < QUICK_SECONDS
        self._alone_in_a_row = self._alone_in_a_row + 1 if len(batch) == 1 and not self._gathered else 0
        self._begin_batch()
        if reasons := [result for result in results if isinstance(result, str)]:
            logger.error("The database refused %d turns: %s", len(reasons), reasons[0])
        for (_, done), result in zip(batch, results, strict=True):
            try:
                done(None if result is True else Conflict() if result is False else Unavailable(result))
            except Exception:
                logger.exception("A stored turn could not be sent")


submit = _Store().submit
