"""A base's vectors in memory, searched exactly with numpy."""

import threading
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from bots.knowledge.models import KnowledgeBase, Vector

ROWS_PER_READ = 2000


class Matrix:
    def __init__(self, model: str, dimensions: int) -> None:
        self.model = model
        self.lock = threading.Lock()
        self.newest = 0
        self.updated_at: datetime | None = None
        # The arrays have room to spare, so that new rows seldom cost a copy.
        self.size = 0
        self.vectors = np.empty((0, dimensions), np.float32)
        self.owners = np.empty((0, 2), np.int64)

    def current(self, base: KnowledgeBase) -> tuple[np.ndarray, np.ndarray]:
        """The keys of the chunks, and their vectors."""
        with self.lock:
            if base.updated_at != self.updated_at:
                stored = Vector.objects.filter(base=base.pk, model=self.model).order_by("pk")
                columns = stored.values_list("pk", "chunk", "document", "values")
                while rows := list(columns.filter(pk__gt=self.newest)[:ROWS_PER_READ]):
                    self._append(rows)
                self._keep(list(base.documents.order_by().values_list("pk", flat=True)))
                self.updated_at = base.updated_at
            return self.owners[: self.size, 0], self.vectors[: self.size]

    def _append(self, rows: list[tuple[int, int, int, bytes | memoryview]]) -> None:
        end = self.size + len(rows)
        if end > len(self.vectors):
            self.vectors, self.owners = (_with_room(each, 2 * end) for each in (self.vectors, self.owners))
        values = np.frombuffer(b"".join(row[3] for row in rows), np.float32)
        self.vectors[self.size : end] = values.reshape(len(rows), -1)
        self.owners[self.size : end] = [row[1:3] for row in rows]
        self.size, self.newest = end, rows[-1][0]

    def _keep(self, documents: list[int]) -> None:
        kept = np.flatnonzero(np.isin(self.owners[: self.size, 1], documents))
        if len(kept) < self.size:
            self.vectors, self.owners, self.size = self.vectors[kept], self.owners[kept], len(kept)


_matrices: dict[int, Matrix] = {}


def nearest(
    base: KnowledgeBase, model: str, vector: bytes, limit: int, also: Sequence[int]
) -> dict[int, float]:
    """The similarity of the nearest chunks, and of the chunks in `also`."""
    query = np.frombuffer(vector, np.float32)
    matrix = _matrices.get(base.pk)
    if matrix is None or matrix.model != model:
        for deleted in set(_matrices) - set(KnowledgeBase.objects.values_list("pk", flat=True)):
            _matrices.pop(deleted, None)
        matrix = _matrices[base.pk] = Matrix(model, len(query))
    chunks, vectors = matrix.current(base)
    # Not `@`: its threads would spin on every core, the event loop's too.
    similarity = np.vecdot(vectors, query)
    rows = np.concatenate([largest(similarity, limit), np.flatnonzero(np.isin(chunks, also))])
    return dict(zip(chunks[rows].tolist(), similarity[rows].tolist(), strict=True))


def largest(scores: np.ndarray, limit: int) -> np.ndarray:
    """The places of the largest scores, in no order."""
    return np.argpartition(-scores, limit)[:limit] if len(scores) > limit else np.arange(len(scores))


def _with_room(array: np.ndarray, rows: int) -> np.ndarray:
    larger = np.empty((rows, array.shape[1]), array.dtype)
    larger[: len(array)] = array
    return larger
