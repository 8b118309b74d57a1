"""The background work on documents: reading them, embedding them, and erasing those removed.

Each kind has a job of its own, so a long embedding never keeps a new document from being found by keywords.
Every write is small and made under a lease, so work resumes where it stopped.
"""

import asyncio
import logging
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from bots.database import in_database
from bots.knowledge import embeddings, keywords, leases, vectors
from bots.knowledge.models import Chunk, Document, FilePart, KnowledgeBase
from bots.knowledge.worker import Worker, WorkerCrashed, WorkerError

logger = logging.getLogger(__name__)

BATCH = 16
# A long document makes way for shorter ones after this many batches of embedding.
BATCHES_IN_A_ROW = 16
# Between two writes. SQLite's lock has no queue, so a turn gets it only if it is left free for a moment.
PAUSE_SECONDS = 0.02
POLL_SECONDS = 5
# How long documents stay "indexing" while the model downloads, and how long a failed model rests.
PATIENCE_SECONDS = 30
RETRY_SECONDS = 120

Status = Document.Status
_READ = Q(chunk_count__gt=0, stored=F("chunk_count"))
_bells: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}


def wake() -> None:
    """Tells this process's jobs that there is work, from any thread. Other processes find it by polling."""
    for bell, loop in list(_bells.items()):
        loop.call_soon_threadsafe(bell.set)


class Job:
    def __init__(self) -> None:
        self.worker = Worker()

    async def work(self) -> bool:
        """Does a piece of work, if there is any."""
        raise NotImplementedError

    async def run(self) -> None:
        bell = asyncio.Event()
        _bells[bell] = asyncio.get_running_loop()
        try:
            while True:
                bell.clear()
                if await self.work():
                    continue
                try:
                    async with asyncio.timeout(POLL_SECONDS):
                        await bell.wait()
                except TimeoutError:
                    self.worker.stop()
        finally:
            del _bells[bell]
            self.worker.stop()


class Reader(Job):
    async def work(self) -> bool:
        unread = _visible().filter(status=Status.INDEXING).exclude(_READ)
        document = await in_database(leases.claim, unread.order_by("size"))
        if document is None:
            return False
        async with leases.holding(document):
            try:
                await self.read(document)
            except WorkerError as error:
                await in_database(leases.update, document, status=Status.FAILED, error=str(error))
        wake()
        return True

    async def read(self, document: Document) -> None:
        if (base := document.base_id) is None:
            raise leases.Lost
        content = await in_database(document.content)
        pages = await self.ask("formats.chunks", document.name, content, settings.LIMITS.document_bytes)
        del content
        for start in range(document.stored, len(pages), BATCH):
            batch = pages[start : start + BATCH]
            terms = await self.ask("terms.packed_terms", [text for _, text in batch])
            chunks = [
                Chunk(document=document, base=base, position=at, page=page, text=text, terms=packed)
                for at, ((page, text), packed) in enumerate(zip(batch, terms, strict=True), start)
            ]
            await in_database(store_chunks, document, chunks, len(pages))
            await asyncio.sleep(PAUSE_SECONDS)

    async def ask(self, function: str, *arguments: object) -> list:
        # The first crash may have had another cause than this file.
        with suppress(WorkerCrashed):
            return await self.worker.run(f"bots.knowledge.{function}", *arguments)
        try:
            return await self.worker.run(f"bots.knowledge.{function}", *arguments)
        except WorkerCrashed:
            raise WorkerError("The reader crashed on this file. Save a fresh copy and upload that.") from None


def store_chunks(document: Document, chunks: Sequence[Chunk], total: int) -> None:
    change = keywords.Change(chunks, +1)
    stored = chunks[-1].position + 1
    status = Status.READY if stored == total and not embeddings.enabled() else Status.INDEXING
    with leases.writing(document, chunk_count=total, stored=stored, status=status):
        Chunk.objects.bulk_create(chunks)
        change.apply()


