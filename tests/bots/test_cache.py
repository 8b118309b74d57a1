import asyncio
import uuid
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from bots import access, cache, directory, publishing
from bots.database import in_database
from bots.models import Bot, CacheStamp, Token
from bots.publishing import Change
from bots.refusals import Refusal
from tests.bots.samples import BROKEN, HELLO, SHOP, saying

pytestmark = pytest.mark.django_db(transaction=True)


async def save(bot=None, **change):
    return (await in_database(publishing.save, bot, Change(**change), "someone")).bot


async def new_shop():
    return await save(settings={"name": "Shop", "metadata": {"isVisualBuilder": True}}, graph=HELLO)


async def test_the_directory_follows_publishing_and_archiving_at_once():
    assert await directory.find("shop") is None
    bot = await new_shop()
    first = await directory.find("shop")
    compiled = await directory.graph(first.version)
    await save(bot, graph=saying("Howdy"))
    assert (await directory.by_pk(bot.pk)).version != first.version
    assert await directory.graph(first.version) is compiled
    await in_database(publishing.archive, bot, "someone")
    assert (await directory.by_pk(bot.pk), await directory.everyone()) == (None, [])


async def test_another_process_s_change_is_seen_within_a_second():
    await new_shop()
    assert (await directory.find("shop")).name == "Shop"
    # Neither sends a signal, so this process learns of them only as it would from another.
    await in_database(Bot.objects.update, name="Renamed")
    await in_database(CacheStamp.objects.update, value=uuid.uuid4())
    await asyncio.sleep(1)
    assert (await directory.find("shop")).name == "Renamed"


async def test_a_load_that_a_change_overtakes_is_not_remembered(monkeypatch):
    # A look at the stamp, which an earlier test has changed, would drop the caches once more.
    for age in ("REFRESH_SECONDS", "STALE_SECONDS"):
        monkeypatch.setattr(cache, age, float("inf"))
    answers = ["new", "old"]

    def load(key):
        if answers[-1] == "old":
            cache.drop()
        return answers.pop()

    cached = cache.Cached(load)
    assert [await cached.get("key") for _ in range(3)] == ["old", "new", "new"]


async def test_a_revoked_token_stops_at_once():
    secret = await in_database(Token.objects.issue, "kiosk", "chat")
    assert await access.caller_for_token(secret) == access.Caller("kiosk", "chat")
    await in_database(lambda: Token.objects.get().revoke())
    assert await access.caller_for_token(secret) is None


async def test_a_cookie_follows_its_user_s_role_expiry_and_password(signed_in, monkeypatch):
    cookie = (await in_database(signed_in, "editor")).cookies["sessionid"].value
    user = await in_database(User.objects.get)
    assert await access.caller_for_cookie(cookie) == access.Caller("editor", "editor", user.pk)
    await in_database(user.groups.clear)
    assert (await access.caller_for_cookie(cookie)).scope == "viewer"
    with monkeypatch.context() as patch:
        later = timezone.now() + timedelta(days=30)
        patch.setattr(timezone, "now", lambda: later)
        assert await access.caller_for_cookie(cookie) is None
    user.password = "changed"
    await in_database(user.save)
    assert await access.caller_for_cookie(cookie) is None
    assert await access.caller_for_cookie("a\0b") is None


def test_a_draft_is_checked_like_a_save_and_stores_nothing():
    settings, flow = directory.draft(SHOP)
    assert (settings.id, settings.pk, settings.is_flow, flow) == ("shop", None, True, HELLO)
    assert directory.draft({"name": "Plain", "_visualFlow": BROKEN})[1] is None
    with pytest.raises(Refusal, match="has errors"):
        directory.draft(SHOP | {"_visualFlow": BROKEN})
    assert not Bot.objects.exists()
