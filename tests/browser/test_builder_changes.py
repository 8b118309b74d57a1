"""Changing a live bot: flow tests, replay, analytics and stepping through a conversation, in a browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.builders import Builder, stored
from tests.importers import typebots
from tests.support.conversations import data_of
from tests.support.flows import ask, chain, condition, draw, end, node, start

LARGE_ORDER = {
    "name": "A large order goes to sales",
    "turns": [{"open": True, "bot": "How many?"}, {"user": "50", "bot": "Sales will call about 50"}],
}


def shop(large="Sales will call about {{count}}"):
    return draw(
        "start -> count -> check.true -> large",
        "check.false -> small",
        start=start(),
        count=ask("How many?", "count", inputType="number", label="Quantity"),
        check=condition("count", "greaterThan", 10, label="Is it large?"),
        large=end(large, label="To sales"),
        small=end("Ordered {{count}}", label="Ordered"),
    )


def converse(server, bot_id, *answers):
    chat = server.talk(bot_id)
    for message in (None, *answers):
        turn = chat.turn(message)
    return turn["sessionId"]


def reword(builder, node_id, text):
    builder.select(node_id)
    builder.properties.locator(".cm-content").first.fill(text)
    builder.press("Close properties")


@pytest.fixture
def live_shop(server):
    bot_id = server.create_bot(shop(), tests=[LARGE_ORDER])
    for count in ("2", "3", "40", "75"):
        converse(server, bot_id, count)
    return bot_id


def test_replay_names_what_changes_and_a_failing_test_stops_the_publish(server, admin_page, live_shop):
    builder = Builder(admin_page, live_shop)
    reword(builder, "large", "Too many")
    builder.press("Publish")
    review = builder.panel("Before you publish")
    expect(review.get_by_label("Replay")).to_contain_text("2 of 4 recent conversations would change")
    expect(review.locator(".finding .list-row strong")).to_have_text(["“75”", "“40”"])
    expect(review.locator(".pair .bubble")).to_have_text(["Sales will call about 75", "Too many"])
    expect(review.get_by_label("Tests")).to_contain_text(LARGE_ORDER["name"])
    expect(builder.node("large").locator(".node-badge")).to_have_text("test fails · 2 conversations")
    expect(review.get_by_role("button", name="Publish now")).to_have_count(0)
    assert builder.accessibility_violations() == []
    assert stored(server, live_shop)["version"] == 1

    builder.press("Publish anyway")
    builder.press("Keep editing")
    expect(builder.status).to_have_text("Live v2")
    chat = server.talk(live_shop)
    chat.say()
    assert chat.say("50") == ["Too many"]


def test_a_harmless_edit_is_published_in_one_click(admin_page, live_shop):
    builder = Builder(admin_page, live_shop)
    builder.select("small")
    builder.fill("Label", "Confirmed")
    builder.press("Publish")
    dialog = admin_page.get_by_role("dialog", name="Version 2 is live")
    expect(dialog).to_contain_text("The test passes")
    expect(dialog).to_contain_text("All 4 recent conversations stay the same")


def test_replay_tries_unsaved_settings(server, admin_page):
    flow = chain(start(), ask("Kilos?", "kilos", inputType="number"), end("={{kilos}}"))
    builder = Builder(admin_page, server.create_bot(flow))
    converse(server, builder.bot_id, "1.125")
    builder.press("Bot settings")
    builder.properties.get_by_text("Language and time").click()
    builder.fill("Locale", "de-DE")
    builder.press("Publish")
    expect(builder.panel("Before you publish").locator(".pair .bubble")).to_have_text(["=1.125", "=1125"])
    assert stored(server, builder.bot_id)["locale"] == "en-US"


def test_accepting_the_new_behaviour_mends_the_test_and_publishes_nothing(server, admin_page, live_shop):
    builder = Builder(admin_page, live_shop)
    reword(builder, "large", "Too many")
    builder.press("Publish")
    builder.press("Accept the new behaviour")
    expect(builder.panel("Before you publish")).to_contain_text("The test passes")
    assert stored(server, live_shop)["liveVersion"] == 1

    reword(builder, "small", "Done")
    builder.press("Check again")
    expect(builder.panel("Before you publish")).to_contain_text("4 of 4")
    builder.press("Publish now")
    expect(builder.status).to_have_text("Live v2")
    assert stored(server, live_shop)["tests"][0]["turns"][1] == {"user": "50", "bot": ["Too many"]}


def test_a_failing_test_stops_a_roll_back(server, admin_page):
    bot_id = server.create_bot(shop("Old words"))
    data_of(server.editor.put(f"/api/bots/{bot_id}", json={"_visualFlow": shop(), "tests": [LARGE_ORDER]}))
    builder = Builder(admin_page, bot_id)
    builder.press("Versions")
    builder.press("Version 1", exact=False)
    builder.press("Roll back to this")
    expect(builder.panel("Before version 1 goes live")).to_contain_text('but it said "Old words"')
    expect(builder.node("large")).to_contain_text("Old words")
    assert stored(server, bot_id)["liveVersion"] == 2
    builder.press("Make it live anyway")
    expect(builder.status).to_have_text("Draft v2 · live v1")


def test_a_test_added_elsewhere_stops_the_publish_too(server, admin_page, page_problems):
    builder = Builder(admin_page, server.create_bot(shop()))
    data_of(server.editor.put(f"/api/bots/{builder.bot_id}", json={"tests": [LARGE_ORDER]}))
    reword(builder, "large", "Too many")
    builder.press("Publish")
    expect(builder.panel("Before you publish")).to_contain_text(LARGE_ORDER["name"])
    builder.press("Publish anyway")
    expect(builder.status).to_have_text("Live v2")
    page_problems[:] = [problem for problem in page_problems if "409" not in problem]


def test_replay_alone_says_where_a_recording_no_longer_applies(server, admin_page, api):
    order = node("http", method="POST", url=api.on("/orders", {"id": 7}))
    bot_id = server.create_bot(chain(start(), ask("Size?", "size"), order, end()))
    converse(server, bot_id, "Large")
    builder = Builder(admin_page, bot_id)
    builder.select("node3")
    builder.properties.locator('[data-field="url"] .cm-content').fill(api.on("/v2/orders", {}))
    builder.press("Replay")
    expect(builder.panel("Replay")).to_contain_text("1 where the recording no longer applies")
    expect(builder.marked("changed")).to_have_count(1)
    expect(builder.node("node3").locator(".node-badge")).to_have_text("1 conversation")
    assert len(api.requests) == 1


def test_a_preview_becomes_a_test_whose_coverage_is_drawn(server, admin_page, page_problems):
    builder = Builder(admin_page, server.create_bot(shop()))
    builder.press("Preview")
    builder.say("3")
    expect(builder.preview).to_contain_text("The conversation ended")
    builder.press("Save as test")
    expect(builder.preview).to_contain_text("Saved as a test")
    expect(builder.preview).not_to_contain_text("You have edited")
    expect(builder.status).to_have_text("Live v1")
    assert [test["name"] for test in stored(server, builder.bot_id)["tests"]] == ["3"]

    builder.press("Tests")
    tests = builder.panel("Tests")
    expect(tests).to_contain_text("amber on the canvas: 1 node and 1 exit")
    expect(builder.marked("untested")).to_contain_text("To sales")
    expect(admin_page.locator('.link[data-tone="untested"]')).to_have_count(1)

    tests.locator(".list-row").click()
    expect(tests.locator(".bubble")).to_have_text(["How many?", "3", "Ordered 3"])
    tests.get_by_label("Test name").fill("A small order")
    builder.press("Edit the test")
    editor = tests.get_by_label("The test as JSON")
    expect(editor).to_contain_text("A small order")
    editor.fill('{"name": "Wrong", "turns": [{"usr": "3"}]}')
    builder.press("Apply")
    expect(tests.get_by_role("alert")).to_contain_text("unknown field `usr`")
    editor.fill('{"name": "Wrong", "turns": [{"open": true}, {"user": "3", "variables": {"count": 4}}]}')
    builder.press("Apply")
    expect(tests).to_contain_text("The test fails")
    page_problems[:] = [problem for problem in page_problems if "400" not in problem]
    assert builder.accessibility_violations() == []
    tests.get_by_role("button", name="Quantity").click()
    expect(builder.control("Label")).to_have_value("Quantity")
    builder.press("Accept the new behaviour")
    expect(tests).to_contain_text("The test passes")

    builder.press("Delete the test")
    expect(tests).to_contain_text("No tests yet")
    builder.press("Save draft")
    expect(builder.status).not_to_have_text("Unsaved changes")
    assert stored(server, builder.bot_id)["tests"] == []


def test_saving_a_test_brings_in_those_added_elsewhere(server, admin_page):
    builder = Builder(admin_page, server.create_bot(shop()))
    data_of(server.editor.put(f"/api/bots/{builder.bot_id}", json={"tests": [LARGE_ORDER]}))
    builder.press("Preview")
    builder.say("3")
    expect(builder.preview).to_contain_text("The conversation ended")
    builder.press("Save as test")
    expect(builder.preview).to_contain_text("Saved as a test")
    builder.press("Tests")
    expect(builder.panel("Tests").locator(".list-row")).to_have_text([LARGE_ORDER["name"], "3"])
    expect(builder.status).to_have_text("Live v1")


def test_a_stale_edit_of_a_test_is_told_and_spares_the_other_tests(server, admin_page, page_problems):
    first, second, third = (LARGE_ORDER | {"name": name} for name in ("First", "Second", "Third"))
    builder = Builder(admin_page, server.create_bot(shop(), tests=[first, second]))
    shortened = second | {"turns": [{"open": True}]}
    data_of(server.editor.put(f"/api/bots/{builder.bot_id}", json={"tests": [first, shortened, third]}))
    builder.press("Tests")
    builder.press("First", exact=False)
    builder.press("Delete the test")
    builder.press("Save draft")
    expect(builder.panel("Conflict").locator(".change")).to_have_text(["Test “First” removed"])
    builder.press("Save mine as a draft")
    expect(builder.status).to_have_text("Live v1")
    assert stored(server, builder.bot_id)["tests"] == [shortened, third]
    page_problems[:] = [problem for problem in page_problems if "409" not in problem]


def test_a_stale_edit_of_a_setting_is_told_and_kept(server, admin_page, page_problems):
    builder = Builder(admin_page, server.create_bot(shop()))
    theirs = {"name": "Theirs", "wording": {"apology": "Oops"}}
    data_of(server.editor.put(f"/api/bots/{builder.bot_id}", json=theirs))
    builder.press("Bot settings")
    builder.fill("Name", "Mine")
    builder.properties.get_by_text("Built-in sentences").click()
    builder.fill("Stopped", "Halt")
    builder.press("Save draft")
    expect(builder.panel("Conflict").locator("del, ins")).to_have_text(["Theirs", "Mine", "Halt"])
    assert stored(server, builder.bot_id)["name"] == "Theirs"
    builder.press("Save mine as a draft")
    expect(builder.status).to_have_text("Live v1")
    bot = stored(server, builder.bot_id)
    assert (bot["name"], bot["wording"]) == ("Mine", {"apology": "Oops", "stopped": "Halt"})
    page_problems[:] = [problem for problem in page_problems if "409" not in problem]


def test_the_settings_open_from_a_panel_that_shows_a_stored_version(admin_page, live_shop):
    builder = Builder(admin_page, live_shop)
    builder.press("Analytics")
    expect(admin_page.get_by_text("Traffic on version 1")).to_be_visible()
    builder.press("Bot settings")
    expect(builder.control("Name")).to_be_editable()


def test_a_template_brings_tests_that_cover_it(admin_page):
    builder = Builder(admin_page)
    builder.press("More")
    builder.press("Templates")
    builder.press("Refund", exact=False)
    builder.press("Tests")
    expect(builder.panel("Tests")).to_contain_text("tests pass")
    expect(builder.panel("Tests")).to_contain_text("Every node and exit is covered")


def test_analytics_draw_a_versions_traffic(server, admin_page):
    builder = Builder(admin_page, server.create_bot(shop()))
    builder.press("Analytics")
    expect(builder.panel("Analytics")).to_contain_text("Nobody has talked to version 1")
    for answers in (["2"], ["lots", "3"], ["4"], []):
        converse(server, builder.bot_id, *answers)
    data_of(server.editor.get(f"/api/bots/{builder.bot_id}/analytics"))
    builder.press("Refresh")
    expect(admin_page.locator('.link-label[data-tone="traffic"]')).to_have_text(["4", "3", "3"])
    expect(builder.node("count").locator(".node-badge")).to_have_text("1 stopped · 25%")
    expect(builder.marked("idle")).to_contain_text("To sales")
    builder.press("Repeats")
    expect(builder.node("count").locator(".node-badge")).to_have_text("1 repeat")
    assert builder.accessibility_violations() == []


def test_a_conversation_is_stepped_through_on_the_version_it_ran_on(server, admin_page):
    bot_id = server.create_bot(shop())
    session_id = converse(server, bot_id, "40")
    data_of(server.editor.put(f"/api/bots/{bot_id}", json={"_visualFlow": shop("Newer words")}))
    builder = Builder(admin_page, bot_id, session=session_id)
    panel = builder.panel("Conversation")
    expect(panel.locator(".bubble")).to_have_text(["How many?", "40", "Sales will call about 40"])
    expect(builder.node("large")).to_contain_text("Sales will call")
    expect(admin_page.get_by_role("button", name="Undo")).to_have_count(0)

    builder.press("Next step")
    admin_page.keyboard.press("ArrowRight")
    expect(panel.get_by_label("Variables")).to_contain_text("count added40")
    admin_page.keyboard.press("End")
    expect(builder.marked("current")).to_contain_text("To sales")
    expect(admin_page.locator('.link[data-tone="visited"]')).to_have_count(3)
    admin_page.keyboard.press("ArrowLeft")
    expect(builder.marked("current")).to_contain_text("Is it large?")
    expect(admin_page.locator('.link[data-tone="visited"]')).to_have_count(2)
    assert builder.accessibility_violations() == []

    builder.press("Save as test")
    expect(panel).to_contain_text("Saved as a test")
    assert stored(server, bot_id)["tests"][0]["turns"][1]["bot"] == ["Sales will call about 40"]
    builder.press("Close conversation")
    expect(builder.node("large")).to_contain_text("Newer words")
    assert admin_page.evaluate("location.search") == ""


def test_a_typebot_import_shows_its_notes(admin_page):
    export = json.dumps(typebots.typebot(typebots.text("Hi"), typebots.block("Google Sheets")))
    builder = Builder(admin_page)
    builder.import_text(export)
    expect(admin_page.get_by_role("dialog")).to_contain_text("Notes on the file")
    expect(admin_page.get_by_role("dialog")).to_contain_text("Google Sheets")
