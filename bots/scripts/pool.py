"""The worker processes: started when needed, stopped when they overrun or are no longer needed."""

import atexit
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from flows.engine.values import Json, JsonObject

MAX_WORKERS = 32
# Most jobs take well under a millisecond, so waiting this long for a busy worker beats starting another.
PATIENCE_SECONDS = 0.02
# After this long a job yields the processor to everything else.
SLOW_SECONDS = 0.1
# A job's limit is processor time, so that a busy machine fails no script. The wall clock is the backstop.
WALL_CLOCK_FACTOR = 3
START_SECONDS = 20
IDLE_SECONDS = 30

_BOOT = "import sys; sys.path += sys.argv[2:]; from bots.scripts.worker import main; main(int(sys.argv[1]))"


class WorkerDied(Exception):
    pass


class Worker:
    def __init__(self, memory: int) -> None:
        quickjs = find_spec("_quickjs")
        assert quickjs and quickjs.origin
        paths = [str(Path(__file__).parents[2]), str(Path(quickjs.origin).parent)]
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", _BOOT, str(memory), *paths],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                env={},
                cwd="/",
                # Ctrl-C is for the server, which lets running turns finish.
                start_new_session=True,
            )
        self._unread = bytearray()
        self._ready = False
        self.reusable = True
        self.last_used = time.monotonic()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def perform(self, job: JsonObject, serve: Callable[[str, Json], Json]) -> tuple[str, Json]:
        """The job's last message. `serve` gets the earlier ones; what it returns, if anything, goes back."""
        try:
            if not self._ready:
                self._receive(time.monotonic() + START_SECONDS)
                self._ready = True
            self._send(job)
            began = time.monotonic()
            while True:
                kind, value = self._receive_politely(began, job["seconds"])
                if kind in ("done", "failed"):
                    return kind, value
                if (answer := serve(kind, value)) is not None:
                    self._send(answer)
        except BaseException as error:
            self.reusable = False
            if not isinstance(error, ConnectionError):
                raise
            status = self._process.wait()
            raise TimeoutError if status == -signal.SIGPROF else WorkerDied(status) from None

    def stop(self) -> None:
        self._socket.close()
        self._process.kill()
        self._process.wait()

    def _send(self, value: Json) -> None:
        self._socket.settimeout(START_SECONDS)
        self._socket.sendall(json.dumps(value).encode() + b"\n")

    def _receive_politely(self, began: float, seconds: float) -> Json:
        if self.reusable:
            try:
                return self._receive(began + SLOW_SECONDS)
            except TimeoutError:
                # A priority cannot be raised again, so this is the worker's last job.
                self.reusable = False
                with suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, self._process.pid, 10)
        return self._receive(began + max(seconds, 1) * WALL_CLOCK_FACTOR)

    def _receive(self, deadline: float) -> Json:
        while (end := self._unread.find(b"\n")) < 0:
            self._socket.settimeout(max(deadline - time.monotonic(), 0.001))
            if not (chunk := self._socket.recv(2**17)):
                raise ConnectionResetError
            self._unread += chunk
        message = json.loads(self._unread[:end])
        del self._unread[: end + 1]
        return message


class Pool:
    """Any thread may borrow a worker."""

    def __init__(self, memory: int, idle_seconds: float = IDLE_SECONDS) -> None:
        self._memory = memory
        self._idle_seconds = idle_seconds
        self._idle: list[Worker] = []
        self._changed = threading.Condition()
        self._last_progress = 0.0
        self._shrinking = False
        self.size = 0
        atexit.register(self.close)

    @contextmanager
    def worker(self) -> Iterator[Worker]:
        worker = self._claim()
        try:
            if worker and not worker.alive:
                worker.stop()
                worker = None
            worker = worker or Worker(self._memory)
            yield worker
        finally:
            if worker and not worker.reusable:
                worker.stop()
                worker = None
            self._release(worker)

    def close(self) -> None:
        self._retire(keep=0, idle_since=time.monotonic())

    def _claim(self) -> Worker | None:
        """An idle worker, or None for the right to start one."""
        with self._changed:
            while not self._idle:
                stalled = time.monotonic() - self._last_progress > PATIENCE_SECONDS
                if self.size == 0 or (stalled and self.size < MAX_WORKERS):
                    self._grow()
                    return None
                self._changed.wait(PATIENCE_SECONDS)
            self._last_progress = time.monotonic()
            return self._idle.pop()

    def _grow(self) -> None:
        self.size += 1
        self._last_progress = time.monotonic()
        if self.size > 1 and not self._shrinking:
            self._shrinking = True
            threading.Thread(target=self._shrink, name="script-pool", daemon=True).start()

    def _release(self, worker: Worker | None) -> None:
        with self._changed:
            if worker:
                worker.last_used = time.monotonic()
                self._idle.append(worker)
            else:
                self.size -= 1
            self._changed.notify()

    def _shrink(self) -> None:
        while True:
            began = time.monotonic()
            time.sleep(self._idle_seconds)
            with self._changed:
                self._retire(keep=1, idle_since=began)
                if self.size <= 1:
                    self._shrinking = False
                    return

    def _retire(self, keep: int, idle_since: float) -> None:
        with self._changed:
            while len(self._idle) > keep and self._idle[0].last_used <= idle_since:
                self._idle.pop(0).stop()
                self.size -= 1
