"""The admin's home page."""

from collections.abc import Callable, Iterable
from typing import Any

from django.conf import settings
from django.db.models import F
from django.http import HttpRequest
from django.urls import reverse

from bots.access import can_edit
from bots.models import Bot
from flows import templates

SHOWN_BOTS = 10

Row = tuple[str, int, str]


def _drafts() -> Iterable[Row]:
    url = reverse("admin:bots_bot_changelist")
    yield "Bots with an unpublished version", with_drafts(Bot.objects.active()).count(), f"{url}?drafts=yes"


# Each gives rows of (label, count, url). Rows that count nothing are not shown.
attention: list[Callable[[], Iterable[Row]]] = [_drafts]


def with_drafts(bots: Any) -> Any:
    return bots.filter(flow__latest__isnull=False).exclude(flow__live=F("flow__latest"))


def base_url(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def ways_to_start(request: HttpRequest) -> dict[str, Any]:
    return {
        "can_edit": can_edit(request),
        "has_builder": settings.VISUAL_EDITOR,
        "templates": templates.all() if settings.VISUAL_EDITOR else [],
    }


def dashboard(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    active = Bot.objects.active()
    bots = list(active.order_by("-updated_at")[:SHOWN_BOTS])
    chosen = next((bot for bot in bots if bot.slug == request.GET.get("bot")), bots[0] if bots else None)
    return {
        **context,
        **ways_to_start(request),
        "title": "Home",
        "bots": bots,
        "bot_count": active.count(),
        "chosen": chosen,
        "base_url": base_url(request),
        "attention": [row for rows in attention for row in rows() if row[1]],
    }
