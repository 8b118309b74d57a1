"""What `serve` changes in Daphne, to bound its memory and spare it needless work.

Daphne has no settings for these, so requirements.txt limits its releases, and Twisted's and Autobahn's.
"""

import asyncio
from typing import Any

# First, because importing it installs Twisted's reactor.
from daphne import server  # isort: skip
from autobahn.twisted import websocket as twisted_websocket
from autobahn.websocket import protocol as websocket_protocol
from daphne import http_protocol, ws_protocol
from django.conf import settings
from twisted.internet import asyncioreactor, tcp

from chat.transports.gate import largest_request


class Request(http_protocol.WebRequest):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # Twisted would parse every form and upload in memory, only for Django to parse it again.
        super().__init__(*args, parsePOSTFormSubmission=False, **kwargs)
        self.room = settings.LIMITS.document_bytes + 2 * largest_request()

    def handleContentChunk(self, data: bytes) -> None:
        """Daphne takes in a whole body before anyone sees it. Past every limit, the rest is dropped."""
        if self.room > 0:
            self.room -= len(data)
            super().handleContentChunk(data)


class Socket(ws_protocol.WebSocketProtocol):
    message_data: list[bytes]

    def onMessageEnd(self) -> None:
        """Without the Deferred that Autobahn makes for listeners, of which Daphne has none."""
        parts, self.message_data = self.message_data, []
        if not self.failedByMe:
            self.onMessage(b"".join(parts), self.message_is_binary)


class _Writes:
    """Twisted asks the kernel whether it may write before each write. It nearly always may."""

    def __init__(self, reactor: Any) -> None:
        self._reactor, self._wait_until_writable = reactor, reactor.addWriter
        self._due: set[Any] = set()

    def add(self, transport: Any) -> None:
        if not isinstance(transport, tcp.Server):
            self._wait_until_writable(transport)
        elif transport not in self._due:
            self._due.add(transport)
            server.twisted_loop.call_soon(self.flush, transport)

    def flush(self, transport: Any) -> None:
        if transport in self._due:
            self._due.remove(transport)
            if transport.connected:
                self._reactor._readOrWrite(transport, False)
            if transport.connected and (transport.dataBuffer or transport._tempDataLen):
                self._wait_until_writable(transport)


_writes = _Writes(server.reactor)


class Server(server.Server):
    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        if (text := message.get("text")) and protocol.state == protocol.STATE_OPEN:
            # Past four layers of checks, one of which would hold our frames to the limit on the callers'.
            protocol.sendFrame(protocol.MESSAGE_TYPE_TEXT, text.encode())
            if not message.get("more"):
                _writes.flush(protocol.transport)
            return
        await super().handle_reply(protocol, message)
        # Holds a streamed response back for a slow reader. Daphne would keep all of it in memory.
        while message.get("more_body") and protocol.channel and protocol.channel.transport.producerPaused:  # noqa: ASYNC110
            await asyncio.sleep(0.01)


def apply() -> None:
    server.reactor.addWriter = _writes.add
    # Each read and write would be wrapped in a context for a log that goes nowhere.
    vars(asyncioreactor).update(callWithLogger=lambda _, function, *args: function(*args))
    http_protocol.WebRequest = Request
    ws_protocol.WebSocketFactory.protocol = Socket
    # Twisted formats an access log line for each request, which Daphne then throws away.
    http_protocol.HTTPFactory.log = lambda *_: None
    # Autobahn colours the arguments of its debug log for every frame, though that log is off.
    for module in (twisted_websocket, websocket_protocol):
        vars(module).update(hltype=id, hlval=id)
