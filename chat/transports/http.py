"""POST /api/chat and its preview, and reading a transcript."""

import asyncio
from urllib.parse import parse_qs, quote

from django.conf import settings

from bots import payloads
from bots.database import in_database
from bots.refusals import Refusal
from chat.runtime import frames, news, tasks, turns
from chat.runtime.requests import ChatRequest, PreviewRequest, SessionRequest, Visitor, parse
from chat.transports.consumers import HttpConsumer, as_refusal
from flows.engine.values import JsonObject


class ChatConsumer(HttpConsumer):
    shape = ChatRequest

    async def handle(self, body: bytes) -> None:
        visitor = await self.gate.visitor()
        request = parse(payloads.decode(body), self.shape)
        request.session_token = request.session_token or self.gate.session_token
        if request.stream:
            await self.stream(request, visitor)
        else:
            reply = await asyncio.shield(tasks.spawn(turns.converse(request, visitor)))
            await self.send_json(200, {"success": True, "data": reply})

    async def stream(self, request: ChatRequest, visitor: Visitor) -> None:
        queue: asyncio.Queue[JsonObject | None] = asyncio.Queue()
        turn = tasks.spawn(turns.converse(request, visitor, queue.put_nowait))
        turn.add_done_callback(lambda _: queue.put_nowait(None))
        # Until there is something to send, a refusal can still have its own status.
        frame = await queue.get()
        if frame is None:
            turn.result()
        await self.begin_events()
        while frame is not None:
            await self.send_event(frame)
            frame = await queue.get()
        if isinstance(error := turn.exception(), Exception):
            await self.send_event({"type": "error", **as_refusal(error).as_json()})
        await self.send_body(b"")


class PreviewConsumer(ChatConsumer):
    shape = PreviewRequest


class TranscriptConsumer(HttpConsumer):
    method = "GET"

    async def handle(self, body: bytes) -> None:
        visitor = await self.gate.visitor()
        after = parse_qs(self.scope["query_string"].decode("latin-1")).get("after", ["0"])[-1]
        if not after.isascii() or not after.isdecimal() or len(after) > 15:
            raise Refusal(400, "invalid_request", "`after` must be the `seq` of a message.")
        try:
            request = parse({**self.scope["url_route"]["kwargs"], "after": int(after)}, SessionRequest)
        except Refusal:
            raise Refusal(404, "unknown_session", "There is no such session.") from None
        session = await turns.admit(request.session_id, visitor, self.gate.session_token)

        updates = await in_database(news.read_updates, session.id, request.after)
        messages = [frames.message(m) for update in updates for m in update.messages if m.seq > request.after]
        page = {"success": True, "data": messages}
        if len(updates) == news.PAGE and (last := updates[-1].last_seq) < session.state.seq:
            origin = settings.PUBLIC_URL or f"{self.scope['scheme']}://{self.gate.header(b'host')}"
            page["next"] = f"{origin}/api/chat/{quote(session.id)}/messages?after={last}"
        await self.send_json(200, page, (b"cache-control", b"no-store"))
