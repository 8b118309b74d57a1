import asyncio
import subprocess
import sys
from datetime import timedelta

import pytest
from django.utils import timezone

from bots.database import in_database
from bots.knowledge import indexing, leases
from bots.knowledge.models import Chunk, Document, FilePart, Term
from bots.knowledge.worker import Worker, WorkerCrashed

LONG = "\n\n".join(f"Clause {number}. " + "The lease of the old mill runs on. " * 30 for number in range(40))


class Interrupting:
    """A worker that lets something happen while the second batch is being prepared."""

    def __init__(self, worker, interruption):
        self.worker, self.interruption, self.calls = worker, interruption, 0

    async def run(self, *call):
        self.calls += 1
        if self.calls == 3:
            await self.interruption()
        return await self.worker.run(*call)


async def read_until(shelf, interruption):
    reader = indexing.Reader()
    reader.worker = Interrupting(shelf.worker, interruption)
    await reader.work()


async def positions():
    return [
        position async for position in Chunk.objects.order_by("position").values_list("position", flat=True)
    ]


async def test_replaced_text_is_gone_before_any_indexing(shelf):
    await shelf.add({"café.txt": "Coffee costs three crowns."})
    await shelf.upload("cafe\u0301.txt", "Coffee costs four crowns.")
    assert await shelf.search("coffee") == []
    await shelf.settle()
    assert [passage.text for passage in await shelf.search("coffee")] == ["Coffee costs four crowns."]


async def test_a_replacement_during_indexing_wins(shelf):
    await shelf.upload("deed.txt", LONG)
    await read_until(shelf, lambda: shelf.upload("deed.txt", "The mill is sold."))
    assert await shelf.search("mill") == []
    await shelf.settle()
    assert [passage.text for passage in await shelf.search("mill")] == ["The mill is sold."]
    assert await positions() == [0]


async def test_uploads_of_one_name_at_once_leave_one_document(shelf):
    await asyncio.gather(*(shelf.upload("menu.txt", f"Soup number {number}.") for number in range(8)))
    await shelf.settle()
    assert await shelf.found("soup") == ["menu.txt"]
    assert await Document.objects.acount() == 1


async def test_a_removed_document_does_not_crowd_out_the_rest(shelf, monkeypatch):
    monkeypatch.setattr("bots.knowledge.retrieval.KEYWORD_CANDIDATES", 1)
    await shelf.add({"deed.txt": LONG, "note.txt": "The mill is sold."})
    await shelf.remove("deed.txt")
    assert await shelf.found("old mill", 1) == ["note.txt"]


async def test_indexing_resumes_where_it_stopped(shelf):
    async def shut_down():
        raise asyncio.CancelledError

    await shelf.upload("deed.txt", LONG)
    with pytest.raises(asyncio.CancelledError):
        await read_until(shelf, shut_down)
    document = await shelf.document("deed.txt")
    assert document.status == "indexing" and 0 < document.progress < 100
    await shelf.settle()
    assert await positions() == list(range(40))
    assert (await shelf.document("deed.txt")).status == "ready"


async def test_a_lease_keeps_others_off_until_it_runs_out(shelf):
    async def take_over():
        assert not await shelf.job(indexing.Reader).work()
        await Document.objects.aupdate(leased_until=timezone.now() - timedelta(seconds=1))
        await shelf.settle()

    await shelf.upload("deed.txt", LONG)
    await read_until(shelf, take_over)
    assert await positions() == list(range(40))


async def test_of_several_claims_one_wins(shelf):
    await shelf.upload("note.txt", "A note.")
    claims = await asyncio.gather(*(in_database(leases.claim, Document.objects.all()) for _ in range(8)))
    assert sum(claim is not None for claim in claims) == 1


async def test_deleting_a_base_erases_all_that_it_held(shelf):
    await shelf.add({"deed.txt": LONG, "big.bin": bytes(3 * 2**20)})
    assert await in_database((await shelf.document("big.bin")).content) == bytes(3 * 2**20)
    await shelf.base.adelete()
    await shelf.settle()
    assert [await model.objects.acount() for model in (Document, Chunk, FilePart, Term)] == [0, 0, 0, 0]


async def test_a_crashing_reader_fails_only_its_document(shelf):
    class Crashing(Worker):
        async def run(self, function, *arguments):
            return await super().run(
                *(("os._exit", 9) if arguments[0] == "bad.pdf" else (function, *arguments))
            )

    shelf.worker = Crashing()
    await shelf.add({"bad.pdf": b"%PDF", "good.txt": "All is well with the mill."})
    shelf.worker.stop()
    assert "crashed" in (await shelf.document("bad.pdf")).error
    assert await shelf.found("mill") == ["good.txt"]


async def test_the_worker_runs_behind_chat_and_starts_again(worker):
    assert await worker.run("os.nice", 0) >= 10
    with pytest.raises(WorkerCrashed):
        await worker.run("os._exit", 1)
    assert await worker.run("builtins.print", "noise") is None


def test_a_busy_worker_ends_with_its_parent():
    parent = """if True:
        import asyncio, os
        from bots.knowledge.worker import Worker
        async def main():
            worker = Worker()
            await worker.run("os.getpid")
            asyncio.get_running_loop().call_later(0.2, os._exit, 0)
            await worker.run("time.sleep", 100)
        asyncio.run(main())"""
    # The worker inherits standard error, so that closes only once both are gone.
    assert subprocess.run([sys.executable, "-c", parent], stderr=subprocess.PIPE, timeout=30).stderr == b""
