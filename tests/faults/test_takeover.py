"""Two writers for one session."""

import asyncio
import secrets

import pytest

from chat.models import Turn
from chat.runtime import store
from chat.runtime.writer import Writer
from tests.faults.commits import commit, stored
from tests.support.flows import ask, chain, end, start, tool
from tests.support.waiting import wait_for


@pytest.mark.django_db(transaction=True)
def test_a_commit_that_is_sent_again_is_acknowledged_and_stored_once():
    first = commit(None, 1)
    second = commit(first.revision, 2)
    # Each on an event loop of its own, as in a script.
    errors = [asyncio.run(stored(each)) for each in (first, first, second, second, first)]
    store.submit.__self__._close_writer()
    assert errors[:4] == [None] * 4 and isinstance(errors[4], store.Conflict)
    assert Turn.objects.count() == 2


@pytest.mark.django_db(transaction=True)
def test_of_two_commits_for_one_session_in_one_batch_only_one_is_acknowledged():
    first, writer = commit(None, 1), Writer(store.target())
    assert writer.write_apart([first]) == [True]
    results = writer.write_apart([commit(first.revision, 2), commit(first.revision, 3)])
    writer.disconnect()
    assert sorted(results) == [False, True]
    assert sorted(Turn.objects.values_list("seq", flat=True)) == [1, 2 + results.index(True)]


def test_a_turn_whose_server_has_died_can_be_cancelled_before_it_is_recovered(new_server):
    server, mark = new_server().start(), secrets.token_hex(4)
    flow = chain(start(), ask("Go?", "go"), tool("lookUp", {"text": mark, "seconds": 25}), end())
    with server.peer() as other, server.socket(flow, url=other.url) as doomed, server.socket() as chat:
        session = doomed.turn("Hi")["sessionId"]
        doomed.post("yes")
        wait_for(lambda: server.tool_calls(mark))
        other.kill()
        chat.send("resume", sessionId=session)
        chat.send("cancel", sessionId=session)
        assert chat.expect("turn")["error"]["code"] == "cancelled"
    assert len(server.tool_calls(mark)) == 1
