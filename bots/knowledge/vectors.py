"""Stores embeddings: for pgvector where PostgreSQL has it, and as plain bytes for numpy elsewhere."""

import logging
from array import array
from collections.abc import Sequence
from functools import cache

from django.db import DataError, NotSupportedError, ProgrammingError, connection, transaction

from bots.knowledge.models import Chunk, KnowledgeBase, Vector

logger = logging.getLogger(__name__)

# The most that pgvector can index.
MAX_DIMENSIONS = 4000
_SCHEMA_LOCK = "SELECT pg_advisory_xact_lock(hashtext('litebot.pgvector'))"


@cache
def has_pgvector() -> bool:
    """Switches the extension on where the server has 0.8 or later, the first to filter an index scan well."""
    if connection.vendor != "postgresql":
        return False
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(_SCHEMA_LOCK)
            cursor.execute(
                """SELECT 1 FROM pg_available_extensions WHERE name = 'vector'
                AND string_to_array(coalesce(installed_version, default_version), '.')::int[] >= '{0,8}'"""
            )
            if cursor.fetchone() is None:
                return False
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
            columns = connection.introspection.get_table_description(cursor, "knowledge_vector")
            if "embedding" not in [column.name for column in columns]:
                cursor.execute("ALTER TABLE knowledge_vector ADD COLUMN embedding halfvec")
    except (ProgrammingError, NotSupportedError, DataError) as error:
        logger.warning("Search does without pgvector until someone runs CREATE EXTENSION vector: %s", error)
        return False
    return True


def prepare(model: str, dimensions: int) -> None:
    """An index has one size of vector, so each model has its own."""
    if has_pgvector() and dimensions <= MAX_DIMENSIONS:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(_SCHEMA_LOCK)
            cursor.execute(
                f"""CREATE INDEX IF NOT EXISTS knowledge_vector_{model} ON knowledge_vector
                USING hnsw ((embedding::halfvec({dimensions})) halfvec_ip_ops) WHERE model = %s""",
                [model],
            )


def save(chunks: Sequence[Chunk], model: str, vectors: Sequence[bytes]) -> None:
    """Within a transaction. The chunks are of one base, and lose the vectors they had."""
    pairs = list(zip(chunks, vectors, strict=True))
    Vector.objects.filter(chunk__in=chunks).delete()
    if has_pgvector():
        with connection.cursor() as cursor:
            cursor.executemany(
                """INSERT INTO knowledge_vector (chunk_id, base, document, model, "values", embedding)
                VALUES (%s, %s, %s, %s, '', %s)""",
                [
                    (chunk.pk, chunk.base, chunk.document_id, model, _literal(vector))
                    for chunk, vector in pairs
                ],
            )
        return
    Vector.objects.bulk_create(
        Vector(chunk=chunk, base=chunk.base, document=chunk.document_id, model=model, values=vector)
        for chunk, vector in pairs
    )


def nearest_by_pgvector(
    base: KnowledgeBase, model: str, vector: bytes, limit: int, also: Sequence[int]
) -> dict[int, float]:
    """The similarity of the nearest chunks, and of the chunks in `also`."""
    kind = f"halfvec({len(vector) // 4})"
    distance = f"embedding::{kind} <#> %(vector)s::{kind}"
    select = f"SELECT chunk_id, -({distance}) FROM knowledge_vector WHERE model = %(model)s"
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.ef_search = 100")
        cursor.execute(
            f"""({select} AND base = %(base)s
                AND document NOT IN (SELECT id FROM knowledge_document WHERE base_id IS NULL)
                ORDER BY {distance} LIMIT %(limit)s)
            UNION ALL {select} AND chunk_id = ANY(%(also)s)""",
            {"vector": _literal(vector), "model": model, "base": base.pk, "limit": limit, "also": list(also)},
        )
        return dict(cursor.fetchall())


def _literal(vector: bytes) -> str:
    return "[" + ",".join(f"{value:.5f}" for value in array("f", vector)) + "]"
