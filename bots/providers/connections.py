"""One client for each provider, kept so that its sockets are reused."""

import asyncio
import os
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from bots.providers.endpoints import Endpoint, resolve
from flows.engine.errors import StepError

if TYPE_CHECKING:
    from openai import AsyncOpenAI

    from bots.providers.exchange import Connection

_connections: dict[str, tuple[Endpoint, "asyncio.Future[Connection]"]] = {}


async def connect(endpoint: Endpoint) -> "Connection":
    loop = asyncio.get_running_loop()
    known, opening = _connections.get(endpoint.name, (None, None))
    # Sockets belong to the loop that opened them, and a command may run several loops in turn.
    if opening is None or known != endpoint or opening.get_loop() is not loop:
        opening = loop.run_in_executor(None, partial(_open, endpoint))
        _connections[endpoint.name] = endpoint, opening
    return opening.result() if opening.done() else await asyncio.shield(opening)


async def openai_client(name: str) -> "AsyncOpenAI":
    """The SDK's client, for what else such a provider offers: embeddings and speech."""
    endpoint = await resolve(name)
    if endpoint.kind.protocol != "openai":
        message = f'The provider "{name}" does not speak OpenAI\'s protocol. Choose one that does.'
        raise StepError("model_unavailable", message, permanent=True)
    return (await connect(endpoint)).provider.client


def _open(endpoint: Endpoint) -> "Connection":
    os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")
    os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
    return import_module("bots.providers.exchange").Connection(endpoint)
