from msgspec import to_builtins

from flows.engine.config import REQUIRED, Calling, Saving, Text, field
from flows.engine.context import Context
from flows.engine.outcomes import Next, Outcome
from flows.engine.step import Category, Step
from flows.steps.parts.passages import DEFAULT_COUNT, look_up, quoted


class RagConfig(Saving, Calling):
    knowledge_base: str = field(REQUIRED, "Knowledge base", control="knowledgeBase")
    query: Text = field("{{input.text}}", "Query", control="template")
    top_k: int = field(DEFAULT_COUNT, "Passages", "How many to fetch at most.", ge=1, le=50)


class Rag(Step[RagConfig]):
    """Finds passages in a knowledge base, and adds them to `input` as `context` and `chunks`."""

    type = "rag"
    label = "RAG Retrieval"
    category = Category.DATA
    icon = "book-open"
    summary = ("knowledgeBase",)

    async def run(self, context: Context) -> Outcome:
        config = self.config
        query = config.query.text(context.lookup)
        passages = await look_up(context, [config.knowledge_base], query, config, config.top_k)
        chunks = to_builtins(passages)
        self.save(context, chunks)
        return Next(input=context.input | {"context": quoted(passages), "chunks": chunks}, sayable=None)
