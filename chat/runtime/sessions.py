"""Sessions in memory. A stale copy is harmless: its commit fails, and the turn begins again."""

import base64
import secrets
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field

from django.db import connection
from msgspec import Struct, json

from chat.models import read_state
from flows.engine.bot import BotSettings
from flows.engine.record import Message
from flows.engine.state import FORMAT, State, Status
from flows.engine.values import JsonObject
from flows.engine.variables import Variables

MOST_CACHED = 5000
MOST_CACHED_BYTES = 16 * 2**20

# The version of a frame that runs a preview's own, unsaved graph.
PREVIEW_VERSION = -1


class Preview(Struct):
    bot: BotSettings
    flow: JsonObject | None
    # Added to the real time to give the session's.
    clock_offset: float = 0

    def now(self) -> float:
        return time.time() + self.clock_offset


@dataclass(slots=True)
class LiveSession:
    id: str
    first_bot: int | None
    bot: int | None
    private: bool
    preview: Preview | None
    state: State
    variables: Variables = field(default_factory=Variables)
    # None until it has been stored.
    revision: int | None = None
    wake_at: float | None = None
    # The end of the transcript, once a model has needed it.
    history: list[Message] | None = None
    # Roughly the bytes that it takes.
    weight: int = 0

    @property
    def clock(self) -> Callable[[], float]:
        """A preview's may be set to another time."""
        return self.preview.now if self.preview else time.time


def new_id() -> str:
    """The time, so that new rows land together in each index, and 144 random bits."""
    return f"{time.time_ns() // 10**6:011x}{base64.urlsafe_b64encode(secrets.token_bytes(18)).decode()}"


def create(session_id: str, bot: BotSettings, private: bool, preview: Preview | None = None) -> LiveSession:
    return LiveSession(
        session_id, bot.pk, bot.pk, private, preview, State(FORMAT, [bot.id], secrets.randbits(48))
    )


def load(session_id: str) -> LiveSession | None:
    """By hand, since 10,000 timers may fall due at once and the ORM would take ten times as long."""
    with connection.cursor() as cursor:
        columns = "first_bot_id, bot_id, private, preview, state, revision, wake_at"
        cursor.execute(f"SELECT {columns} FROM chat_session WHERE id = %s", [session_id])
        if (row := cursor.fetchone()) is None:
            return None
        cursor.execute("SELECT name, value FROM chat_variable WHERE session_id = %s", [session_id])
        variables = Variables((name, value.encode()) for name, value in cursor.fetchall())
    first_bot, bot, private, preview, state, revision, wake_at = row
    preview = preview and json.decode(preview, type=Preview)
    return LiveSession(
        session_id, first_bot, bot, bool(private), preview, read_state(state), variables, revision, wake_at
    )


class _Cache:
    """A turn takes its session out, and puts it back only if all went well."""

    def __init__(self) -> None:
        self._sessions: OrderedDict[str, LiveSession] = OrderedDict()
        self._weight = 0

    def take(self, session_id: str) -> LiveSession | None:
        session = self._sessions.pop(session_id, None)
        self._weight -= session.weight if session else 0
        return session

    def put(self, session: LiveSession) -> None:
        if session.state.status is Status.ENDED:
            return
        self._sessions[session.id] = session
        self._weight += session.weight
        while len(self._sessions) > MOST_CACHED or self._weight > MOST_CACHED_BYTES:
            self._weight -= self._sessions.popitem(last=False)[1].weight


cache = _Cache()
