"""The bots that an offline session can meet."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from msgspec.structs import replace

from bots import directory
from bots.models import Bot
from flows.engine.bot import BotSettings
from flows.engine.graph import Graph
from flows.engine.ports import PROMPT_VERSION
from flows.engine.values import JsonObject
from flows.steps import PROMPT_GRAPH, compile_flow


@dataclass(frozen=True)
class Cast:
    # The bot under test.
    bot: BotSettings
    others: dict[str, BotSettings]
    # The flows that are not stored, under versions below zero. Any other version is a stored one.
    drafts: dict[int, Graph]

    @classmethod
    def of(cls, bot: BotSettings, flow: JsonObject | None, others: Iterable[BotSettings] = ()) -> Self:
        """Without `flow`, the bot runs as its settings say."""
        drafts = {-1: compile_flow(flow)} if flow else {}
        return cls(
            replace(bot, is_flow=True, version=-1) if flow else bot,
            {other.id: other for other in others},
            drafts,
        )

    @classmethod
    def from_exports(cls, export: JsonObject, others: Iterable[JsonObject]) -> Self:
        """Reads no database. Raises Refusal where saving would."""
        cast = cls.of(*directory.draft(export))
        for version, (bot, flow) in enumerate(map(directory.draft, others), 2):
            cast.others[bot.id] = replace(bot, version=-version) if flow else bot
            if flow:
                cast.drafts[-version] = compile_flow(flow)
        return cast

    async def graph(self, version: int) -> Graph:
        if version == PROMPT_VERSION:
            return PROMPT_GRAPH
        return self.drafts[version] if version < 0 else await directory.graph(version)

    async def own_graph(self) -> Graph:
        return await self.graph(self.bot.version or PROMPT_VERSION)


def stored_bots() -> list[BotSettings]:
    return [bot.as_settings() for bot in Bot.objects.active().defer("tests")]
