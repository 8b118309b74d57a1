"""Turns for callers that take only text, and hear nothing between their own requests."""

from bots import directory
from chat.models import Turn, read_messages
from chat.runtime import frames
from chat.runtime.access import sign_in_needed
from chat.runtime.requests import Visitor
from chat.transports.gate import Gate
from flows.engine.bot import BotSettings
from flows.engine.values import JsonObject


async def token_holder(gate: Gate) -> Visitor:
    """These protocols have no anonymous callers, and no cookies."""
    visitor = await gate.visitor()
    if not gate.token:
        raise sign_in_needed("This route")
    return visitor


async def reachable_bots() -> list[BotSettings]:
    """All but those that have only drafts."""
    return [bot for bot in await directory.everyone() if bot.version or not bot.is_flow]


def shown(message: JsonObject) -> str:
    """A message's text, with a list where its buttons would be."""
    options = "\n".join(f"- {option['label']}" for option in message.get("options", ()))
    return f"{message['text']}\n\n{options}" if options else message["text"]


def missed(session_id: str, seen: int, message_id: str, following: str | None) -> list[JsonObject]:
    """What was said after the number `seen` and before the turn of `message_id`, as by a timer.

    That turn begins with the text `following`, which may be the last question or farewell over again.
    """
    turns = Turn.objects.filter(session_id=session_id)
    own = turns.filter(message_id=message_id).values("seq")
    texts = turns.filter(seq__gt=seen, seq__lt=own).order_by("seq").values_list("messages", flat=True)
    said = [message for text in texts for message in read_messages(text) if message.role != "user"]
    if said and said[-1].text == following:
        said.pop()
    return [frames.message(message) for message in said]
