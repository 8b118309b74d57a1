"""A bot as a run sees it."""

from msgspec import Struct


class BotSettings(Struct, kw_only=True, frozen=True):
    id: str
    name: str
    # The row of a stored bot. It tells an archived bot from a new one that took its id.
    pk: int | None = None
    description: str = ""
    provider: str = ""
    model: str = ""
    system_prompt: str = ""
    tools: tuple[str, ...] = ()
    knowledge_bases: tuple[str, ...] = ()
    mcp_servers: tuple[str, ...] = ()
    public: bool = False
    allowed_origins: tuple[str, ...] = ()
    time_zone: str = "UTC"
    locale: str = "en-US"
    keywords: tuple[str, ...] = ()
    routing_group: str = ""
    # The bot's own built-in sentences and repair phrases, by the keys of `flows.engine.wording`.
    wording: dict[str, str] = {}
    # Whether the model helps with answers that the plain reading does not settle.
    assist: bool = False
    voice_runs_flow: bool = False
    is_flow: bool = False
    # The row of the live version. None on a prompt bot, and on a flow bot with only drafts.
    version: int | None = None
