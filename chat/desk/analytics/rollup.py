"""Counting stored turns, each exactly once, in short slices that leave the CPU to live turns.

A slice is read and counted with no lock held, and stored only if the bookmark is still where it found it.
So any number of processes may try, and a crash loses nothing.
"""

import asyncio
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from django.db import IntegrityError, connection, transaction
from django.db.models import F, Max, Q
from msgspec import Struct, json

from bots.database import in_database
from bots.models import Bot
from chat.desk.analytics.tally import FinishedTurn, Progress, Tally, Traffic
from chat.desk.models import Bookmark, DayCounts, SessionProgress, VersionCounts
from chat.models import Turn, read_summary, read_visits
from flows.engine.state import Status

SLICE_TURNS = 400
SLICE_CHARACTERS = 2_000_000
IDLE_SECONDS = 5
# Above this rate the job stands back. In a rush that does not end, it takes a slice at each look.
RUSH_TURNS_PER_SECOND = 10
LONG_RUSH_SECONDS = 120
# How long a page or a request may count before it answers.
ON_DEMAND_SECONDS = 0.25

_WRITERS = """
    SELECT virtualtransaction FROM pg_locks
    WHERE relation = 'chat_turn'::regclass AND mode = 'RowExclusiveLock'
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""

_counting = threading.Lock()


class Place(Struct):
    """Every turn up to `last` is counted, but for those that were still running."""

    last: int = 0
    running: list[int] = []


class StoredTraffic(dict[int, Traffic]):
    def __missing__(self, version: int) -> Traffic:
        stored = VersionCounts.objects.filter(pk=version).values_list("traffic", flat=True).first()
        return self.setdefault(version, json.decode(stored or "{}", type=Traffic))


async def keep_counting() -> None:
    pause, seen, quiet_at = float(IDLE_SECONDS), 0, time.monotonic()
    while True:
        await asyncio.sleep(pause)
        before, seen = seen, await in_database(_newest)
        began = time.monotonic()
        is_rush, pause = seen - before > 1 + RUSH_TURNS_PER_SECOND * pause, IDLE_SECONDS
        if not is_rush:
            quiet_at = began
        elif began - quiet_at < LONG_RUSH_SECONDS:
            continue
        if await in_database(count_slice) and not is_rush:
            pause = 2 * (time.monotonic() - began)


def catch_up() -> int:
    """Counts for a moment, for someone who is looking. Returns roughly how many turns are still to count."""
    deadline = time.monotonic() + ON_DEMAND_SECONDS
    while behind := count_slice():
        if time.monotonic() > deadline:
            break
    return behind


def count_slice() -> int:
    """Returns roughly how many turns are left."""
    with _counting:
        stored = Bookmark.objects.get_or_create(job="analytics", defaults={"place": "{}"})[0].place
        place, newest = json.decode(stored, type=Place), _newest()
        if (newest > place.last or place.running) and _has_settled():
            rows = _read(place, newest)
            after = Place(max([place.last, *(row.id for row in rows)]))
            after.running = [row.id for row in rows if row.status == Status.RUNNING]
            # A session that is erased meanwhile spoils the slice, which is then read again without it.
            with suppress(IntegrityError):
                if after != place:
                    _count([row for row in rows if row.status != Status.RUNNING], stored, after)
                place = after
        return max(newest - place.last, 0)


def _newest() -> int:
    return Turn.objects.aggregate(newest=Max("pk"))["newest"] or 0


def _has_settled() -> bool:
    """Waits for the transactions that are writing turns now, since on PostgreSQL they may hold lower ids."""
    if connection.vendor != "postgresql":
        return True
    writers = None
    with connection.cursor() as cursor:
        for _ in range(20):
            cursor.execute(_WRITERS)
            now = set(cursor.fetchall())
            if not (writers := now & (writers or now)):
                return True
            time.sleep(0.01)
    return False


def _read(place: Place, newest: int) -> list[Any]:
    """In one query, so that a turn which was running is seen to have finished before its successor is."""
    ids = Turn.objects.filter(pk__gt=place.last, pk__lte=newest).order_by("pk").values_list("pk", flat=True)
    last = ids[SLICE_TURNS - 1 :].first() or newest
    turns = Turn.objects.filter(Q(pk__in=place.running) | Q(pk__gt=place.last, pk__lte=last))
    columns = ("id", "session_id", "first_bot", "status", "at", "version", "summary", "visits")
    query = turns.annotate(first_bot=F("session__first_bot")).order_by("pk").values_list(*columns, named=True)
    rows, size = [], 0
    for row in query.iterator(chunk_size=50):
        rows.append(row)
        size += len(row.visits)
        if size > SLICE_CHARACTERS and row.id > place.last:
            break
    return rows


def _count(rows: Sequence[Any], expected: str, place: Place) -> None:
    rows = [row for row in rows if row.first_bot is not None]  # A preview has no bot.
    summaries = [read_summary(row.summary) for row in rows]
    bots = Bot.objects.filter(slug__in={summary.bot for summary in summaries}).order_by("pk")
    slugs = dict(bots.values_list("pk", "slug"))
    newest_named = {slug: pk for pk, slug in slugs.items()}
    earlier = SessionProgress.objects.filter(pk__in={row.session_id for row in rows})
    sessions = {pk: json.decode(text, type=Progress) for pk, text in earlier.values_list("pk", "progress")}

    tally = Tally(StoredTraffic())
    for row, summary in zip(rows, summaries, strict=True):
        # A turn names its bot by an id that an archived bot may share.
        is_first = slugs.get(row.first_bot) == summary.bot
        bot = row.first_bot if is_first else newest_named.get(summary.bot, row.first_bot)
        turn = FinishedTurn(row.first_bot, bot, row.at, row.version, summary, read_visits(row.visits))
        tally.add(sessions.setdefault(row.session_id, Progress()), turn)

    progress = [SessionProgress(session_id=pk, progress=_text(value)) for pk, value in sessions.items()]
    traffic = [VersionCounts(version_id=pk, traffic=_text(value)) for pk, value in tally.traffic.items()]
    with transaction.atomic():
        if Bookmark.objects.filter(job="analytics", place=expected).update(place=_text(place)):
            SessionProgress.objects.bulk_create(progress, **_upsert(["session"], ["progress"]))
            VersionCounts.objects.bulk_create(traffic, **_upsert(["version"], ["traffic"]))
            _add_days(tally.days)


def _add_days(days: dict[tuple[int, date], Counter[str]]) -> None:
    stored = DayCounts.objects.filter(bot__in={bot for bot, _ in days}, day__in={day for _, day in days})
    for row in stored:
        if (added := days.get((row.bot_id, row.day))) is not None:
            added.update({measure: getattr(row, measure) for measure in DayCounts.MEASURES})
    rows = [DayCounts(bot_id=bot, day=day, **counts) for (bot, day), counts in days.items()]
    DayCounts.objects.bulk_create(rows, **_upsert(["bot", "day"], DayCounts.MEASURES))


def _upsert(key: Sequence[str], values: Sequence[str]) -> dict[str, Any]:
    return {"update_conflicts": True, "unique_fields": key, "update_fields": values}


def _text(value: Struct) -> str:
    return json.encode(value).decode()
