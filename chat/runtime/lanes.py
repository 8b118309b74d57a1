"""One session's turns run one at a time, in the order in which they came."""

import asyncio

from bots.refusals import Refusal

MOST_WAITING = 100

# For each session with a turn under way, those that wait behind it.
_queues: dict[str, list[asyncio.Future[None]]] = {}


def is_busy(session_id: str) -> bool:
    return session_id in _queues


async def enter(session_id: str) -> None:
    queue = _queues.get(session_id)
    if queue is None:
        _queues[session_id] = []
        return
    if len(queue) >= MOST_WAITING:
        raise Refusal(429, "session_busy", f"{MOST_WAITING} messages are already waiting in this session.")
    place = asyncio.get_running_loop().create_future()
    queue.append(place)
    try:
        await place
    except asyncio.CancelledError:
        if not place.cancelled():
            leave(session_id)
        raise


def leave(session_id: str) -> None:
    queue = _queues[session_id]
    while queue:
        if not (place := queue.pop(0)).done():
            place.set_result(None)
            return
    del _queues[session_id]
