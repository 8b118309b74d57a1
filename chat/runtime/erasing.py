"""Erasing sessions: on request, after the retention period, and previews after a day."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from bots import background
from bots.database import in_database
from chat.models import InboxEntry, Session, SessionQuerySet
from chat.runtime import sessions
from chat.runtime.running import under_way
from flows.engine.state import Status

PREVIEW_LIFE = timedelta(days=1)
SWEEP_SECONDS = 600
BATCH = 200


async def erase(session_ids: Sequence[str]) -> int:
    """Removes the sessions with their transcripts, variables, traces and inbox entries."""
    return await _erase(Session.objects.filter(pk__in=session_ids))


async def _erase(chosen: SessionQuerySet) -> int:
    def delete() -> list[str]:
        # The lock makes a turn that is being committed finish first, or find its session gone.
        with transaction.atomic():
            ids = list(chosen.select_for_update().values_list("pk", flat=True))
            Session.objects.filter(pk__in=ids).only("pk").delete()
        return ids

    erased = await in_database(delete)
    for session_id in erased:
        sessions.cache.take(session_id)
        if turn := under_way.get(session_id):
            turn.cancel()
    return len(erased)


def expired() -> SessionQuerySet:
    now = timezone.now()
    stale = Q(preview__isnull=False, updated_at__lt=now - PREVIEW_LIFE)
    if settings.RETENTION_DAYS:
        kinds = (InboxEntry.Kind.APPROVAL, InboxEntry.Kind.HANDOFF, InboxEntry.Kind.ESCALATION)
        awaited = InboxEntry.objects.filter(
            session=OuterRef("pk"), status=InboxEntry.Status.OPEN, kind__in=kinds
        )
        idle = Q(updated_at__lt=now - timedelta(days=settings.RETENTION_DAYS), wake_at=None)
        stale |= idle & ~Q(status=Status.HANDOFF) & ~Q(Exists(awaited))
    return Session.objects.filter(stale)


@background.job
async def erase_expired() -> None:
    while True:
        while await _erase(expired()[:BATCH]) == BATCH:
            pass
        await asyncio.sleep(min(SWEEP_SECONDS, (settings.RETENTION_DAYS or 1) * 86_400 / 2))
