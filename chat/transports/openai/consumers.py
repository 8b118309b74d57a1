"""/v1/models and /v1/chat/completions."""

import asyncio
import time
from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from bots import directory, payloads
from bots.cache import Cached
from bots.models import Bot
from bots.refusals import Refusal
from chat.runtime import access, tasks
from chat.runtime.requests import ChatRequest, check_length, parse
from chat.transports.consumers import HttpConsumer, as_refusal
from chat.transports.openai.answering import Answer
from chat.transports.openai.exchanges import Question
from chat.transports.openai.history import ChatMessage, History, digest
from chat.transports.plain import reachable_bots, token_holder
from flows.engine.bot import BotSettings
from flows.engine.values import Json, JsonObject

ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
# Hashing a longer history would hold up the event loop.
MOST_MESSAGES = 10_000
CONVERSATION_HEADERS = (b"x-conversation-id", b"x-openwebui-chat-id")


def _load_creation_times(_: None) -> dict[str, datetime]:
    return dict(Bot.objects.active().values_list("slug", "created_at"))


_creation_times = Cached(_load_creation_times)


class StreamOptions(Struct):
    include_usage: bool | None = None


class CompletionRequest(Struct):
    """Sampling settings and tools are the bot's own affair, so those fields are ignored."""

    model: str
    messages: Annotated[list[ChatMessage], Meta(max_length=MOST_MESSAGES)]
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: Annotated[int, Meta(ge=1, le=1)] | None = None
    user: str | None = None
    safety_identifier: str | None = None


class OpenAiConsumer(HttpConsumer):
    def error_body(self, refusal: Refusal) -> JsonObject:
        usual = "server_error" if refusal.status >= 500 else "invalid_request_error"
        return {"error": {"type": ERROR_TYPES.get(refusal.status, usual), "param": None, **refusal.as_json()}}

    async def send_json(self, status: int, content: Json, *headers: tuple[bytes, bytes]) -> None:
        # OpenAI's SDKs take a 409 for a lock that will pass, unless told otherwise.
        final = [(b"x-should-retry", b"false")] if status == 409 else []
        await super().send_json(status, content, *headers, *final)


class UnknownRouteConsumer(OpenAiConsumer):
    async def refuse(self, refusal: Refusal) -> None:
        await (self.handle(b"") if refusal.status == 405 else super().refuse(refusal))

    async def handle(self, body: bytes) -> None:
        message = "LiteBot serves only /v1/models and /v1/chat/completions."
        await self.refuse(Refusal(404, "unknown_url", message))


class ModelsConsumer(OpenAiConsumer):
    method = "GET"

    async def handle(self, body: bytes) -> None:
        await token_holder(self.gate)
        if bot_id := self.scope["path"].removeprefix("/v1/models").strip("/"):
            await self.send_json(200, await _as_model(await _bot(bot_id)))
        else:
            models = [await _as_model(bot) for bot in await reachable_bots()]
            await self.send_json(200, {"object": "list", "data": models})


class CompletionsConsumer(OpenAiConsumer):
    async def handle(self, body: bytes) -> None:
        visitor = await token_holder(self.gate)
        access.check_request(ChatRequest(), visitor)
        request = parse(payloads.decode(body), CompletionRequest)
        question = self._question(request, await _bot(request.model))
        self.about = {"created": int(time.time()), "model": request.model}
        if request.stream:
            pieces: asyncio.Queue[str | None] = asyncio.Queue()
            with_usage = bool(request.stream_options and request.stream_options.include_usage)
            await self._stream(Answer(question, visitor, pieces.put_nowait), pieces, with_usage)
            return
        answer = Answer(question, visitor, None)
        await asyncio.shield(tasks.spawn(answer.run()))
        message = {"role": "assistant", "content": answer.content, "refusal": None}
        completion = {"id": answer.id, "object": "chat.completion", **self.about}
        choices = _choices("stop", message=message)
        await self.send_json(
            200, completion | {"choices": choices, "usage": answer.usage, "litebot": answer.details}
        )

    def _question(self, request: CompletionRequest, bot: BotSettings) -> Question:
        user = request.user or request.safety_identifier or ""
        conversation = [name for header in CONVERSATION_HEADERS if (name := self.gate.header(header))]
        history = History(digest(self.gate.token, bot.pk, user, *conversation), request.messages)
        check_length(history.lines[-1].text)
        count = self.gate.header(b"x-stainless-retry-count")
        retries = int(count) if count.isdecimal() and len(count) < 6 else 0
        key = self.gate.header(b"idempotency-key")
        return Question(bot, history, key, retries, bool(user), bool(conversation))

    async def _stream(self, answer: Answer, pieces: asyncio.Queue[str | None], with_usage: bool) -> None:
        task = tasks.spawn(answer.run())
        task.add_done_callback(lambda _: pieces.put_nowait(None))
        # Until there is something to send, a refusal can still have its own status.
        piece = await pieces.get()
        if piece is None:
            task.result()
        chunk = {"id": answer.id, "object": "chat.completion.chunk", **self.about}
        await self.begin_events()
        await self.send_event(chunk | {"choices": _choices(None, delta={"role": "assistant", "content": ""})})
        while piece is not None:
            await self.send_event(chunk | {"choices": _choices(None, delta={"content": piece})})
            piece = await pieces.get()
        try:
            task.result()
        except Exception as error:
            await self.send_event(self.error_body(as_refusal(error)))
        else:
            await self.send_event(chunk | {"choices": _choices("stop", delta={}), "litebot": answer.details})
            if with_usage:
                await self.send_event(chunk | {"choices": [], "usage": answer.usage})
        await self.send_body(b"data: [DONE]\n\n")


def _choices(finish_reason: str | None, **content: JsonObject) -> list[JsonObject]:
    return [{"index": 0, **content, "logprobs": None, "finish_reason": finish_reason}]


async def _bot(bot_id: str) -> BotSettings:
    if bot := await directory.find(bot_id):
        return bot
    message = f'There is no bot "{bot_id[:100]}". GET /v1/models lists them.'
    raise Refusal(404, "model_not_found", message, param="model")


async def _as_model(bot: BotSettings) -> JsonObject:
    created = (await _creation_times.get(None)).get(bot.id)
    model = {"id": bot.id, "object": "model", "created": int(created.timestamp() if created else time.time())}
    return model | {"owned_by": "litebot", "name": bot.name, "description": bot.description}
