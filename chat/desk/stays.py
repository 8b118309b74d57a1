"""Finding a bot's sessions after they were transferred or switched to another.

A session's row names only its current bot in an indexed column, and its state names them all. So the states
of the sessions that have been active since the last look are read, and those with several bots are noted.
"""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import chain, islice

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
    noted = set(Stay.objects.filter(session__in=session_ids).values_list("session_id", "bot_id"))
    stays = [
        Stay(session=session, bot=bot, created_at=session.created_at)
        for session, bots in bots_of(Session.objects.filter(pk__in=session_ids)).items()
        for bot in bots
        if (session.pk, bot.pk) not in noted
    ]
    Stay.objects.bulk_create(stays, ignore_conflicts=True)


def bots_of(sessions: Iterable[Session]) -> dict[Session, list[Bot]]:
    """Every bot that each has had, the current one last.

    A newer bot may have taken a deleted one's id, so the two that a session's row names go before the newest.
    """
    slugs = {session: read_state(session.state).bots for session in sessions}
    named = Bot.objects.filter(slug__in=set(chain(*slugs.values()))).only("slug", "name").order_by("pk")
    newest, by_pk = {bot.slug: bot for bot in named}, {bot.pk: bot for bot in named}
    found = {}
    for session, had in slugs.items():
        own = {by_pk[pk].slug: by_pk[pk] for pk in (session.first_bot_id, session.bot_id) if pk in by_pk}
        found[session] = [own.get(slug, newest[slug]) for slug in had if slug in newest]
    return found


async def keep_up() -> None:
    """So that a page has little to catch up with."""
    while True:
        await in_database(catch_up)
        await asyncio.sleep(LOOK_SECONDS)
