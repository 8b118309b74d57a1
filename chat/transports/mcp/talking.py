"""Bots as tools."""

import asyncio
import secrets
from functools import partial
from typing import Annotated

from django.db import connection
from msgspec import json, to_builtins

from bots.database import in_database
from chat.models import read_messages
from chat.runtime import tasks, turns
from chat.runtime.requests import ChatRequest, parse
from chat.transports import plain
from chat.transports.mcp.tools import Arguments, Client, Result, Tool, about
from flows.engine.bot import BotSettings
from flows.engine.state import Status
from flows.engine.values import JsonObject

PREFIX = "chat_"
HOW_TO_TALK = (
    "Sends one message to this bot and returns its answer. To go on with the conversation, "
    "pass the `sessionId` of the result; the status `waiting` means that the bot has asked a question."
)
# By hand, since building it with the ORM costs as much as the turn.
_PREVIOUS_TURN = """
    SELECT seq, messages FROM chat_turn
    WHERE session_id = %s AND COALESCE(message_id, '') <> %s AND event LIKE '{"kind":"message"%%'
    ORDER BY seq DESC LIMIT 1"""


class Say(Arguments):
    message: Annotated[
        str | None, about("Leave it out to let the bot speak first, or to fetch what it has said since.")
    ] = None
    session_id: Annotated[str | None, about("From the last result. Leave it out to begin afresh.")] = None
    message_id: Annotated[str | None, about("Repeated in a session, it runs nothing again.")] = None
    restart: Annotated[bool, about("Abandon the session's unfinished run and start over.")] = False
    variables: Annotated[JsonObject | None, about("Values to put in the session's variables.")] = None


def tool_for(bot: BotSettings) -> Tool:
    description = f"{bot.description or bot.name}\n\n{HOW_TO_TALK}"
    return Tool(PREFIX + bot.id, bot.name, description, Say, partial(_talk, bot))


async def _talk(bot: BotSettings, arguments: Say, client: Client) -> Result:
    request = parse(to_builtins(arguments) | {"botId": bot.id}, ChatRequest)
    request.message_id = message_id = request.message_id or secrets.token_hex(16)
    if request.session_id:
        request.after = await in_database(_last_seen, request.session_id, message_id)
    last_seqs: list[int] = []
    turn = turns.converse(request, client.visitor, on_admitted=lambda _, seq, __: last_seqs.append(seq))
    reply = await asyncio.shield(tasks.spawn(turn))
    if request.after is not None and request.after < last_seqs[-1]:
        following = reply["messages"][0]["text"] if reply["messages"] else None
        missed = await in_database(plain.missed, reply["sessionId"], request.after, message_id, following)
        reply["messages"] = missed + reply["messages"]
    reply["response"] = "\n\n".join(map(plain.shown, reply["messages"]))

    # Many clients show a model only the text, so that must hold the session's id too.
    state = {key: reply[key] for key in ("sessionId", "status", "output", "error") if key in reply}
    texts = tuple(filter(None, [reply["response"], json.encode(state).decode()]))
    return Result(reply, texts, failed=reply["status"] == Status.FAILED)


def _last_seen(session_id: str, message_id: str) -> int:
    """The end of the caller's previous turn. Nothing has told them of timers' and operators' turns since."""
    with connection.cursor() as cursor:
        cursor.execute(_PREVIOUS_TURN, [session_id, message_id])
        seq, messages = cursor.fetchone() or (0, "[]")
    return max((message.seq for message in read_messages(messages)), default=seq)
