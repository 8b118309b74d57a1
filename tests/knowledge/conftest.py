import pytest
from asgiref.sync import sync_to_async
from django.db import connections

from bots.database import in_database
from bots.knowledge import indexing
from bots.knowledge.documents import add_document, remove_documents
from bots.knowledge.models import KnowledgeBase
from bots.knowledge.search import search
from bots.knowledge.worker import Worker
from flows.engine.calls import SearchCall


class Shelf:
    """A knowledge base in this process. The test says when the background work happens."""

    def __init__(self, base, worker):
        self.base = base
        self.worker = worker

    async def upload(self, name, content):
        content = content.encode() if isinstance(content, str) else content
        return await in_database(add_document, self.base, name, content)

    async def add(self, files):
        for name, content in files.items():
            await self.upload(name, content)
        await self.settle()

    async def remove(self, name):
        await in_database(remove_documents, self.base, self.base.documents.filter(name=name))

    def job(self, kind):
        job = kind()
        job.worker = self.worker
        return job

    async def settle(self):
        for job in map(self.job, (indexing.Eraser, indexing.Reader, indexing.Embedder)):
            while await job.work():
                pass

    async def document(self, name):
        return await self.base.documents.aget(name=name)

    async def search(self, query, top_k=5):
        return await search(SearchCall([self.base.slug], query, top_k))

    async def found(self, query, top_k=5):
        return [passage.document for passage in await self.search(query, top_k)]


@pytest.fixture(scope="session")
def worker():
    shared = Worker()
    yield shared
    shared.stop()


@pytest.fixture
async def new_shelf(transactional_db, settings, worker):
    settings.EMBEDDINGS = "none"

    async def make(slug):
        return Shelf(await KnowledgeBase.objects.acreate(slug=slug, name=slug), worker)

    yield make
    await sync_to_async(connections.close_all)()


@pytest.fixture
async def shelf(new_shelf):
    return await new_shelf("shelf")
