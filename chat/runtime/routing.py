"""Which bot answers: the one that is named, or the one whose keywords match best."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from bots import directory
from bots.refusals import Refusal
from chat.runtime import access
from chat.runtime.requests import Visitor
from flows.engine.bot import BotSettings

# Scripts that are written without spaces, where a keyword has no word boundary to look for.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


async def first_bot(bot_id: str | None, message: str | None, visitor: Visitor) -> BotSettings:
    if bot_id is None:
        usable = (bot for bot in await directory.everyone() if _can_be_routed_to(bot, visitor))
        bot = _best_match(usable, message or "")
        if bot is None:
            raise Refusal(404, "no_matching_bot", "No bot's keywords match this message. Send a `botId`.")
    elif (bot := await directory.find(bot_id)) is None:
        raise Refusal(404, "unknown_bot", f'There is no bot "{bot_id[:100]}".')
    access.check_bot(bot, visitor)
    return bot


async def better_bot(current: BotSettings, message: str, visitor: Visitor) -> str | None:
    """The bot that a session between runs should switch to, if any."""
    group = (bot for bot in await directory.everyone() if bot.routing_group == current.routing_group)
    best = _best_match([current, *(bot for bot in group if _can_be_routed_to(bot, visitor))], message)
    return best.id if best and best.id != current.id else None


async def for_voice(bot: BotSettings) -> BotSettings:
    """The bot as a prompt bot. The tools of its flow are left out: the flow decides when those may run."""
    if not bot.is_flow or bot.voice_runs_flow or bot.version is None:
        return bot
    withheld, flows = set(), [bot]
    for flow in flows:
        graph = await directory.graph(flow.version) if flow.version else None
        for need in (need for node in (graph.listed if graph else ()) for need in node.step.needs()):
            if need.kind == "tool":
                withheld.add(need.name)
            elif need.kind == "flowBot" and (other := await directory.find(need.name)) and other not in flows:
                flows.append(other)
    return replace(
        bot, is_flow=False, tools=tuple(name for name in bot.tools if name not in withheld), mcp_servers=()
    )


def _can_be_routed_to(bot: BotSettings, visitor: Visitor) -> bool:
    return bool(bot.keywords) and access.may_use(bot, visitor) and not (bot.is_flow and bot.version is None)


def _best_match(bots: Iterable[BotSettings], message: str) -> BotSettings | None:
    """Most keywords found wins, then the longest; of equals, the first."""
    text, best, best_score = _folded(message), None, (0, 0)
    for bot in bots:
        found = [
            word
            for word, whole in map(_pattern, bot.keywords)
            if word and word in text and whole.search(text)
        ]
        if (score := (len(found), sum(map(len, found)))) > best_score:
            best, best_score = bot, score
    return best


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@lru_cache(16_384)
def _pattern(keyword: str) -> tuple[str, re.Pattern[str]]:
    word = _folded(keyword)
    return word, re.compile(re.escape(word) if _UNSPACED.search(word) else rf"(?<!\w){re.escape(word)}(?!\w)")
