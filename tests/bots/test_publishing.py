import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from bots import publishing
from bots.models import Bot
from bots.publishing import Change
from bots.refusals import Refusal
from tests.bots.samples import BROKEN, HELLO, SHOP, codes, saying, versions_of
from tests.support.flows import chain, say, start, tool

FLAG = {"metadata": {"isVisualBuilder": True}}


@pytest.fixture
def put(editor):
    """Changes the bot "shop", which has one live version, and returns its newest and live numbers."""
    editor.data("POST", "bots", SHOP)
    return lambda **body: versions_of(editor.data("PUT", "bots/shop", body))


def test_only_a_changed_graph_adds_a_version(editor, put):
    assert put(_visualFlow={"edges": HELLO["edges"], "nodes": HELLO["nodes"]}, name="Same") == (1, 1)
    assert put(_visualFlow=saying("Howdy")) == (2, 2)
    listed = editor.data("GET", "bots/shop/versions")
    assert [(each["version"], each["live"], each["author"]) for each in listed] == [
        (2, True, "the editor"),
        (1, False, "the editor"),
    ]
    assert editor.data("GET", "bots/shop/versions/1")["_visualFlow"] == HELLO
    editor.error(404, "GET", "bots/shop/versions/3")


def test_true_is_a_change_from_one(put):
    assert put(_visualFlow=HELLO | {"grid": 1}) == (2, 2)
    assert put(_visualFlow=HELLO | {"grid": True}) == (3, 3)


def test_the_graph_comes_back_exactly_as_sent(editor, put):
    values = {
        "zebra": 9007199254740993,
        "a": 1e22,
        "whole": 2.0,
        "huge": 10**40,
        "nul": "\0",
        "é": "R&D <Labs>",
    }
    graph = chain(start(), tool("echo", values)) | {"viewport": {"zoom": 2, "x": 0}}
    put(_visualFlow=graph)
    assert json.dumps(editor.data("GET", "bots/shop")["_visualFlow"]) == json.dumps(graph)


def test_a_flow_with_errors_may_be_a_draft_but_never_live(editor, put):
    error = editor.error(400, "PUT", "bots/shop", {"_visualFlow": BROKEN, "name": "Lost", "force": True})
    assert (error["code"], codes(error["issues"])) == ("invalid_flow", {"dangling_edge"})
    assert put(_visualFlow=BROKEN, publish=False) == (2, 1)
    editor.error(400, "POST", "bots/shop/versions/2/publish")
    editor.error(400, "PUT", "bots/shop", {"publish": True})
    assert put(description="Settings still save") == (2, 1)
    assert editor.data("GET", "bots/shop")["name"] == "Shop"


def test_a_flow_needs_neither_start_nor_end(put):
    assert put(_visualFlow=chain(say("Only this"))) == (2, 2)


def test_a_roll_back_holds_until_someone_asks_to_publish(editor, put):
    put(_visualFlow=saying("Howdy"))
    assert versions_of(editor.data("POST", "bots/shop/versions/1/publish")) == (2, 1)
    assert put(_visualFlow=saying("Howdy"), description="Unrelated") == (2, 1)
    assert put(_visualFlow=saying("Howdy"), publish=True) == (2, 2)


def test_the_second_of_two_tabs_is_told_who_saved_first(editor, put):
    put(_visualFlow=saying("First"), baseVersion=1)
    error = editor.error(409, "PUT", "bots/shop", {"_visualFlow": saying("Second"), "baseVersion": 1})
    assert (error["code"], error["version"]) == ("stale_version", 2) and "the editor" in error["message"]


def test_a_setting_that_changed_since_it_was_read_is_not_replaced(editor, put):
    read = {"timeZone": "UTC", "description": ""}
    put(timeZone="Asia/Tokyo", baseSettings=read)
    second = {"timeZone": "Europe/Oslo", "description": "Second", "baseSettings": read}
    error = editor.error(409, "PUT", "bots/shop", second)
    assert error["code"] == "stale_settings" and "time zone" in error["message"]
    assert editor.data("GET", "bots/shop")["description"] != "Second"
    put(timeZone="Asia/Tokyo", locale="de", baseSettings=read)


def test_a_prompt_bots_graph_is_validated_only_when_it_would_run(editor):
    editor.data("POST", "bots", {"name": "Shop", "_visualFlow": BROKEN})
    assert editor.error(400, "PUT", "bots/shop", FLAG)["code"] == "invalid_flow"
    assert versions_of(editor.data("PUT", "bots/shop", FLAG | {"publish": False})) == (1, None)


def test_an_empty_draft_leaves_the_live_flow_running(put):
    put(_visualFlow={"nodes": [], "edges": []}, publish=False)
    settings = Bot.objects.get().as_settings()
    assert settings.is_flow and settings.version


def test_a_check_can_refuse_a_valid_flow_unless_forced(editor, put, checks):
    def no_howdy(bot, flow):
        if "Howdy" in str(flow):
            raise Refusal(409, "tests_failed", f"Not for {bot.name}.")

    checks.append(no_howdy)
    change = {"_visualFlow": saying("Howdy"), "name": "Ranch"}
    assert editor.error(409, "PUT", "bots/shop", change)["message"] == "Not for Ranch."
    assert put(**change, publish=False) == (2, 1)
    editor.error(409, "POST", "bots/shop/versions/2/publish")
    assert versions_of(editor.data("POST", "bots/shop/versions/2/publish", {"force": True})) == (2, 2)


def test_a_save_that_lands_during_the_checks_is_noticed(transactional_db, editor, put, checks):
    def rival(bot, flow):
        assert not connection.in_atomic_block
        publishing.save(bot, Change(graph=saying("Rival"), force=True), "rival")

    checks.append(rival)
    error = editor.error(409, "PUT", "bots/shop", {"_visualFlow": saying("Mine"), "baseVersion": 1})
    assert error["code"] == "stale_version"


def test_simultaneous_saves_all_land(transactional_db, put):
    shop = Bot.objects.get()

    def save(number):
        try:
            publishing.save(shop, Change(graph=saying(f"Take {number}")), "someone")
            return publishing.save(None, Change(settings={"name": "Twin"}), "someone").bot.slug
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(save, range(12)))) == 12
    assert put() == (13, 13)


def test_a_version_cannot_be_rewritten(put):
    with pytest.raises(TypeError, match="never changes"):
        Bot.objects.get().flow.latest.save()
