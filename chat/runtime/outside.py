"""The engine's ports, connected to the real world."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from functools import lru_cache
from typing import ParamSpec, TypeVar

from django.conf import settings
from django.db import Error
from msgspec import json

from bots import directory
from bots.database import in_database
from bots.knowledge.search import search
from bots.mcp import client as mcp
from bots.outbound import http
from bots.providers.complete import complete
from bots.scripts import sandbox
from bots.tools import registry as tools
from chat.models import Turn, read_messages, read_undo
from chat.runtime import allowance, metrics
from chat.runtime.sessions import PREVIEW_VERSION, LiveSession
from chat.runtime.store import Unavailable
from flows.engine.bot import BotSettings
from flows.engine.calls import Call, HttpCall, McpCall, McpListing, ModelCall, SearchCall, ToolCall, ToolSpec
from flows.engine.graph import Graph
from flows.engine.limits import Limits
from flows.engine.ports import PROMPT_VERSION, OnText
from flows.engine.record import Message, Undo
from flows.engine.scripts import Scripts
from flows.steps import PROMPT_GRAPH, compile_flow

P = ParamSpec("P")
T = TypeVar("T")

# A model is sent at most this many messages of history, however short they are.
MOST_HISTORY = 100


async def read(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """A query that a turn cannot do without."""
    return await _needing_database(in_database(function, *args, **kwargs))


async def _needing_database(work: Awaitable[T]) -> T:
    """An outage interrupts the turn, which is resent or recovered. It is no failure of the step."""
    try:
        return await work
    except Error as error:
        raise Unavailable(str(error)) from error


class Outside:
    """For one turn of one session."""

    limits: Limits = settings.LIMITS
    scripts: Scripts = sandbox

    def __init__(
        self,
        session: LiveSession,
        seq: int,
        checkpoint: Callable[[], Awaitable[None]],
        on_text: OnText | None,
        anonymous: bool,
    ) -> None:
        self.checkpoint = checkpoint
        self.on_text = on_text
        self.session = session
        self.anonymous = anonymous
        self.now = session.clock
        # The number of the turn under way, whose own row the engine need not be told of.
        self.seq = seq

    def new_key(self) -> str:
        return secrets.token_hex(16)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def bot(self, bot_id: str) -> BotSettings | None:
        preview = self.session.preview
        if preview and preview.bot.id == bot_id:
            return preview.bot
        return await _needing_database(directory.find(bot_id))

    async def graph(self, version: int) -> Graph:
        if version == PREVIEW_VERSION and self.session.preview:
            return await asyncio.to_thread(_compiled, json.encode(self.session.preview.flow))
        return (
            PROMPT_GRAPH if version == PROMPT_VERSION else await _needing_database(directory.graph(version))
        )

    async def tool(self, name: str) -> ToolSpec:
        return await _needing_database(tools.find(name))

    async def perform(self, call: Call, *, node_id: str, key: str, on_text: OnText | None) -> object:
        return await _needing_database(self._perform(call, key, on_text))

    async def _perform(self, call: Call, key: str, on_text: OnText | None) -> object:
        match call:
            case ToolCall():
                return await tools.call(call, key)
            case HttpCall():
                return await http.send(call, key)
            case ModelCall():
                if self.anonymous and self.session.first_bot:
                    await allowance.spend(self.session.first_bot)
                reply = await complete(call, key, on_text)
                metrics.count_tokens(reply)
                return reply
            case SearchCall():
                return await search(call)
            case McpCall():
                return await mcp.call(call, key)
            case McpListing():
                return await mcp.list_tools(call.server)
        raise TypeError(f"No port takes a {type(call).__name__}.")

    async def history(self) -> list[Message]:
        session = self.session
        if session.history is None:
            session.history = [] if self.seq == 1 else await read(self._read_history)
        return session.history

    def _read_history(self) -> list[Message]:
        turns = Turn.objects.filter(session_id=self.session.id, seq__lt=self.seq).order_by("-seq")
        texts = list(turns.values_list("messages", flat=True)[:MOST_HISTORY])
        return recent([message for text in reversed(texts) for message in read_messages(text)])

    async def undo_log(self, since: int) -> list[Undo]:
        turns = Turn.objects.filter(session_id=self.session.id, seq__gte=since, seq__lt=self.seq)
        texts = await read(list, turns.order_by("seq").values_list("undo", flat=True))
        return [entry for text in texts for entry in read_undo(text)]


def recent(messages: list[Message]) -> list[Message]:
    """The end of a transcript, as far back as a model could be sent."""
    room = Outside.limits.history_characters
    for count, message in enumerate(reversed(messages), 1):
        room -= len(message.text)
        if room < 0 or count == MOST_HISTORY:
            return messages[-count:]
    return messages


@lru_cache(16)
def _compiled(flow: bytes) -> Graph:
    return compile_flow(json.decode(flow))
