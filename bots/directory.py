"""Bots and compiled graphs as turns need them: from memory, and current within a second."""

from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from bots import cache, graphs, publishing
from bots.api.serializers import read_change
from bots.cache import Cached
from bots.database import in_database
from bots.models import Bot
from flows import steps
from flows.engine.bot import BotSettings
from flows.engine.graph import Graph
from flows.engine.values import JsonObject
from flows.models import Flow, FlowVersion


class _Index(NamedTuple):
    by_id: dict[str, BotSettings]
    by_pk: dict[int | None, BotSettings]


def _load_index(_: None) -> _Index:
    """All of them at once, so that a made-up id costs no memory."""
    bots = [bot.as_settings() for bot in Bot.objects.active().defer("tests").order_by("pk")]
    return _Index({bot.id: bot for bot in bots}, {bot.pk: bot for bot in bots})


@lru_cache(256)
def _compile(version_pk: int, created_at: datetime) -> Graph:
    """Outlasts the dropping of caches. The time tells apart rows that a restored database numbers alike."""
    return steps.compile_flow(FlowVersion.objects.get(pk=version_pk).graph)


def _load_graph(version_pk: int) -> Graph:
    return _compile(version_pk, FlowVersion.objects.values_list("created_at", flat=True).get(pk=version_pk))


_index = Cached(_load_index)
_graphs = Cached(_load_graph)


async def find(bot_id: str) -> BotSettings | None:
    bot = (await _index.get(None)).by_id.get(bot_id)
    if bot is None and bot_id.isprintable() and await _is_new(slug=bot_id):
        return (await _index.get(None)).by_id.get(bot_id)
    return bot


async def by_pk(pk: int) -> BotSettings | None:
    bot = (await _index.get(None)).by_pk.get(pk)
    if bot is None and await _is_new(pk=pk):
        return (await _index.get(None)).by_pk.get(pk)
    return bot


async def _is_new(**key: str | int) -> bool:
    """A bot that another process has only just made must not pass for a deleted one, whose sessions end."""
    if exists := await in_database(Bot.objects.active().filter(**key).exists):
        cache.drop()
    return exists


async def everyone() -> list[BotSettings]:
    """Oldest first."""
    return list((await _index.get(None)).by_id.values())


async def graph(version_pk: int) -> Graph:
    return await _graphs.get(version_pk)


def draft(body: JsonObject) -> tuple[BotSettings, JsonObject | None]:
    """An unsaved bot, checked as a save would check it: its settings and, for a flow bot, its graph."""
    change = read_change(body)
    bot = Bot(flow=Flow(), **change.settings)
    bot.slug = bot.slug or publishing.slug_for(bot.name)
    if not (bot.is_visual and change.graph and change.graph["nodes"]):
        return bot.as_settings(), None
    graphs.require_valid(change.graph)
    return replace(bot.as_settings(), is_flow=True), change.graph
