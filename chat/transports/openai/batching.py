"""Group commit for exchanges. SQLite has one writer, and threads that find it busy sleep."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from django.conf import settings
from django.db import connection, transaction

from bots.database import in_database
from chat.runtime import tasks

T = TypeVar("T")

MOST_AT_ONCE = 64

_waiting: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []


async def in_transaction(function: Callable[..., T], *args: object) -> T:
    """Returns once the function's writes are committed. If it raises, they alone are undone."""
    work = partial(transaction.atomic(function), *args)
    if "sqlite" not in settings.DATABASES["default"]["ENGINE"]:
        # PostgreSQL groups commits itself, and the row locks of two servers' batches could deadlock.
        return await in_database(work)
    result = asyncio.get_running_loop().create_future()
    _waiting.append((work, result))
    if len(_waiting) == 1:
        tasks.spawn(_write_waiting())
    return await result


async def _write_waiting() -> None:
    while batch := _waiting[:MOST_AT_ONCE]:
        try:
            outcomes = await in_database(_write, [work for work, _ in batch])
        except Exception as error:
            outcomes = [error] * len(batch)
        del _waiting[: len(batch)]
        for (_, result), outcome in zip(batch, outcomes, strict=True):
            if not result.cancelled():
                (result.set_exception if isinstance(outcome, Exception) else result.set_result)(outcome)


@transaction.atomic
def _write(batch: list[Callable[[], Any]]) -> list[Any]:
    outcomes = []
    for work in batch:
        try:
            outcomes.append(work())
        except Exception as error:
            # A full disk ends the whole transaction, not only the savepoint.
            if connection.needs_rollback:
                raise
            outcomes.append(error)
    return outcomes
