"""The engine's HTTP port."""

import asyncio
from importlib import import_module
from types import ModuleType

from bots.outbound.secrets import Disclosure
from flows.engine.calls import HttpCall, HttpResponse
from flows.engine.errors import StepError

_exchange: ModuleType | None = None


async def send(call: HttpCall, key: str) -> HttpResponse:
    """Makes one attempt, with `key` as its `Idempotency-Key`. The caller owns the time-out."""
    global _exchange
    if _exchange is None:
        # httpx2 is slow to import, and many servers never need it.
        _exchange = await asyncio.to_thread(import_module, "bots.outbound.exchange")
    secrets = await Disclosure.open()
    try:
        return await _exchange.exchange(call, key, secrets)
    except StepError as error:
        failure = StepError(
            error.code,
            secrets.scrub(error.message),
            permanent=error.permanent,
            uncertain=error.uncertain,
            retry_after=error.retry_after,
        )
    # Raised out here, so that it drags along no cause that quotes a secret.
    raise failure
