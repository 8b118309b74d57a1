"""The engine's port to models."""

from collections.abc import Callable

from bots.providers.connections import connect
from bots.providers.endpoints import resolve
from flows.engine.calls import ModelCall, ModelReply


async def complete(call: ModelCall, key: str, on_text: Callable[[str], None] | None = None) -> ModelReply:
    """Makes one attempt, with `key` as its `Idempotency-Key`.

    Given `on_text`, it streams, and the pieces add up to the reply's text.
    """
    connection = await connect(await resolve(call.provider))
    return await connection.complete(call, key, on_text)
