"""Bare commits, for tests of the store."""

import asyncio

from chat.runtime import store
from chat.runtime.writer import Commit


def commit(expected, seq, session_id="shared"):
    turn = (seq, None, None, "ready", 0.0, "{}", "{}", "[]", "", "[]")
    session, origin = (None, "ready", "{}", None), (None, True, None)
    return Commit(session_id, expected, store.new_revision(), session, origin, turn, {}, None)


async def stored(commit):
    """The commit's error, or None."""
    done = asyncio.get_running_loop().create_future()
    store.submit(commit, done.set_result)
    return await done
