"""Work that a server does by itself, on its event loop."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from contextvars import Context
from typing import TypeAlias

logger = logging.getLogger(__name__)

Job: TypeAlias = Callable[[], Coroutine[None, None, None]]

RESTART_SECONDS = 1
# An outage of Redis or the database would otherwise fill the log with one traceback.
LOG_SECONDS = 60

_jobs: list[Job] = []
_tasks: list[asyncio.Task[None]] = []


def job(function: Job) -> Job:
    """Has each server run `function`, and run it again if it raises."""
    _jobs.append(function)
    return function


def start() -> None:
    if not _tasks:
        _tasks.extend(asyncio.create_task(_keep_running(function), context=Context()) for function in _jobs)


async def stop() -> None:
    for task in _tasks:
        task.cancel()
    await asyncio.gather(*_tasks, return_exceptions=True)


async def _keep_running(function: Job) -> None:
    quiet_until = 0.0
    while True:
        try:
            return await function()
        except Exception:
            if time.monotonic() >= quiet_until:
                logger.exception("The background job %s failed, and will keep trying", function.__qualname__)
                quiet_until = time.monotonic() + LOG_SECONDS
            await asyncio.sleep(RESTART_SECONDS)
