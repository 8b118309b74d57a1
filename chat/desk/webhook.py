"""Announces each new inbox entry to LITEBOT_WEBHOOK_URL, at least once, signed as Standard Webhooks are."""

import asyncio
import base64
import hmac
import logging
import time
from contextlib import suppress
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from msgspec import json

from bots.database import in_database
from chat.desk.api.serializers import EntrySerializer
from chat.desk.models import Bookmark
from chat.models import InboxEntry

if TYPE_CHECKING:
    import httpx2

logger = logging.getLogger(__name__)

POLL_SECONDS = 1
TIMEOUT_SECONDS = 10
# A claimed entry is left alone for this long. If its process dies, another then sends it.
LEASE = timedelta(seconds=40)
PAUSES = [timedelta(seconds=s) for s in (2, 10, 60, 300, 1800, 2 * 3600, 6 * 3600, 16 * 3600)]
AT_ONCE = 4
SHORTEST_KEY = 24

_started = timezone.now()


def signing_key() -> bytes:
    return base64.b64decode(settings.WEBHOOK_SECRET.removeprefix("whsec_"), validate=True)


def check_settings(**_: Any) -> list[checks.Error]:
    if not settings.WEBHOOK_URL:
        return []
    is_url = is_key = False
    with suppress(ValueError):
        url = urlsplit(settings.WEBHOOK_URL)
        is_url = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    with suppress(ValueError):
        is_key = len(signing_key()) >= SHORTEST_KEY
    bad_url = checks.Error("LITEBOT_WEBHOOK_URL must be an http or https address.", id="desk.E001")
    bad_key = checks.Error(
        f"LITEBOT_WEBHOOK_SECRET must be whsec_ and at least {SHORTEST_KEY} random bytes in base64.",
        hint="Make one with: echo whsec_$(openssl rand -base64 32)",
        id="desk.E002",
    )
    return [error for error, is_fine in ((bad_url, is_url), (bad_key, is_key)) if not is_fine]


async def keep_announcing() -> None:
    await in_database(_note_setting)
    while settings.WEBHOOK_URL:
        entries = await in_database(_claim)
        await asyncio.gather(*map(_announce, entries))
        if not entries:
            await asyncio.sleep(POLL_SECONDS)


@transaction.atomic
def _note_setting() -> None:
    """The first start with a webhook passes over the entries from before it."""
    if not settings.WEBHOOK_URL:
        Bookmark.objects.filter(job="webhook").delete()
    elif Bookmark.objects.get_or_create(job="webhook", defaults={"place": _started.isoformat()})[1]:
        InboxEntry.objects.filter(announce_at__isnull=False, created_at__lt=_started).update(announce_at=None)


def _claim() -> list[tuple[InboxEntry, bytes]]:
    now = timezone.now()
    due = InboxEntry.objects.filter(announce_at__lte=now)
    return [
        (entry, _body(entry))
        for entry in due.select_related("bot").order_by("announce_at")[:AT_ONCE]
        if due.filter(pk=entry.pk).update(announce_at=now + LEASE)
    ]


def _body(entry: InboxEntry) -> bytes:
    page = reverse("admin:desk_inboxitem_change", args=[entry.pk])
    data = {**EntrySerializer(entry).data, "url": settings.PUBLIC_URL + page}
    return json.encode({"type": f"inbox.{entry.kind}", "timestamp": entry.created_at, "data": data})


async def _announce(claimed: tuple[InboxEntry, bytes]) -> None:
    entry, body = claimed
    # With the time, the id stays unique when a restored database gives out the same numbers again.
    problem = await asyncio.to_thread(_send, f"msg_{entry.pk}_{entry.created_at:%Y%m%d%H%M%S%f}", body)
    tried, again = entry.announce_attempts, None
    if problem and tried < len(PAUSES):
        again = timezone.now() + PAUSES[tried]
    if problem:
        outlook = "It will be tried again" if again else "That was the last attempt"
        logger.warning("The webhook for inbox entry %d failed: %s. %s.", entry.pk, problem, outlook)
    row = InboxEntry.objects.filter(pk=entry.pk)
    await in_database(row.update, announce_at=again, announce_attempts=tried + 1)


@cache
def _client() -> "httpx2.Client":
    import httpx2

    return httpx2.Client(timeout=TIMEOUT_SECONDS)


def _send(message_id: str, body: bytes) -> str | None:
    """Returns what went wrong, if anything. That never holds the URL, which is often a secret itself."""
    import httpx2

    now = str(int(time.time()))
    signature = hmac.digest(signing_key(), f"{message_id}.{now}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        with _client().stream("POST", settings.WEBHOOK_URL, content=body, headers=headers) as response:
            return None if response.is_success else f"status {response.status_code}"
    except httpx2.HTTPError as error:
        return type(error).__name__
