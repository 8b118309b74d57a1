"""Everything that a turn needs from outside the engine."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Protocol, TypeAlias

from flows.engine.bot import BotSettings
from flows.engine.calls import Call, ToolSpec
from flows.engine.limits import Limits
from flows.engine.record import Message, Undo
from flows.engine.scripts import Scripts

if TYPE_CHECKING:
    from flows.engine.graph import Graph

OnText: TypeAlias = Callable[[str], None]

# The version of a bot that is only a prompt. Its graph is `flows.steps.PROMPT_GRAPH`.
PROMPT_VERSION = 0


class Interrupted(Exception):
    """Raised by a port when the turn cannot go on at all. No error route catches it."""


class Ports(Protocol):
    limits: Limits
    scripts: Scripts
    # Takes provisional model text; None when nobody is listening.
    on_text: OnText | None

    def now(self) -> float: ...

    def new_key(self) -> str:
        """An idempotency key."""
        ...

    async def sleep(self, seconds: float) -> None: ...

    async def bot(self, bot_id: str) -> BotSettings | None: ...

    async def graph(self, version: int) -> "Graph": ...

    async def tool(self, name: str) -> ToolSpec:
        """Raises `unknown_tool`."""
        ...

    async def perform(self, call: Call, *, node_id: str, key: str, on_text: OnText | None) -> object:
        """Makes one attempt at a call. The result is of the type that the call names, or that as JSON."""
        ...

    async def history(self) -> list[Message]:
        """The messages of earlier turns, oldest first; at least `limits.history_characters` of them."""
        ...

    async def undo_log(self, since: int) -> list[Undo]:
        """The undo entries of the earlier turns from `since` on, oldest first."""
        ...

    def checkpoint(self) -> Awaitable[None]:
        """Stores the turn so far, and sends what it has said. The engine asks only while it is running."""
        ...
