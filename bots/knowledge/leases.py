"""One process at a time works on a document. If it dies, its lease runs out and another carries on."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.db import DatabaseError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from bots.database import in_database
from bots.knowledge.models import Document

LEASE = timedelta(seconds=15)


class Lost(Exception):
    """The document was removed or replaced, or another process took it over."""


def claim(documents: QuerySet[Document]) -> Document | None:
    """The first of the documents that is free."""
    free = documents.filter(leased_until__lte=timezone.now())
    for pk, previous in free.values_list("pk", "lease")[:5]:
        lease = uuid4()
        if free.filter(pk=pk, lease=previous).update(lease=lease, leased_until=timezone.now() + LEASE):
            return Document.objects.filter(pk=pk, lease=lease).first()
    return None


def release(document: Document, rest: timedelta = timedelta()) -> None:
    _held(document).update(lease=None, leased_until=timezone.now() + rest)


@contextmanager
def writing(document: Document, **changes: Any) -> Iterator[None]:
    """A transaction that commits only under the lease."""
    with transaction.atomic():
        update(document, **changes)
        yield


def update(document: Document, **changes: Any) -> None:
    if not _held(document).update(leased_until=timezone.now() + LEASE, **changes):
        raise Lost


@asynccontextmanager
async def holding(document: Document) -> AsyncIterator[None]:
    """Renews the lease while the block runs. Losing it ends the block quietly, at its next write."""
    renewing = asyncio.create_task(_renew(document))
    try:
        with suppress(Lost):
            yield
    finally:
        renewing.cancel()
        await in_database(release, document)


async def _renew(document: Document) -> None:
    with suppress(Lost):
        while True:
            await asyncio.sleep(LEASE.total_seconds() / 3)
            with suppress(DatabaseError):
                await in_database(update, document)


def _held(document: Document) -> QuerySet[Document]:
    return Document.objects.filter(pk=document.pk, lease=document.lease)
