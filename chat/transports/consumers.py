"""Channels' consumers, without what a turn cannot afford.

Channels hops to a thread before every message, to close old database connections, and gives each consumer
a place in the channel layer. These consumers touch no connection, and the runtime brings them their news.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from channels.exceptions import StopConsumer
from channels.generic.http import AsyncHttpConsumer
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import Error
from msgspec import json

from bots import payloads
from bots.refusals import Refusal, storage_unavailable
from chat.transports.gate import Gate, Scope, largest_request, too_large
from flows.engine.values import Json, JsonObject

logger = logging.getLogger(__name__)

Receive = Callable[[], Awaitable[JsonObject]]
Send = Callable[[JsonObject], Awaitable[None]]

encode = json.Encoder().encode

MOST_UNSENT_FRAMES = 20_000


def as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, Error):
        return storage_unavailable(error)
    logger.error("A chat request failed", exc_info=error)
    return Refusal(500, "server_error", "Something went wrong. The server's log has the details.")


class HttpConsumer(AsyncHttpConsumer):
    """Subclasses implement `handle`, and may raise a Refusal."""

    method = "POST"
    checks_host = True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.scope, self.base_send, self.gate = scope, send, Gate(scope)
        self.cors: list[tuple[bytes, bytes]] = []
        try:
            if self.checks_host:
                self.gate.check_host()
            if self.gate.foreign_origin:
                self.cors = await self.gate.cors_headers()
            if scope["method"] == "OPTIONS":
                await self._answer_preflight()
            elif scope["method"] != self.method:
                raise Refusal(405, "method_not_allowed", f"Use {self.method} here.")
            elif (body := await self._read(receive)) is not None:
                await self.handle(body)
        except Exception as error:
            await self.refuse(as_refusal(error))

    async def _read(self, receive: Receive) -> bytes | None:
        """None if the client has left."""
        chunks, room = [], largest_request()
        while (message := await receive())["type"] == "http.request":
            chunks.append(message.get("body", b""))
            room -= len(chunks[-1])
            if room < 0:
                raise too_large()
            if not message.get("more_body"):
                return b"".join(chunks)
        return None

    async def _answer_preflight(self) -> None:
        allowed = [
            (b"access-control-allow-methods", self.method.encode()),
            (b"access-control-allow-headers", b"authorization, content-type"),
            (b"access-control-max-age", b"600"),
        ]
        await self.send_response(204, b"", headers=[(b"allow", self.method.encode()), *self.cors, *allowed])

    async def send_json(self, status: int, content: Json, *headers: tuple[bytes, bytes]) -> None:
        body = encode(content)
        about = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await self.base_send(
            {"type": "http.response.start", "status": status, "headers": [*about, *self.cors, *headers]}
        )
        await self.base_send({"type": "http.response.body", "body": body})

    async def refuse(self, refusal: Refusal) -> None:
        if refusal.code == "origin_not_allowed":
            self.cors = []
        extra = {
            401: [(b"www-authenticate", b"Bearer")],
            405: [(b"allow", self.method.encode())],
            429: [(b"retry-after", b"%d" % refusal.details.get("retryAfter", 1))],
        }
        await self.send_json(refusal.status, self.error_body(refusal), *extra.get(refusal.status, ()))

    def error_body(self, refusal: Refusal) -> JsonObject:
        return {"success": False, "error": refusal.as_json()}

    async def begin_events(self) -> None:
        about = [(b"content-type", b"text/event-stream"), (b"cache-control", b"no-store")]
        await self.send_headers(headers=[*about, (b"x-accel-buffering", b"no"), *self.cors])

    async def send_event(self, content: Json) -> None:
        await self.send_body(b"data: %s\n\n" % encode(content), more_body=True)


class SocketConsumer(AsyncWebsocketConsumer):
    """Subclasses implement `receive`, and send their frames with `post`."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.scope, self.base_send, self.gate = scope, send, Gate(scope)
        self.is_open = True
        self._unsent: list[JsonObject] = []
        self._sender: asyncio.Task[None] | None = None
        # What the sender waits for, when it has sent everything.
        self._idle: asyncio.Future[None] | None = None
        try:
            while True:
                message = await receive()
                await getattr(self, message["type"].replace(".", "_"))(message)
        except StopConsumer:
            pass
        finally:
            self.is_open = False
            self.release()
            if self._sender:
                self._sender.cancel()
                self._idle = None

    async def websocket_connect(self, message: Any) -> None:
        try:
            self.gate.check_host()
            await self.gate.visitor()
        except Exception as error:
            refusal = as_refusal(error)
            # Accepted first, since a browser is told nothing of why a handshake failed.
            await self.accept()
            await self.send(encode({"type": "error", **refusal.as_json()}).decode())
            await self.close(4000 + refusal.status)
            self.is_open = False
        else:
            await self.connect()

    async def websocket_disconnect(self, message: Any) -> None:
        raise StopConsumer

    def release(self) -> None:
        """Lets go of whatever the socket held. Its turns carry on."""

    def decode(self, text: str | None, data: bytes | None) -> JsonObject:
        raw = text.encode(errors="surrogatepass") if text is not None else data or b""
        if len(raw) > largest_request():
            raise too_large()
        frame = payloads.decode(raw)
        if not isinstance(frame, dict):
            raise Refusal(400, "invalid_request", "A frame is a JSON object with a `type`.")
        return frame

    def post(self, frame: JsonObject | bytes) -> None:
        """Queues a frame. Whoever posts never waits for a slow reader."""
        if not self.is_open:
            return
        if isinstance(frame, bytes):
            self.queue({"type": "websocket.send", "bytes": frame})
        else:
            self.queue({"type": "websocket.send", "text": encode(frame).decode()})

    def queue(self, message: JsonObject) -> None:
        self._unsent.append(message)
        if len(self._unsent) > MOST_UNSENT_FRAMES:
            self._unsent, self.is_open = [{"type": "websocket.close", "code": 4429}], False
        if self._sender is None:
            self._sender = asyncio.create_task(self._send_unsent())
        elif self._idle:
            self._idle.set_result(None)
            self._idle = None

    async def _send_unsent(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            while True:
                while messages := self._unsent:
                    self._unsent = []
                    for message in messages:
                        # Lets the servers of `litebot serve` send them in one packet. Others ignore it.
                        message["more"] = message is not messages[-1]
                        await self.base_send(message)
                if not self.is_open:
                    return
                self._idle = loop.create_future()
                await self._idle
        except Exception:
            # Each server has its own way to say that the peer has gone.
            self.is_open = False
        finally:
            self._sender = self._idle = None
