"""Running the application on Daphne or uvicorn."""

import asyncio
import gc
from collections.abc import Callable
from importlib import import_module
from typing import Any

import uvloop

from chat.transports.gate import largest_request

BACKLOG = 2048


def serve(server: str, host: str, port: int) -> None:
    """Returns after a signal, once the running turns have finished."""
    (_serve_with_uvicorn if server == "uvicorn" else _serve_with_daphne)(host, port)


def _application() -> Callable[..., Any]:
    application = import_module("litebot.asgi").application
    # What exists by now lasts for good, and a turn makes next to no cycles: looking for them can be rare.
    gc.freeze()
    # A closed socket is a cycle, though, and by then an old one, so the older generations are not put off.
    gc.set_threshold(5_000, 1, 1)
    return application


def _largest_frame() -> int:
    """Above the transports' own limit, so that a frame just past that gets an answer, not a closed socket."""
    return 2 * largest_request()


def _serve_with_daphne(host: str, port: int) -> None:
    asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())
    # Importing this makes the event loop and installs Twisted's reactor on it.
    from litebot import daphne_tuning

    daphne_tuning.apply()
    interface = host.replace(":", r"\:")
    daphne_tuning.Server(
        _application(),
        endpoints=[f"{'tcp6' if ':' in host else 'tcp'}:port={port}:interface={interface}:backlog={BACKLOG}"],
        request_buffer_size=2**16,
        websocket_timeout=-1,
        websocket_max_message_size=_largest_frame(),
        websocket_max_frame_size=_largest_frame(),
        server_name="",
    ).run()


def _serve_with_uvicorn(host: str, port: int) -> None:
    import uvicorn  # An extra.

    from litebot import uvicorn_tuning

    config = uvicorn.Config(
        _application(),
        host=host,
        port=port,
        backlog=BACKLOG,
        log_config=None,
        log_level="warning",
        access_log=False,
        server_header=False,
        # LITEBOT_TRUSTED_PROXIES decides whose word is taken for a caller's address.
        proxy_headers=False,
        ws=uvicorn_tuning.SocketProtocol,
        ws_max_size=_largest_frame(),
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=3,
    )
    uvicorn_tuning.Server(config).run()
