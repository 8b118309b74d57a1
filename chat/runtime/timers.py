"""Timers and crash recovery. Both are a session's `wake_at`, and need no worker besides the server."""

import asyncio
import logging
import time

from bots import background
from bots.database import in_database
from bots.refusals import Refusal
from chat.models import Session
from chat.runtime import lanes, tasks, turns
from chat.runtime.running import LEASE_SECONDS, under_way
from flows.engine.events import Timer
from flows.engine.state import Status

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.25
# Woken at a time. A turn that takes longer than a poll no longer holds up the next ones.
BATCH = 200
MOST_AWAKE = 2000
BROKEN_SESSION_DELAY = 60


@background.job
async def wake_sessions() -> None:
    awake: set[str] = set()

    async def wake(session_id: str) -> None:
        try:
            # Loading the session finishes a turn whose lease has lapsed, whether or not a timer is due too.
            await turns.submit(session_id, Timer())
        except Refusal:
            pass  # Nothing is due any more, or the database is away and the next poll tries again.
        except Exception:
            logger.exception("The session %s could not be woken", session_id)
            later = time.time() + BROKEN_SESSION_DELAY
            await in_database(Session.objects.filter(pk=session_id).update, wake_at=later)
        finally:
            awake.discard(session_id)

    while True:
        due = (
            Session.objects.filter(wake_at__lte=time.time()).order_by("wake_at").values_list("pk", flat=True)
        )
        found = await in_database(list, due[: BATCH + len(awake)]) if len(awake) < MOST_AWAKE else []
        fresh = [
            session_id for session_id in found if session_id not in awake and not lanes.is_busy(session_id)
        ]
        awake.update(fresh)
        woken = [tasks.spawn(wake(session_id)) for session_id in fresh]
        if len(woken) >= BATCH:
            await asyncio.wait(woken, timeout=POLL_SECONDS)
        else:
            await asyncio.sleep(POLL_SECONDS)


@background.job
async def renew_leases() -> None:
    while True:
        await asyncio.sleep(LEASE_SECONDS / 5)
        now = time.time()
        lapsing = now + LEASE_SECONDS * 0.9
        held = {
            key: turn
            for key, turn in under_way.items()
            if turn.is_stored and (turn.session.wake_at or 0) < lapsing
        }
        running = Session.objects.filter(pk__in=held, status=Status.RUNNING)
        if held and await in_database(running.update, wake_at=now + LEASE_SECONDS) < len(held):
            # The others have just finished here, or were cancelled, finished or erased on another server.
            for key in held.keys() - await in_database(set, running.values_list("pk", flat=True)):
                held[key].cancel()
