"""A bot's sessions with their answers: as rows, and as files that stream."""

import csv
import io
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from functools import partial

from msgspec import json

from bots.database import in_database
from bots.models import Bot
from chat.desk import stays
from chat.desk.browsing import Position, Selection
from chat.desk.sessions import overlay
from chat.models import Session, Variable, read_state
from flows.engine.values import Json, JsonObject, as_text
from flows.steps import compile_flow

BATCH = 200
# A script can make up names without end. Those past this many share the last column.
MOST_COLUMNS = 500
FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def rows(sessions: Sequence[Session]) -> list[JsonObject]:
    stored = defaultdict(list)
    variables = Variable.objects.filter(session__in=[session.pk for session in sessions])
    for session_id, name, value in variables.values_list("session_id", "name", "value"):
        stored[session_id].append((name, value))
    return [
        {
            "sessionId": session.pk,
            "status": session.status,
            "createdAt": session.created_at,
            "updatedAt": session.updated_at,
            "variables": overlay(stored[session.pk], read_state(session.state)),
        }
        for session in sessions
    ]


def columns(bot: Bot, others: Iterable[str]) -> list[str]:
    """The variables of the live flow, in the order in which it sets them; then the others by name."""
    version = bot.running_version
    nodes = compile_flow(version.graph).listed if version else []
    return list(dict.fromkeys([*(name for node in nodes for name in node.step.writes()), *sorted(others)]))


def _all_columns(bot: Bot) -> list[str]:
    stays.catch_up()
    names = Variable.objects.values_list("name", flat=True).distinct()
    here, departed = names.filter(session__bot=bot), names.filter(session__stays__bot=bot)
    return columns(bot, {*here[:MOST_COLUMNS], *departed[:MOST_COLUMNS]})[:MOST_COLUMNS]


async def as_json_lines(selection: Selection) -> AsyncIterator[bytes]:
    async for chunk in _chunks(selection, json.Encoder().encode_lines):
        yield chunk


async def as_csv(selection: Selection, bot: Bot) -> AsyncIterator[bytes]:
    names = await in_database(_all_columns, bot)
    # Without the byte order mark, Excel takes the file for its local code page.
    yield "\ufeff".encode() + _csv(
        [["Session", "Status", "Started (UTC)", "Last active (UTC)", *names, "Other variables"]]
    )
    async for chunk in _chunks(selection, partial(_csv_rows, names)):
        yield chunk


async def _chunks(selection: Selection, encode: Callable[[list[JsonObject]], bytes]) -> AsyncIterator[bytes]:
    """Each batch is a query of its own, so a slow download holds no connection and no snapshot."""

    def batch(after: Position | None) -> tuple[bytes, Position | None]:
        found = selection.page(BATCH, after)
        return encode(rows(found.sessions)), found.next

    after = None
    while True:
        chunk, after = await in_database(batch, after)
        yield chunk
        if after is None:
            return


def _csv_rows(names: list[str], results: list[JsonObject]) -> bytes:
    def cells(row: JsonObject) -> list[Json]:
        times = [f"{row[name]:%Y-%m-%d %H:%M:%S}" for name in ("createdAt", "updatedAt")]
        answers = [row["variables"].pop(name, None) for name in names]
        return [row["sessionId"], row["status"], *times, *answers, row["variables"] or None]

    return _csv(map(cells, results))


def _csv(table: Iterable[list[Json]]) -> bytes:
    file = io.StringIO()
    csv.writer(file).writerows(map(_cell, row) for row in table)
    return file.getvalue().encode()


def _cell(value: Json) -> str:
    is_formula = isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS)
    return f"'{value}" if is_formula else as_text(value)
