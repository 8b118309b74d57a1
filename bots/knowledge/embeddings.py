"""The embedding model that LITEBOT_EMBEDDINGS names: a local one, or a provider's."""

import hashlib
import math
import re
from array import array
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import Any

from django.conf import settings

from bots.database import in_database
from bots.knowledge import vectors
from bots.providers.connections import openai_client

# Calls a function, given by its dotted name, in a thread or in the worker process.
Run = Callable[..., Awaitable[Any]]
Embed = Callable[[list[str], str], Awaitable[list[bytes]]]

_LOCAL = "bots.knowledge.local_model"
_PROVIDER = re.compile(r"(?P<provider>[\w-]{2,}):(?P<model>.+)")

# Models differ widely in how alike they find texts that have nothing in common. These measure it.
_QUESTIONS = ["How do I reset my password?", "Who won the final last year?", "Is this soup vegetarian?"]
_STRANGERS = [
    "Glaciers carve deep valleys as they move, and leave ridges of gravel behind.",
    "The tenant pays the rent on the first working day of each month.",
    "A violin has four strings, which are tuned in fifths.",
]


@dataclass(frozen=True)
class Model:
    """Vectors are compared only with those of the same `key`."""

    key: str
    dimensions: int
    baseline: float
    english_only: bool
    embed: Embed

    def closeness(self, similarity: float) -> float:
        return (similarity - self.baseline) / (1 - self.baseline)


@dataclass(frozen=True)
class Meaning:
    """A query as a model sees it. `familiar` is the share of its words that the model knows."""

    model: Model
    vector: bytes
    familiar: float


def enabled() -> bool:
    return settings.EMBEDDINGS != "none"


async def open_model(run: Run, download: bool) -> Model:
    source = settings.EMBEDDINGS
    if named := _PROVIDER.fullmatch(source):
        address = (await openai_client(named["provider"])).base_url
        identity, english_only = f"{address} {named['model']}", False

        async def embed(texts: list[str], role: str) -> list[bytes]:
            return await _ask_provider(named["provider"], named["model"], texts)
    else:
        identity, english_only = await run(f"{_LOCAL}.load", source, download)

        async def embed(texts: list[str], role: str) -> list[bytes]:
            return await run(f"{_LOCAL}.embed", source, texts, role)

    pairs = list(product(await embed(_QUESTIONS, "query"), await embed(_STRANGERS, "passage")))
    baseline = min(fmean(_similarity(*pair) for pair in pairs), 0.95)
    dimensions = len(pairs[0][0]) // 4
    # Where the vectors are kept is part of the key, so that installing pgvector fills it.
    described = f"{identity} {dimensions} {await in_database(vectors.has_pgvector)}"
    key = hashlib.sha256(described.encode()).hexdigest()[:24]
    return Model(key, dimensions, baseline, english_only, embed)


async def meaning_of(query: str, model: Model, run: Run) -> Meaning:
    (vector,) = await model.embed([query], "query")
    familiar = await run(f"{_LOCAL}.familiar", settings.EMBEDDINGS, query) if model.english_only else 1
    return Meaning(model, vector, familiar)


async def _ask_provider(provider: str, model: str, texts: list[str]) -> list[bytes]:
    client = await openai_client(provider)
    answer = await client.embeddings.create(model=model, input=texts, timeout=60)
    rows = [row.embedding for row in sorted(answer.data, key=lambda row: row.index or 0)]
    if len(rows) != len(texts):
        raise ValueError(f"{provider} returned {len(rows)} embeddings for {len(texts)} texts.")
    lengths = [math.hypot(*row) or 1 for row in rows]
    return [
        array("f", [x / length for x in row]).tobytes() for row, length in zip(rows, lengths, strict=True)
    ]


def _similarity(one: bytes, other: bytes) -> float:
    return sum(x * y for x, y in zip(array("f", one), array("f", other), strict=True))
