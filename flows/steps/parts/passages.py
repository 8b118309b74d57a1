"""Passages from knowledge bases, and how a model is shown them."""

from collections.abc import Sequence

from flows.engine.calls import Passage, SearchCall
from flows.engine.config import Attempts
from flows.engine.context import Context

DEFAULT_COUNT = 4


async def look_up(
    context: Context, bases: Sequence[str], query: str, policy: Attempts, count: int = DEFAULT_COUNT
) -> list[Passage]:
    if not bases or not query.strip():
        return []
    return await context.call(SearchCall(list(bases), query, count), list[Passage], policy)


def quoted(passages: Sequence[Passage]) -> str:
    def source(passage: Passage) -> str:
        return f"{passage.document}, page {passage.page}" if passage.page else passage.document

    return "\n\n".join(f"[{source(passage)}]\n{passage.text}" for passage in passages)
