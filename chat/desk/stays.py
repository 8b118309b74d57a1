"""Finding a bot's sessions after they were transferred or switched to another.

A session's row names only its current bot in an indexed column, and its state names them all. So the states
of the sessions that have been active since the last look are read, and those with several bots are noted.
"""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice

from django.db import IntegrityError
from django.db.models import Value
from django.db.models.functions import Left, StrIndex
from django.utils import timezone

from bots.database import in_database
from bots.models import Bot
from chat.desk.models import Bookmark, Stay
from chat.models import Session, read_state

# A commit is stamped before it can be seen, and by its own server's clock.
OVERLAP = timedelta(seconds=30)
LOOK_SECONDS = 60
BATCH = 500


def catch_up() -> None:
    """Call it before reading the stays."""
    now, bookmark = timezone.now(), Bookmark.objects.filter(job="stays").first()
    since = datetime.fromisoformat(bookmark.place) if bookmark else None
    active = (
        Session.objects.real().filter(updated_at__gte=since - OVERLAP) if since else Session.objects.real()
    )
    # `bots` is the first list in a state.
    moved = active.alias(head=Left("state", StrIndex("state", Value("]")))).filter(head__contains='","')
    ids = iter(list(moved.values_list("pk", flat=True)))
    # A session that is erased meanwhile spoils its batch, which the next look reads again.
    with suppress(IntegrityError):
        while batch := list(islice(ids, BATCH)):
            _note(batch)
        if since is None or now - since > OVERLAP:
            Bookmark.objects.update_or_create(job="stays", defaults={"place": now.isoformat()})


def _note(session_ids: list[str]) -> None:
    newest_named = dict(Bot.objects.order_by("pk").values_list("slug", "pk"))
    noted = set(Stay.objects.filter(session__in=session_ids).values_list("session_id", "bot_id"))
    columns = ("pk", "created_at", "state", "first_bot", "first_bot__slug")
    stays = []
    for pk, created_at, state, first, slug in Session.objects.filter(pk__in=session_ids).values_list(
        *columns
    ):
        bots = [first if name == slug else newest_named.get(name) for name in read_state(state).bots]
        stays += [
            Stay(session_id=pk, bot_id=bot, created_at=created_at)
            for bot in bots
            if bot and (pk, bot) not in noted
        ]
    Stay.objects.bulk_create(stays, ignore_conflicts=True)


async def keep_up() -> None:
    """So that a page has little to catch up with."""
    while True:
        await in_database(catch_up)
        await asyncio.sleep(LOOK_SECONDS)
