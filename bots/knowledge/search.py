"""The engine's port for knowledge."""

import asyncio
import logging
import math
import time
from pkgutil import resolve_name
from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef

from bots.database import in_database
from bots.knowledge import embeddings
from bots.knowledge.models import KnowledgeBase, Vector
from flows.engine.calls import Passage, SearchCall
from flows.engine.errors import StepError, did_you_mean

logger = logging.getLogger(__name__)

MAX_TOP_K = 100
# No model reads further, and the words that follow would only slow the search.
MAX_QUERY_CHARACTERS = 2000
# How long a search waits for the model, and how long searches go without it after a failure.
PATIENCE_SECONDS = 10
RETRY_SECONDS = 15


async def search(call: SearchCall) -> list[Passage]:
    # A JSON string may hold half of a surrogate pair, which no tokenizer accepts.
    query = call.query[:MAX_QUERY_CHARACTERS].encode(errors="replace").decode()
    bases, embedded = await in_database(_bases, call.knowledge_bases)
    if not query.strip():
        return []
    meaning = await _interpreter.meaning_of(query) if embedded and embeddings.enabled() else None
    top_k = min(call.top_k, MAX_TOP_K)
    return await in_database(_call, "bots.knowledge.retrieval.retrieve", bases, query, meaning, top_k)


def _bases(slugs: list[str]) -> tuple[list[KnowledgeBase], bool]:
    """The bases, and whether any has vectors."""
    embedded = Exists(Vector.objects.filter(base=OuterRef("pk")))
    bases = list(KnowledgeBase.objects.filter(slug__in=slugs).annotate(embedded=embedded))
    if missing := set(slugs) - {base.slug for base in bases}:
        slug = min(missing)
        hint = did_you_mean(slug, KnowledgeBase.objects.values_list("slug", flat=True))
        message = f'No knowledge base has the id "{slug}".{hint or " Add it under Knowledge bases."}'
        raise StepError("unknown_knowledge_base", message, permanent=True)
    return [*bases], any(base.embedded for base in bases)


class Interpreter:
    """Embeds queries in this process. While the model fails, search goes on with keywords."""

    def __init__(self) -> None:
        self.source = ""
        self.opening: asyncio.Task[embeddings.Model] | None = None
        self.failed_at = -math.inf

    async def meaning_of(self, query: str) -> embeddings.Meaning | None:
        if self.source != settings.EMBEDDINGS:
            self.source, self.opening, self.failed_at = settings.EMBEDDINGS, None, -math.inf
        if time.monotonic() < self.failed_at + RETRY_SECONDS:
            return None
        if self.opening is None or self.opening.cancelled():
            self.opening = asyncio.create_task(embeddings.open_model(_in_thread, download=False))
        opening = self.opening
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                model = opening.result() if opening.done() else await asyncio.shield(opening)
                return await embeddings.meaning_of(query, model, _in_thread)
        except Exception as error:
            logger.warning("Searching by keywords alone, as the embedding model failed: %r", error)
            self.opening, self.failed_at = None, time.monotonic()
            return None


_interpreter = Interpreter()


def _call(function: str, *arguments: Any) -> Any:
    """By name, so that numpy and the model are imported on first use and off the event loop."""
    return resolve_name(function)(*arguments)


async def _in_thread(function: str, *arguments: Any) -> Any:
    return await asyncio.to_thread(_call, function, *arguments)