class Embedder(Job):
    def __init__(self) -> None:
        super().__init__()
        self.model: embeddings.Model | None = None
        self.failed_at = -math.inf

    async def work(self) -> bool:
        if not embeddings.enabled() or time.monotonic() < self.failed_at + RETRY_SECONDS:
            await in_database(_do_without_vectors)
            return False
        if self.model is None:
            if not await in_database(_read().exists):
                return False
            await self.open()
            return True
        waiting = _read().exclude(embedded_with=self.model.key, embedded=F("chunk_count"))
        document = await in_database(leases.claim, waiting.order_by("status", "chunk_count"))
        if document is None:
            return False
        async with leases.holding(document):
            await self.embed(document, self.model)
        return True

    async def open(self) -> None:
        opening = asyncio.create_task(embeddings.open_model(self.worker.run, download=True))
        try:
            await asyncio.wait([opening], timeout=PATIENCE_SECONDS)
            while not opening.done():
                await in_database(_do_without_vectors)
                await asyncio.wait([opening], timeout=1)
            model = opening.result()
        except Exception as error:
            self.fail(error)
            return
        finally:
            opening.cancel()
        await in_database(vectors.prepare, model.key, model.dimensions)
        self.model = model

    async def embed(self, document: Document, model: embeddings.Model) -> None:
        start = document.embedded if document.embedded_with == model.key else 0
        for first in range(start, document.chunk_count, BATCH)[:BATCHES_IN_A_ROW]:
            batch = document.chunks.filter(position__gte=first).order_by("position").defer("terms")[:BATCH]
            chunks: list[Chunk] = await in_database(list, batch)
            try:
                found = await model.embed([chunk.text for chunk in chunks], "passage")
            except Exception as error:
                # It rests for longer than the others, in case it is the cause.
                await in_database(leases.release, document, timedelta(seconds=2 * RETRY_SECONDS))
                self.fail(error)
                return
            await in_database(store_vectors, document, chunks, model.key, found)

    def fail(self, error: Exception) -> None:
        logger.warning("Documents are indexed by keywords alone until the embedding model works: %s", error)
        self.model, self.failed_at = None, time.monotonic()


def store_vectors(document: Document, chunks: Sequence[Chunk], model: str, found: Sequence[bytes]) -> None:
    if not chunks:
        raise leases.Lost
    embedded = chunks[-1].position + 1
    status = Status.READY if embedded == document.chunk_count else F("status")
    with transaction.atomic():
        # Writers to a base take turns, so its vectors appear in the order of their keys, as `matrix` needs.
        KnowledgeBase.objects.filter(pk=chunks[0].base).update(updated_at=timezone.now())
        leases.update(document, embedded=embedded, embedded_with=model, status=status)
        vectors.save(chunks, model, found)


def _do_without_vectors() -> None:
    waiting = _read().filter(status=Status.INDEXING)
    if waiting.exists():
        waiting.update(status=Status.READY)


class Eraser(Job):
    async def work(self) -> bool:
        document = await in_database(leases.claim, Document.objects.filter(base=None))
        if document is None:
            return False
        async with leases.holding(document):
            more = True
            while more:
                more = await in_database(_erase_some, document)
                await asyncio.sleep(PAUSE_SECONDS)
        return True


def _erase_some(document: Document) -> bool:
    """False once nothing is left."""
    if chunks := list(document.chunks.defer("text")[:BATCH]):
        change = keywords.Change(chunks, -1)
        with leases.writing(document):
            change.apply()
            Chunk.objects.filter(pk__in=[chunk.pk for chunk in chunks]).only("pk").delete()
        return True
    with leases.writing(document):
        parts = list(document.parts.values_list("pk", flat=True)[:2])
        if len(parts) == 2:
            FilePart.objects.filter(pk=parts[0]).delete()
            return True
        Document.objects.filter(pk=document.pk).delete()
    return False


def _visible() -> QuerySet[Document]:
    return Document.objects.filter(base__isnull=False)


def _read() -> QuerySet[Document]:
    return _visible().filter(_READ)
