"""Tasks that outlive whoever began them, and that a shutdown waits for."""

import asyncio
from collections.abc import Coroutine
from contextvars import Context
from typing import Any, TypeVar

from chat.runtime import metrics

T = TypeVar("T")

_tasks: set[asyncio.Task[Any]] = set()
is_closing = False

metrics.running.set_function(lambda: len(_tasks))


def spawn(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    # An empty context, so that nothing of a Django request (its thread, its connection) is carried along.
    task = asyncio.get_running_loop().create_task(work, context=Context())
    _tasks.add(task)
    task.add_done_callback(_tasks.discard)
    return task


async def finish(seconds: float) -> None:
    """Refuses new turns, and waits for those under way. Any that outlast this are recovered later."""
    global is_closing
    is_closing = True
    if _tasks:
        await asyncio.wait(_tasks, timeout=seconds)
