"""Stored turns as the API and the transcript page show them."""

from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import UNSET, to_builtins

from chat.models import Turn
from chat.runtime import frames
from flows.engine.record import TurnRecord, Visit
from flows.engine.values import JsonObject
from flows.models import FlowVersion

# For each version's row: the id of its bot, and its number.
Versions = dict[int, tuple[str, int]]


def describe(turns: Sequence[Turn]) -> list[JsonObject]:
    records = [turn.record() for turn in turns]
    used = {record.version for record in records}
    used |= {visit.version for record in records for visit in record.visits}
    rows = FlowVersion.objects.filter(pk__in=used).values_list("pk", "flow__bot__slug", "number")
    versions = {pk: (slug, number) for pk, slug, number in rows}
    return [_turn(record, versions) for record in records]


def _turn(record: TurnRecord, versions: Versions) -> JsonObject:
    summary = record.summary
    bot, number = versions.get(record.version or 0, (summary.bot, None))
    shown = {
        "seq": record.seq,
        "at": datetime.fromtimestamp(record.at, UTC),
        "event": to_builtins(record.event),
        "status": summary.status,
        "botId": bot,
        "version": number,
        "error": summary.error and summary.error.as_json(),
        "messages": [frames.message(message) for message in record.messages],
        "visits": [_visit(visit, bot, number, versions) for visit in record.visits],
    }
    return shown if summary.output is UNSET else shown | {"output": summary.output}


def _visit(visit: Visit, bot: str, number: int | None, versions: Versions) -> JsonObject:
    if visit.version is not None:
        bot, number = versions.get(visit.version, (visit.bot or bot, None))
    return {
        "nodeId": visit.node,
        "botId": bot,
        "version": number,
        "from": visit.previous,
        "exit": visit.exit,
        "waiting": visit.waiting,
        "resumed": visit.resumed,
        "error": visit.error and visit.error.as_json(),
        "input": visit.input,
        "wrote": visit.wrote or {},
        "removed": visit.removed or [],
        "calls": [frames.call(recording) for recording in visit.calls or ()],
        "logs": visit.logs or [],
        "ms": visit.ms,
    }
