"""On SQLite, a commit that comes alone is written without the child process, if that holds nobody up."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from chat.models import Session, Turn
from chat.runtime import store
from tests.faults.commits import commit, stored
from tests.support.waiting import wait_for

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def sent(monkeypatch):
    """The size of each batch that the child is given."""
    sizes, send = [], store._WriterProcess.send

    def counted(process, message):
        if isinstance(message, list):
            sizes.append(len(message))
        send(process, message)

    monkeypatch.setattr(store._WriterProcess, "send", counted)
    monkeypatch.setattr(store, "QUICK_SECONDS", 600)
    monkeypatch.setattr(store, "QUIET_AFTER", 1)
    yield sizes
    store.submit.__self__._close_writer()


@pytest.mark.parametrize("is_quick", [True, False], ids=["a fast disk", "a slow disk"])
def test_only_bursts_and_slow_commits_need_the_child(sent, monkeypatch, is_quick):
    async def write():
        for burst in ("a", "b", "c", "def", "g", "h"):
            assert set(await asyncio.gather(*(stored(commit(None, 1, name)) for name in burst))) == {None}
        assert isinstance(await stored(commit(None, 1, "a")), store.Conflict)

    monkeypatch.setattr(store, "QUICK_SECONDS", 600 if is_quick else 0)
    asyncio.run(write())
    assert Turn.objects.count() == 8
    if is_quick and connection.vendor == "sqlite":
        assert sent == [1, 2, 1]
    else:
        assert sum(sent) == 9


def test_the_wait_for_a_lock_is_left_to_the_child(sent):
    first = commit(None, 1)
    with asyncio.Runner() as loop, ThreadPoolExecutor() as threads:
        assert loop.run(stored(first)) is None
        with transaction.atomic():
            Session.objects.update(private=False)
            waiting = threads.submit(loop.run, stored(commit(first.revision, 2)))
            # Well before the database's own time-out.
            wait_for(lambda: sent == [1, 1], 7)
        assert waiting.result() is None
    assert Turn.objects.count() == 2
