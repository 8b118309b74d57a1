"""A process for the heavy part of indexing, so that neither its CPU time nor its crashes reach a turn.

It has no database connection: at its low priority, it would hold SQLite's write lock for too long.
"""

import asyncio
import os
import queue
import resource
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import IO, Any

from msgspec import msgpack

MAX_SECONDS = 600
MAX_BYTES = 4 * 2**30


class WorkerError(Exception):
    """The function raised, or took too long."""


class WorkerCrashed(WorkerError):
    pass


class Worker:
    """Runs one function at a time. The process starts on first use, and again after `stop`."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None

    async def run(self, function: str, *arguments: Any) -> Any:
        if self.process is None:
            self.process = _start()
        try:
            async with asyncio.timeout(MAX_SECONDS):
                error, result = await asyncio.to_thread(_exchange, self.process, [function, arguments])
        except TimeoutError:
            self.stop()
            raise WorkerError(f"The work took more than {MAX_SECONDS // 60} minutes.") from None
        except (EOFError, OSError, ValueError):
            self.stop()
            raise WorkerCrashed("The worker process crashed.") from None
        except asyncio.CancelledError:
            self.stop()
            raise
        if error:
            raise WorkerError(error)
        return result

    def stop(self) -> None:
        if process := self.process:
            self.process = None
            process.kill()
            threading.Thread(target=_reap, args=[process], daemon=True).start()


def _start() -> subprocess.Popen[bytes]:
    root = str(Path(__file__).parents[2])
    paths = os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ
        | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"},
        # Ctrl-C is for the server, which then stops the worker.
        process_group=0 if os.name == "posix" else None,
        creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),
    )


def _reap(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        pass


def _exchange(process: subprocess.Popen[bytes], request: Any) -> Any:
    assert process.stdin and process.stdout
    _send(process.stdin, request)
    return _receive(process.stdout)


def _send(pipe: IO[bytes], message: Any) -> None:
    body = msgpack.encode(message)
    pipe.write(len(body).to_bytes(8))
    pipe.write(body)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    size = int.from_bytes(pipe.read(8))
    if not size or len(body := pipe.read(size)) < size:
        raise EOFError
    return msgpack.decode(body)


def _listen(requests: queue.SimpleQueue[Any]) -> None:
    """Reads on while a function runs, so that the process ends as soon as its parent does."""
    try:
        while True:
            requests.put(_receive(sys.stdin.buffer))
    finally:
        os._exit(0)


def main() -> None:
    os.nice(10)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    # Whatever a library prints must not get between the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    while True:
        function, arguments = requests.get()
        try:
            _send(answers, [None, resolve_name(function)(*arguments)])
        except MemoryError:
            _send(answers, ["The work needs too much memory.", None])
        except Exception as error:
            _send(answers, [str(error) or repr(error), None])


if __name__ == "__main__":
    main()
