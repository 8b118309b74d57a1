"""A session that is kept in memory, and whose calls are real."""

import asyncio
import secrets
import time

from django.conf import settings

from bots.database import in_database
from bots.scripts import sandbox
from chat.runtime import sessions
from chat.runtime.outside import Outside
from chat.testing.cast import Cast
from chat.testing.offline import OfflineSession
from flows.engine.bot import BotSettings
from flows.engine.calls import Call, ToolSpec
from flows.engine.events import Event
from flows.engine.graph import Graph
from flows.engine.ports import OnText
from flows.engine.record import TurnRecord
from litebot.migrating import migrated_database


class LocalSession(OfflineSession):
    def __init__(self, cast: Cast) -> None:
        super().__init__(
            cast.bot,
            graphs=cast.drafts,
            perform=lambda call, node_id: self.perform(call, node_id=node_id, key=self.new_key()),
            scripts=sandbox,
            limits=settings.LIMITS,
            bots=cast.others,
            seed=secrets.randbits(31),
            # Idempotency keys are made from it, and must differ from those of any earlier chat.
            session_id=secrets.token_hex(16),
        )
        self.cast = cast
        # Seconds ahead of the real time, through the waits that were skipped.
        self.skipped = 0.0
        self._outside = Outside(
            sessions.create(self.id, cast.bot, private=True), 0, self.checkpoint, None, anonymous=False
        )
        self._is_migrated = False

    async def connect(self) -> Outside:
        """Most flows never need the database, and so do not wait for it to be made."""
        if not self._is_migrated:
            await in_database(_migrate)
            self._is_migrated = True
        return self._outside

    async def deliver(self, event: Event) -> TurnRecord:
        self.clock = self.now()
        return await super().deliver(event)

    def now(self) -> float:
        return time.time() + self.skipped

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def bot(self, bot_id: str) -> BotSettings | None:
        if bot_id not in self.bots and (stored := await (await self.connect()).bot(bot_id)):
            self.bots[bot_id] = stored
        return self.bots.get(bot_id)

    async def graph(self, version: int) -> Graph:
        return await self.cast.graph(version)

    async def tool(self, name: str) -> ToolSpec:
        return await (await self.connect()).tool(name)

    async def perform(self, call: Call, *, node_id: str, key: str, on_text: OnText | None = None) -> object:
        return await (await self.connect()).perform(call, node_id=node_id, key=key, on_text=on_text)


def _migrate() -> None:
    with migrated_database():
        pass
