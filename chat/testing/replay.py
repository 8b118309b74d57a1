"""Replay: what a draft would have done in a bot's recent real conversations."""

import asyncio
import time
from collections import Counter
from typing import Literal, NamedTuple

from bots.models import Bot
from chat.testing import recordings
from chat.testing.cast import Cast, stored_bots
from chat.testing.differences import culprit, difference, is_edited, spoken_difference
from chat.testing.recordings import Conversation
from chat.testing.rerun import Rerun, Take
from chat.testing.watched import Scene
from flows.engine.bot import BotSettings
from flows.engine.events import UserMessage
from flows.engine.values import JsonObject

SECONDS = 30
MOST_SHOWN = 50
# Of a conversation that is shown: this many turns on each side of the first that differs.
TURNS_AROUND = 20
LONGEST_TEXT = 2000


class Finding(NamedTuple):
    verdict: Literal["same", "different", "stale", "outdated"]
    node_id: str | None = None
    reason: str = ""
    # The first turn that differs.
    number: int = 0


class Comparison:
    """One conversation on the draft and, where that differs from the recording, on the live version.

    The live version has the last word. What has changed since the conversation took place, such as an
    earlier edit, a sub-flow or the bot's wording, is not the draft's doing.
    """

    def __init__(self, conversation: Conversation, live: Cast, draft: Cast) -> None:
        self.conversation = conversation
        self.live, self.draft = self._rerun(live), self._rerun(draft)

    async def judge(self) -> Finding:
        for number, record in enumerate(self.conversation.turns):
            recorded, take = Take(Scene([record])), await self.draft.take(number)
            assert take is not None, "A stale take is a difference."
            if difference(recorded, take):
                return await self._plain_edit(recorded, take, number) or await self._against_live()
        return Finding("same")

    async def _plain_edit(self, recorded: Take, take: Take, number: int) -> Finding | None:
        """Spares the second run where the live version spoke, and an edited node now says otherwise."""
        live, draft = self.live.cast, self.draft.cast
        versions = {turn.version for turn in self.conversation.turns[: number + 1]}
        if versions == {live.bot.version} and (reason := spoken_difference(recorded, take)):
            node_id = await self._culprit(recorded, number)
            if node_id and is_edited(node_id, await live.own_graph(), await draft.own_graph()):
                return Finding("different", node_id, reason, number)
        return None

    async def _against_live(self) -> Finding:
        for number in range(len(self.conversation.turns)):
            before, after = await self.live.take(number), await self.draft.take(number)
            if before is None or after is None or before.stale:
                return Finding("outdated")
            if reason := difference(before, after):
                if after.stale and not spoken_difference(before, after):
                    return Finding("stale", after.stale.node_id, reason, number)
                return Finding("different", await self._culprit(before, number), reason, number)
        return Finding("same")

    async def _culprit(self, before: Take, number: int) -> str | None:
        return culprit(before.scene, self.live.cast, await self.live.cast.own_graph(), self.draft, number)

    def _rerun(self, cast: Cast) -> Rerun:
        bots = (cast.bot, *cast.others.values())
        return Rerun(cast, next(b for b in bots if b.pk == self.conversation.first_bot), self.conversation)

    async def side_by_side(self, finding: Finding) -> JsonObject:
        turns, records = [], self.conversation.turns
        for number in range(len(records))[
            max(0, finding.number - TURNS_AROUND) : finding.number + TURNS_AROUND
        ]:
            event = records[number].event
            before, after = await self.live.take(number), await self.draft.take(number)
            if before is None or before.stale:
                before = Take(Scene([records[number]]))
            is_known = after is not None and (not after.stale or spoken_difference(before, after))
            turns.append(
                {
                    "event": event.__struct_config__.tag,
                    "user": _cut(event.text) if isinstance(event, UserMessage) and event.text else None,
                    "before": [_cut(text) for text in before.scene.texts],
                    "after": [_cut(text) for text in after.scene.texts] if after and is_known else None,
                    "differs": after is None or difference(before, after) is not None,
                }
            )
        return {
            "sessionId": self.conversation.id,
            "startedAt": self.conversation.started_at.isoformat(),
            "verdict": finding.verdict,
            "nodeId": finding.node_id,
            "reason": finding.reason,
            "turns": turns,
        }


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…"


def replay(bot: Bot, settings: BotSettings, flow: JsonObject, limit: int) -> JsonObject:
    """Blocks, on an event loop of its own. It stops early, with what it has, after `SECONDS`."""
    began, others = time.monotonic(), stored_bots()
    live, draft = Cast.of(bot.as_settings(), None, others), Cast.of(settings, flow, others)
    known = {other.pk for other in others}
    verdicts: Counter[str] = Counter()
    nodes: Counter[str | None] = Counter()
    shown: list[JsonObject] = []
    with asyncio.Runner() as loop:
        for conversation in recordings.recent(bot, limit):
            if conversation.first_bot not in known or _bypassed_the_flow(conversation, bot):
                verdicts["outdated"] += 1
                continue
            comparison = Comparison(conversation, live, draft)
            try:
                finding = loop.run(asyncio.wait_for(comparison.judge(), began + SECONDS - time.monotonic()))
            except TimeoutError:
                break
            verdicts[finding.verdict] += 1
            if finding.verdict in ("different", "stale"):
                nodes[finding.node_id] += 1
                # A rare change must not be crowded out by a common one.
                if len(shown) < MOST_SHOWN // 2 or (nodes[finding.node_id] <= 3 and len(shown) < MOST_SHOWN):
                    shown.append(loop.run(comparison.side_by_side(finding)))
    return {
        "total": verdicts.total() - verdicts["outdated"],
        **{verdict: verdicts[verdict] for verdict in ("same", "different", "stale", "outdated")},
        "ms": round((time.monotonic() - began) * 1000),
        "byNode": [{"nodeId": node, "count": count} for node, count in nodes.most_common() if node],
        "conversations": shown,
    }


def _bypassed_the_flow(conversation: Conversation, bot: Bot) -> bool:
    spoken = any(isinstance(turn.event, UserMessage) and turn.event.voice for turn in conversation.turns)
    return spoken and not bot.voice_runs_flow
