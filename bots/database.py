"""Database work from the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.db import close_old_connections, connection

P = ParamSpec("P")
T = TypeVar("T")

# Threads of their own, so that a slow sync tool or admin page never holds up a turn's query.
_threads = ThreadPoolExecutor(4, thread_name_prefix="database")


async def in_database(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    def work() -> T:
        try:
            return function(*args, **kwargs)
        finally:
            # Back to the pool. SQLite's stays open, since opening one reads the whole schema.
            if connection.vendor != "sqlite":
                close_old_connections()

    return await asyncio.get_running_loop().run_in_executor(_threads, work)
