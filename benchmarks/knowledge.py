"""Indexing speed, and search time as a knowledge base grows. Run `python -m benchmarks.knowledge`.

The text is made of words with the frequencies of a language. One real document is indexed in full; the bulk
gets random vectors. It uses a temporary folder, and DATABASE_URL if set, which should name an empty database.
"""

import argparse
import asyncio
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any

import django
import numpy as np

folder = tempfile.TemporaryDirectory(prefix="litebot-benchmark-")
os.environ |= {"LITEBOT_DATA": folder.name, "DJANGO_SETTINGS_MODULE": "litebot.settings"}
django.setup()

from django.core.management import call_command  # noqa: E402
from django.db import connection, transaction  # noqa: E402

from bots.database import in_database  # noqa: E402
from bots.knowledge import embeddings, indexing, keywords, terms, vectors  # noqa: E402
from bots.knowledge.documents import add_document  # noqa: E402
from bots.knowledge.models import Chunk, Document, KnowledgeBase  # noqa: E402
from bots.knowledge.search import search  # noqa: E402
from flows.engine.calls import SearchCall  # noqa: E402

random = np.random.default_rng(1)
SYLLABLES = [start + vowel + end for start in "bdfgklmnprstvz" for vowel in "aeiou" for end in ("", "n", "r")]
WORDS = np.array(
    ["".join(random.choice(SYLLABLES, 1 + (rank > 60) + (rank > 900))) for rank in range(50_000)]
)
FREQUENCIES = np.cumsum(1 / np.arange(1, len(WORDS) + 1))
BULK = 1000


def words(count: int, commonest: int = len(WORDS)) -> str:
    return " ".join(WORDS[np.searchsorted(FREQUENCIES, random.random(count) * FREQUENCIES[commonest - 1])])


# The English around the words makes an English-only model take part.
QUERIES: dict[str, Callable[[], str]] = {
    "a question": lambda: f"what is it that we can do for the {words(8)}",
    "common words only": lambda: f"what is it that we can do for the {words(8, commonest=200)}",
    "100 words": lambda: words(100) + " and the" * 60,
}


async def index_a_document(base: KnowledgeBase) -> embeddings.Model | None:
    text = "\n\n".join(words(150) for _ in range(200))
    document = await in_database(add_document, base, "whole.txt", text.encode())
    embedder = indexing.Embedder()
    for name, job in {"keywords": indexing.Reader(), "embeddings": embedder}.items():
        began = time.perf_counter()
        while await job.work():
            pass
        job.worker.stop()
        await document.arefresh_from_db()
        print(f"Indexing {name}: {document.chunk_count / (time.perf_counter() - began):.0f} chunks a second")
    return embedder.model


def grow(base: KnowledgeBase, size: int, model: embeddings.Model | None) -> None:
    while (count := min(BULK, size - Chunk.objects.filter(base=base.pk).count())) > 0:
        document = Document.objects.create(base=base, name=words(6), size=0, status="ready")
        texts = [words(150) for _ in range(count)]
        chunks = [
            Chunk(document=document, base=base.pk, position=position, text=texts[position], terms=packed)
            for position, packed in enumerate(terms.packed_terms(texts))
        ]
        with transaction.atomic():
            Chunk.objects.bulk_create(chunks)
            keywords.Change(chunks, +1).apply()
            if model:
                rows = random.normal(size=(count, model.dimensions)).astype(np.float32)
                rows /= np.linalg.norm(rows, axis=1, keepdims=True)
                vectors.save(chunks, model.key, [row.tobytes() for row in rows])
    base.save()
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("VACUUM ANALYZE")


async def timed(query: str) -> float:
    began = time.perf_counter()
    await search(SearchCall(["benchmark"], query, 5))
    return 1000 * (time.perf_counter() - began)


async def main(options: Any) -> None:
    await in_database(call_command, "migrate", verbosity=0)
    base = await KnowledgeBase.objects.acreate(slug="benchmark", name="Benchmark")
    model = await index_a_document(base)
    print(f"On {connection.vendor}, {'with' if model else 'without'} embeddings")
    for size in options.chunks:
        await in_database(grow, base, size, model)
        print(f"{size:,} chunks; the first search takes {await timed(QUERIES['a question']()):.0f} ms")
        for name, query in QUERIES.items():
            times = sorted([await timed(query()) for _ in range(40)])
            print(f"  {name}: median {statistics.median(times):.1f} ms, 95th percentile {times[37]:.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chunks", nargs="*", type=int, default=[10_000, 100_000])
    asyncio.run(main(parser.parse_args()))
