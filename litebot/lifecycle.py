"""Starting a server's background jobs, and letting its turns finish when it stops."""

import asyncio
from importlib import import_module
from typing import Any

from bots import background
from chat.runtime import tasks
from chat.transports.consumers import Receive, Send

# Under Docker's and Kubernetes' usual 30 s. A turn that outlasts it is recovered by the next server.
GRACE_SECONDS = 25

# These register their jobs when they are imported, and only a server needs them.
for module in ("chat.runtime.timers", "chat.runtime.erasing", "bots.providers.warming"):
    import_module(module)


async def stop() -> None:
    await tasks.finish(GRACE_SECONDS)
    await background.stop()
    # The last replies are on their way to their sockets.
    await asyncio.sleep(0.05)


async def lifespan(receive: Receive, send: Send) -> None:
    await receive()
    background.start()
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await stop()
    await send({"type": "lifespan.shutdown.complete"})


def attach_to_daphne() -> None:
    """Daphne sends no lifespan events, and cancels every connection as soon as its reactor is stopped."""
    # Importing these installs a reactor, which only Daphne may be the first to do.
    twisted_loop = import_module("daphne.server").twisted_loop
    reactor: Any = import_module("twisted.internet.reactor")
    stop_reactor = reactor.stop

    def stop_gracefully() -> None:
        twisted_loop.create_task(stop()).add_done_callback(lambda _: stop_reactor())

    reactor.stop = stop_gracefully
    twisted_loop.call_soon_threadsafe(background.start)
