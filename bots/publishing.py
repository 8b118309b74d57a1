"""Saving, publishing and archiving: the only writers of bots and versions."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.text import slugify

from bots import graphs
from bots.models import Bot
from bots.refusals import Refusal
from flows import steps
from flows.engine.values import JsonObject
from flows.models import Flow, FlowVersion

logger = logging.getLogger(__name__)

# Each may raise a Refusal to keep a valid graph from going live. The bot has its new settings, and may not
# be stored yet. No transaction is open, so a check may take its time.
checks: list[Callable[[Bot, JsonObject], None]] = []


@dataclass(frozen=True, kw_only=True)
class Change:
    # New values for the bot's model fields.
    settings: dict[str, Any] = field(default_factory=dict)
    graph: JsonObject | None = None
    # None publishes a graph that differs from the newest; True, the newest in any case.
    publish: bool | None = None
    # A stored version to make live.
    version: int | None = None
    base_version: int | None = None
    # What the author last saw in the fields that `settings` names.
    base_settings: dict[str, Any] = field(default_factory=dict)
    # Skips `checks`, never the validator.
    force: bool = False


class Saved(NamedTuple):
    bot: Bot
    # The validator's report on the newest graph, if saving had to make one.
    report: steps.Report | None


class _Plan(NamedTuple):
    bot: Bot
    new_graph: JsonObject | None = None
    # What will be live: a stored version, or with `publishes_new` the one made of `new_graph`.
    live: FlowVersion | None = None
    publishes_new: bool = False
    # The graph that runs would begin to use, which must be vetted first.
    starts_running: JsonObject | None = None


def save(stored: Bot | None, change: Change, author: str) -> Saved:
    """Applies `change` to a bot, or with None makes one. Raises Refusal, having changed nothing."""
    vetted, report = None, None
    # Vetting is slow, so it happens between transactions, and the plan is made again on what is stored then.
    while True:
        with transaction.atomic():
            plan = _plan(_locked(stored) if stored else Bot(flow=Flow()), change)
            if plan.starts_running is None or _same(plan.starts_running, vetted):
                _write(plan, author)
                break
        vetted, report = plan.starts_running, graphs.require_valid(plan.starts_running)
        for check in () if change.force else checks:
            check(plan.bot, vetted)
    latest = plan.bot.flow.latest
    return Saved(plan.bot, report if latest and _same(latest.graph, vetted) else None)


def publish(bot: Bot, version: int, author: str, *, force: bool = False) -> Saved:
    return save(bot, Change(version=version, force=force), author)


def archive(bot: Bot, author: str) -> None:
    """The row stays, for the transcripts that point at it; the bot's id is free again."""
    with transaction.atomic():
        bot = _locked(bot)
        bot.archived_at = timezone.now()
        bot.save()
    logger.info("%s archived bot %s", author, bot.slug)


def find_version(bot: Bot, number: int) -> FlowVersion:
    version = bot.flow.versions.filter(number=number).first()
    if version is None:
        raise Refusal(404, "not_found", f'The bot "{bot.slug}" has no version {number}.')
    return version


def slug_for(name: str) -> str:
    return slugify(name)[:90].strip("-_") or "bot"


def _locked(bot: Bot) -> Bot:
    # No join here: after waiting for the lock, PostgreSQL would not read joined rows afresh.
    current = Bot.objects.select_for_update().filter(pk=bot.pk, archived_at=None).first()
    if current is None:
        raise Refusal(404, "not_found", f'The bot "{bot.slug}" has been archived.')
    return current


def _same(graph: JsonObject, other: JsonObject | None) -> bool:
    """Compared as text, since `==` overlooks the order of keys and takes true for 1."""
    first = dict.fromkeys(("nodes", "edges"))
    return other is not None and json.dumps(first | graph) == json.dumps(first | other)


def _plan(bot: Bot, change: Change) -> _Plan:
    latest, running, was_visual = bot.flow.latest, bot.running_version, bot.is_visual
    newest = latest.number if latest else 0
    if bot.pk and change.base_version not in (None, newest):
        by = f", saved by {latest.author}" if latest and latest.author else ""
        message = f"You edited version {change.base_version}, but the newest is {newest}{by}."
        raise Refusal(409, "stale_version", message, version=newest)
    for name, value in change.settings.items():
        current = getattr(bot, name)
        if bot.pk and current not in (value, change.base_settings.get(name, current)):
            message = f"Someone else has changed the bot's {name.replace('_', ' ')} since you read it."
            raise Refusal(409, "stale_settings", message)
        setattr(bot, name, value)

    is_new = change.graph is not None and not _same(change.graph, latest.graph if latest else None)
    new_graph = change.graph if is_new else None
    if new_graph is not None and change.publish is not False:
        runs = bot.is_visual and new_graph["nodes"]
        return _Plan(bot, new_graph, publishes_new=True, starts_running=new_graph if runs else None)

    live = bot.flow.live
    if change.version is not None:
        live = find_version(bot, change.version)
    elif change.publish:
        live = latest
    elif change.publish is False and bot.is_visual and not was_visual:
        # A prompt bot's graph was never vetted, and a draft must not set it running.
        live = None
    starts = live if bot.is_visual and live and live.node_count and live != running else None
    return _Plan(bot, new_graph, live, starts_running=starts.graph if starts else None)


def _write(plan: _Plan, author: str) -> None:
    bot, flow, live = plan.bot, plan.bot.flow, plan.live
    if bot.pk:
        bot.save()
    else:
        flow.save()
        _insert(bot)
    if plan.new_graph is not None:
        added = flow.add_version(plan.new_graph, author)
        live = added if plan.publishes_new else live
    if live != flow.live:
        flow.live, flow.published_by, flow.published_at = live, author, timezone.now()
        flow.save()
        logger.info("%s made %s of bot %s live", author, str(live or "no version").lower(), bot.slug)


def _insert(bot: Bot) -> None:
    """A chosen id must be free. One made from the name takes the first free number."""
    chosen, stem = bot.slug, slug_for(bot.name)
    for attempt in count(1):
        bot.slug = chosen or (stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            with transaction.atomic():
                bot.save()
            return
        except IntegrityError:
            if not Bot.objects.filter(slug=bot.slug, archived_at=None).exists():
                raise
            if chosen:
                raise Refusal(
                    409, "already_exists", f'A bot with the id "{chosen}" already exists.'
                ) from None
