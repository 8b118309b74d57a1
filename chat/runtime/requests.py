"""What a caller may send to begin a turn."""

import re
from datetime import datetime
from typing import Annotated, TypeVar

import msgspec
from django.conf import settings
from msgspec import Meta, Struct

from bots.access import Caller
from bots.refusals import Refusal
from flows.engine.events import Settle
from flows.engine.values import Json, JsonObject

T = TypeVar("T")

LONGEST_MESSAGE = settings.LIMITS.message_characters

SessionId = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_+-][A-Za-z0-9_.:@+=-]{0,127}\Z")]
MessageId = Annotated[str, Meta(pattern=r"^[^\x00-\x1f]{1,128}\Z")]
Seq = Annotated[int, Meta(ge=0, le=2**53)]


class Visitor(Struct, frozen=True):
    """Whoever is at the other end."""

    caller: Caller | None
    # The site that their page is on, if that is not this server.
    foreign_origin: str | None = None


class ChatRequest(Struct, rename="camel", kw_only=True):
    bot_id: str | None = None
    session_id: SessionId | None = None
    session_token: str | None = None
    message: str | None = None
    message_id: MessageId | None = None
    after: Seq | None = None
    restart: bool = False
    stream: bool = False
    input: JsonObject | None = None
    variables: JsonObject | None = None
    trace: bool = False


class PreviewRequest(ChatRequest, rename="camel", kw_only=True):
    bot: JsonObject | None = None
    now: datetime | None = None
    # Stop before each call that has an effect, until `settle` lets it go or supplies its result.
    confirm_effects: bool = False
    settle: Settle | None = None


class SessionRequest(Struct, rename="camel", kw_only=True):
    """A socket's `resume` or `cancel`."""

    session_id: SessionId
    session_token: str | None = None
    after: Seq = 0


def parse(body: Json, shape: type[T]) -> T:
    try:
        return msgspec.convert(body, shape)
    except msgspec.ValidationError as error:
        reason = str(error).replace("`$.", "`")
        if found := re.search(r"matching regex .* at `(\w+)`", reason):
            allowed = "letters, digits and _.:@+=-" if found[1] == "sessionId" else "printable characters"
            reason = f"`{found[1]}` must be 1 to 128 {allowed}"
        raise Refusal(400, "invalid_request", f"{reason}.") from None


def check_length(text: str) -> None:
    if len(text) > LONGEST_MESSAGE:
        limit = settings.LIMITS.describe("message_characters")
        raise Refusal(413, "too_large", f"The message has {len(text):,} characters: {limit}.")
