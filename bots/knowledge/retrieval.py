"""Finds and ranks passages: BM25 over the terms, plus the similarity of the embeddings.

Both indexes only put chunks forward. Each of those is then scored in full, so a search costs about the
same however common its words are.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from bots.knowledge import keywords, matrix, vectors
from bots.knowledge.embeddings import Meaning
from bots.knowledge.models import Chunk, Document, KnowledgeBase
from bots.knowledge.terms import Query, Word, parse_query
from flows.engine.calls import Passage

MAX_WORDS = 64
KEYWORD_CANDIDATES = 120
VECTOR_CANDIDATES = 30
# The most that one search reads from the full-text index: terms, and chunks that hold them.
MAX_TERMS = 40
MAX_HOLDERS = 20_000

SATURATION, LENGTH_BIAS = 0.9, 0.75
SIMILARITY_WEIGHT = 0.7

# What makes a chunk relevant. Closeness is a similarity, scaled so that unrelated sentences have 0.
CLOSE, NEAR = 0.33, 0.18
# Shares of the query's words. Elsewhere than in English, more of them are noise or go unrecognised.
MOST_WORDS, SOME_ENGLISH_WORDS, SOME_WORDS = 0.5, 0.2, 0.1


def retrieve(bases: Sequence[KnowledgeBase], text: str, meaning: Meaning | None, top_k: int) -> list[Passage]:
    query = parse_query(text)
    if not query.words:
        return []
    query = query._replace(words=query.words[:MAX_WORDS])
    if meaning and not _understood(query, meaning):
        meaning = None
    passages = [passage for base in bases for passage in _retrieve(base, query, meaning, top_k)]
    return sorted(passages, key=lambda passage: -passage.score)[:top_k]


def _understood(query: Query, meaning: Meaning) -> bool:
    """To a model that knows only English, all other text looks alike."""
    if not meaning.model.english_only:
        return True
    if query.language is None:
        return meaning.familiar > 0.65
    return query.language == "english" and meaning.familiar >= 0.5


def _retrieve(base: KnowledgeBase, query: Query, meaning: Meaning | None, top_k: int) -> list[Passage]:
    weights = Weights(base, query)
    candidates = _candidates(base, query, weights, KEYWORD_CANDIDATES + top_k)
    closeness: dict[int, float] = {}
    if meaning:
        nearest = vectors.nearest_by_pgvector if vectors.has_pgvector() else matrix.nearest
        found = nearest(base, meaning.model.key, meaning.vector, VECTOR_CANDIDATES + top_k, candidates)
        closeness = {chunk: meaning.model.closeness(similarity) for chunk, similarity in found.items()}

    rows = list(
        Chunk.objects.filter(pk__in={*candidates, *closeness}).order_by("pk").values_list("pk", "terms")
    )
    if not rows:
        return []
    scores, held = weights.score([terms for _, terms in rows])
    close = np.array([closeness.get(chunk, np.nan) for chunk, _ in rows])
    relevant = _relevant(query, weights, held, close)
    # A chunk that has no vector yet is ranked as if of average closeness.
    unknown = np.isnan(close)
    if not unknown.all():
        close[unknown] = np.nanmean(close)
        scores = (scores + SIMILARITY_WEIGHT * close.clip(0, 1)) / (1 + SIMILARITY_WEIGHT)
    best = [row for row in np.argsort(-scores, kind="stable") if relevant[row]][:top_k]
    return _passages(base, {rows[row][0]: float(scores[row]) for row in best})


class Weights:
    """What each of a query's terms counts for in one base."""

    def __init__(self, base: KnowledgeBase, query: Query) -> None:
        shares: dict[int, float] = defaultdict(float)
        for word in query.words:
            shares[word.stem] += 1
            for part in word.parts:
                shares[part] += len(word.parts) ** -0.5
        self.counts: Counter[int] = keywords.counts(base.pk, [keywords.CHUNKS, keywords.LENGTH, *shares])
        self.chunks = max(self.counts[keywords.CHUNKS], 1)
        self.average_length = max(self.counts[keywords.LENGTH] / self.chunks, 1)
        self.terms = np.array(sorted(shares), np.uint32)
        rarity = self.rarity(np.array([self.counts[term] for term in sorted(shares)]))
        self.values = rarity * [shares[term] for term in sorted(shares)]
        self.of = dict(zip(self.terms.tolist(), self.values.tolist(), strict=True))

    def rarity(self, holders: np.ndarray) -> np.ndarray:
        return np.log1p((self.chunks - holders + 0.5) / (holders + 0.5))

    def score(self, packed: Sequence[bytes | memoryview]) -> tuple[np.ndarray, dict[int, np.ndarray]]:
        """Each chunk's BM25 as a share of the most possible, and for each term which chunks hold it."""
        lengths = np.array([len(terms) // 4 for terms in packed])
        terms = np.frombuffer(b"".join(packed), np.uint32)
        # A table of the terms' low bits rules out nearly all, far quicker than a binary search does.
        sieve = np.zeros(2**16, bool)
        sieve[self.terms & 0xFFFF] = True
        places = np.flatnonzero(sieve[terms & 0xFFFF])
        places = places[np.isin(terms[places], self.terms)]
        rows = np.searchsorted(lengths.cumsum(), places, side="right")
        times = np.zeros((len(packed), len(self.terms)))
        np.add.at(times, (rows, np.searchsorted(self.terms, terms[places])), 1)
        damping = SATURATION * (1 - LENGTH_BIAS + LENGTH_BIAS * lengths / self.average_length)
        scores = np.vecdot(times / (times + damping[:, None]), self.values) / self.values.sum()
        return scores, dict(zip(self.terms.tolist(), times.T > 0, strict=True))


def _candidates(base: KnowledgeBase, query: Query, weights: Weights, limit: int) -> list[int]:
    """The chunks with the most weight in the query's rarer terms, and chunks that hold its common words."""
    counts = weights.counts
    rare: list[int] = []
    room = MAX_HOLDERS
    for term in sorted(filter(counts.get, weights.of), key=lambda term: counts[term] / weights.of[term] ** 2):
        if counts[term] <= room and len(rare) < MAX_TERMS:
            rare.append(term)
            room -= counts[term]

    found: list[int] = []
    if rare:
        holders = [np.fromstring(keys, np.int64, sep=",") for keys in keywords.holders(base.pk, rare)]
        chunks, places = np.unique(np.concatenate(holders), return_inverse=True)
        sums = np.bincount(places, np.repeat([weights.of[term] for term in rare], list(map(len, holders))))
        removed = Chunk.objects.filter(document__in=Document.objects.filter(base=None))
        visible = ~np.isin(chunks, list(removed.values_list("pk", flat=True)))
        found = chunks[visible][matrix.largest(sums[visible], limit)].tolist()

    stems = sorted({word.stem for word in query.words if counts[word.stem]}, key=counts.__getitem__)[:8]
    while not set(stems) <= set(rare):
        if together := keywords.holders_of_all(base.pk, stems, limit // 2):
            return found + together
        stems = stems[: len(stems) // 2]
    return found


def _relevant(query: Query, weights: Weights, held: dict[int, np.ndarray], close: np.ndarray) -> np.ndarray:
    """Which chunks may be returned. One whose closeness is unknown is judged by its words alone."""
    holds = np.array([_holds(word, held, query.language) for word in query.words])
    some = SOME_ENGLISH_WORDS if query.language == "english" else SOME_WORDS
    # Sharing a word that is all over the base says little. A word that the base lacks counts as its rarest
    # do and no more, since people wrap their questions in words of their own.
    rarity = weights.rarity(np.array([max(weights.counts[word.stem], 1) for word in query.words]))
    shared = np.average(holds, axis=0, weights=rarity)
    with_meaning = (shared >= MOST_WORDS) | (close >= CLOSE) | ((shared >= some) & (close >= NEAR))
    return np.where(np.isnan(close), holds.mean(axis=0) >= some, with_meaning)


def _holds(word: Word, held: dict[int, np.ndarray], language: str | None) -> np.ndarray:
    """Which chunks have some form of the word: its stem, nearly all of its parts, or its beginning."""
    if len(word.parts) < 2:
        return held[word.stem]
    parts = np.array([held[part] for part in word.parts])
    found = held[word.stem] | (parts.mean(axis=0) >= 0.75)
    if language == "english":
        return found
    return found | parts[: 2 if len(parts) <= 4 else 3].all(axis=0)


def _passages(base: KnowledgeBase, scores: dict[int, float]) -> list[Passage]:
    # Read last and through the document, so that nothing removed in the meantime is returned.
    rows = Chunk.objects.filter(pk__in=scores).order_by("pk")
    return [
        Passage(text=text, document=document, page=page, score=round(scores[chunk], 4))
        for chunk, text, page, document, owner in rows.values_list(
            "pk", "text", "page", "document__name", "document__base"
        )
        if owner == base.pk
    ]
