"""The full-text index: FTS5 on SQLite, tsvector under GIN on PostgreSQL.

It finds the chunks that hold a term. Ranking is done in `retrieval`, and so is the same on both.
"""

import json
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import connection, transaction

from bots.knowledge.models import Chunk

# Two terms that no word has. They count a base's chunks, and the terms in them.
CHUNKS, LENGTH = 0, 1

_COUNT = """INSERT INTO knowledge_term (id, count) SELECT CAST(key AS bigint), CAST(value AS bigint)
    FROM {each} WHERE true ON CONFLICT (id) DO UPDATE SET count = knowledge_term.count + excluded.count"""
_FORGET = "DELETE FROM knowledge_term WHERE count = 0 AND id IN (SELECT CAST(key AS bigint) FROM {each})"


@dataclass(frozen=True)
class Dialect:
    # Each statement takes its rows as one JSON object. A statement for each row would queue for the
    # interpreter lock between rows, with the database's write lock in hand.
    each: str
    add: str
    remove: str
    holders: str
    holders_of_all: str
    conjunction: str


_DIALECTS = {
    "sqlite": Dialect(
        each="json_each(%s)",
        add="""INSERT INTO knowledge_keywords (rowid, terms)
            SELECT CAST(key AS bigint), value FROM json_each(%s)""",
        remove="""INSERT INTO knowledge_keywords (knowledge_keywords, rowid, terms)
            SELECT 'delete', CAST(key AS bigint), value FROM json_each(%s)""",
        holders="""SELECT (SELECT group_concat(rowid) FROM knowledge_keywords(term.value))
            FROM json_each(%s) AS term""",
        holders_of_all="SELECT rowid FROM knowledge_keywords(%s) ORDER BY rowid DESC LIMIT %s",
        conjunction=" AND ",
    ),
    "postgresql": Dialect(
        each="json_each_text(%s::json)",
        add="""INSERT INTO knowledge_keywords (chunk, terms)
            SELECT key::bigint, array_to_tsvector(string_to_array(value, ' '))
            FROM json_each_text(%s::json)""",
        remove="DELETE FROM knowledge_keywords WHERE chunk IN (SELECT key::bigint FROM json_each(%s::json))",
        holders="""SELECT (SELECT string_agg(chunk::text, ',') FROM knowledge_keywords
            WHERE terms @@ term::tsquery) FROM json_array_elements_text(%s::json) AS term""",
        holders_of_all="SELECT chunk FROM knowledge_keywords WHERE terms @@ %s::tsquery LIMIT %s",
        conjunction=" & ",
    ),
}


def key(base: int, term: int) -> int:
    return base << 32 | term


class Change:
    """Chunks of one base entering the index (+1) or leaving it (-1), worked out before taking the lock."""

    def __init__(self, chunks: Sequence[Chunk], sign: int) -> None:
        self.chunks = chunks
        self.sign = sign
        base = chunks[0].base
        terms = [array("I", bytes(chunk.terms)) for chunk in chunks]
        keys = [[str(key(base, term)) for term in set(each)] for each in terms]
        self.rows = [" ".join(each) for each in keys]
        # The totals come first, so writers to one base queue there and cannot deadlock further on.
        counts = Counter({str(key(base, CHUNKS)): len(chunks), str(key(base, LENGTH)): sum(map(len, terms))})
        for each in keys:
            counts.update(each)
        self.counts = json.dumps({term: sign * count for term, count in counts.items()})

    def apply(self) -> None:
        """In the transaction that saves the chunks or deletes them, while they have their keys."""
        dialect = _DIALECTS[connection.vendor]
        rows = json.dumps({chunk.pk: row for chunk, row in zip(self.chunks, self.rows, strict=True)})
        with connection.cursor() as cursor:
            cursor.execute(_COUNT.format(each=dialect.each), [self.counts])
            cursor.execute(dialect.add if self.sign > 0 else dialect.remove, [rows])
            if self.sign < 0:
                cursor.execute(_FORGET.format(each=dialect.each), [self.counts])


def counts(base: int, terms: Iterable[int]) -> Counter[int]:
    # The ORM takes longer to prepare hundreds of keys than the database takes to find them.
    keys = ",".join(f"{key(base, term):d}" for term in terms)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT id - %s, count FROM knowledge_term WHERE id IN ({keys})", [key(base, 0)])
        return Counter(dict(cursor.fetchall()))


def holders(base: int, terms: Sequence[int]) -> list[str]:
    """For each term, the keys of the chunks that hold it, between commas."""
    tokens = json.dumps([str(key(base, term)) for term in terms])
    return [keys or "" for keys in _read(_DIALECTS[connection.vendor].holders, [tokens])]


def holders_of_all(base: int, terms: Sequence[int], limit: int) -> list[int]:
    dialect = _DIALECTS[connection.vendor]
    query = dialect.conjunction.join(str(key(base, term)) for term in terms)
    return _read(dialect.holders_of_all, [query, limit])


def _read(statement: str, parameters: list[str | int]) -> list:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # The planner does not know what it costs to unpack every row's terms, and often picks a scan.
            with transaction.atomic():
                cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
                cursor.execute(statement, parameters)
        else:
            cursor.execute(statement, parameters)
        return [value for (value,) in cursor.fetchall()]
