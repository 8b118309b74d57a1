"""The daily budget of model calls for a bot's anonymous callers, shared by all servers."""

from collections import Counter
from datetime import date

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from bots.database import in_database
from chat.models import ModelAllowance
from flows.engine.errors import StepError

# A server draws this fraction of the budget at a time, so that few calls wait for a write.
SHARES = 500

_in_hand: Counter[tuple[int, date]] = Counter()


async def spend(bot: int) -> None:
    key = (bot, timezone.now().date())
    if not _in_hand[key]:
        for old in [old for old in _in_hand if old[1] != key[1]]:
            del _in_hand[old]
        drawn = await in_database(_draw, *key)
        _in_hand[key] += drawn
    if not _in_hand[key]:
        limit = settings.LIMITS.describe("anonymous_model_calls")
        message = f"Anonymous callers have used up this bot's model calls for today: {limit}."
        raise StepError("model_unavailable", message, permanent=True)
    _in_hand[key] -= 1


def _draw(bot: int, day: date) -> int:
    limit = settings.LIMITS.anonymous_model_calls
    share = max(1, limit // SHARES)
    ModelAllowance.objects.bulk_create([ModelAllowance(bot_id=bot, day=day)], ignore_conflicts=True)
    affordable = ModelAllowance.objects.filter(bot_id=bot, day=day, granted__lte=limit - share)
    return share * affordable.update(granted=F("granted") + share)
