"""Drawing, trying, publishing and keeping a flow, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.builders import Builder, signed_in, stored
from tests.support.conversations import data_of
from tests.support.flows import ask, chain, condition, draw, end, node, say, start, tool

BIG = 9007199254740993


def test_a_bot_is_drawn_mended_previewed_published_and_rolled_back(server, admin_page):
    page, builder = admin_page, Builder(admin_page)
    page.get_by_label("Bot name").fill("Drawn by mouse")
    builder.add_after("start-1", "userInput")
    builder.fill("Question", "Which size?")
    builder.properties.locator('[data-field="saveAsVariable"] input').fill("size")
    builder.add_after("userInput-1", "condition")
    builder.fill("Variable of rule 1", "size")
    builder.fill("Value of rule 1", "large")
    builder.add_after("condition-1", "end", "true", across=-90)
    # The variables on offer come with the validator's report.
    expect(builder.node("condition-1").locator(".node-problem.error")).to_be_visible()
    builder.properties.locator(".cm-content").first.press_sequentially("One {{si")
    page.get_by_role("option", name="size").click()
    expect(builder.node("end-1")).to_contain_text("One size")

    builder.press("Publish")
    problems = builder.panel("Problems")
    problems.get_by_role("button", name="false").click()
    expect(builder.control("Value of rule 1")).to_have_text("large")
    builder.press("Close problems")
    builder.add_after("condition-1", "end", "false", across=110)
    builder.properties.locator(".cm-content").first.fill("Sold out")
    expect(page.get_by_role("button", name="No problems")).to_be_visible()

    builder.press("Preview")
    expect(builder.node("userInput-1").locator(".node")).to_have_attribute("data-tone", "current")
    builder.say("Large")
    expect(builder.preview.locator(".bubble")).to_have_text(["Which size?", "Large", "One Large"])
    expect(page.locator('.link[data-tone="visited"]')).to_have_count(3)
    builder.press("Data")
    builder.preview.get_by_role("button", name="size").click()
    expect(builder.preview.get_by_label("Variables")).to_contain_text('size added"Large"')

    builder.publish()
    builder.select("end-1")
    builder.properties.locator(".cm-content").first.fill("Closed today")
    builder.publish()
    expect(builder.status).to_have_text("Live v2")
    builder.press("Versions")
    builder.press("Version 1", exact=False)
    expect(builder.node("end-1").locator(".node")).to_have_attribute("data-tone", "changed")
    builder.press("Roll back to this")
    expect(builder.status).to_have_text("Draft v2 · live v1")

    page.goto(f"/chat/{builder.bot_id}")
    expect(page.get_by_role("log")).to_contain_text("Which size?")
    page.get_by_role("textbox").fill("Large")
    page.keyboard.press("Enter")
    expect(page.get_by_role("log")).to_contain_text("One Large")


def test_an_export_survives_import_and_names_what_is_missing(server, admin_page):
    flow = chain(start(), tool("noSuchTool", {"id": BIG}, custom={"kept": [1]}), end())
    exported = Builder(admin_page, server.create_bot({**flow, "viewport": {"zoom": 2}})).export()
    assert str(BIG) in exported and '"kept"' in exported and '"viewport"' in exported

    builder = Builder(admin_page)
    builder.import_text(exported)
    expect(admin_page.get_by_role("dialog")).to_contain_text("noSuchTool")
    builder.press("Go to the canvas")
    assert builder.export() == exported
    builder.save()
    assert stored(server, builder.bot_id)["_visualFlow"] == json.loads(exported)["_visualFlow"]


def test_a_file_from_a_newer_release_is_refused_in_words(admin_page, page_problems):
    builder = Builder(admin_page)
    builder.press("More")
    builder.press("Templates")
    builder.choose_file("Import a LiteBot or Typebot file", '{"formatVersion": 2, "name": "Later"}')
    expect(admin_page.get_by_role("dialog").get_by_role("status")).to_contain_text("newer LiteBot")
    expect(builder.nodes).to_have_count(1)
    page_problems[:] = [problem for problem in page_problems if "400" not in problem]


def test_the_older_spelling_is_edited_without_losing_anything(server, admin_page):
    flow = draw(
        "s -> t -> c.yes -> e",
        "c.no -> e",
        s=node("startNode"),
        t=node(
            "toolNode", tool="lookUp", params={"id": BIG}, outputVariable="found", onError="e", note="mine"
        ),
        c=node("conditionNode", variable="found", operator="exists"),
        e=node("endNode", message="Bye"),
    )
    builder = Builder(admin_page, server.create_bot(flow))
    expect(builder.edges).to_have_count(5)
    expect(admin_page.locator(".link.on-error")).to_have_count(1)
    builder.select("c")
    expect(builder.control("Variable of rule 1")).to_have_text("found")
    builder.select("t")
    builder.fill("text", "tea")
    builder.save()
    saved = stored(server, builder.bot_id)["_visualFlow"]
    assert saved["edges"] == flow["edges"]
    assert saved["nodes"][1]["data"] == {
        "tool": "lookUp",
        "parameters": {"id": BIG, "text": "tea"},
        "outputVariable": "found",
        "onError": "e",
        "note": "mine",
    }


@pytest.fixture
def overtaken(server, admin_page, page_problems):
    """A builder whose bot someone else has changed since it opened."""
    builder = Builder(admin_page, server.create_bot(chain(start(), say("First"), end())))
    theirs = {"_visualFlow": chain(start(), say("Theirs"), end()), "description": "Theirs too"}
    data_of(server.editor.put(f"/api/bots/{builder.bot_id}", json=theirs))
    yield builder
    page_problems[:] = [problem for problem in page_problems if "409" not in problem]


def reword_and_save(builder):
    builder.select("node2")
    builder.fill("What the bot says", "Mine")
    builder.press("Save draft")


def test_a_stale_save_shows_the_difference_and_keeps_its_edits(server, overtaken):
    reword_and_save(overtaken)
    conflict = overtaken.panel("Conflict")
    expect(conflict).to_contain_text("Someone else saved first")
    expect(conflict.locator("del, ins")).to_have_text(["Theirs", "Mine"])
    assert overtaken.accessibility_violations() == []
    overtaken.press("Save mine as a draft")
    expect(overtaken.status).to_have_text("Draft v3 · live v2")
    assert stored(server, overtaken.bot_id)["_visualFlow"]["nodes"][1]["data"] == {"messageContent": "Mine"}


@pytest.mark.parametrize(
    ("choice", "status", "undone"),
    [("Load theirs", "Live v2", "Mine"), ("Save mine as a draft", "Draft v3 · live v2", "First")],
)
def test_undo_does_not_take_back_a_setting_that_someone_else_saved(server, overtaken, choice, status, undone):
    reword_and_save(overtaken)
    overtaken.press(choice)
    expect(overtaken.status).to_have_text(status)
    overtaken.press("Undo")
    expect(overtaken.node("node2")).to_contain_text(undone)
    overtaken.save()
    assert stored(server, overtaken.bot_id)["description"] == "Theirs too"


def test_making_a_bot_public_tells_of_a_conflict(server, overtaken):
    for button in ("More", "Share and embed", "Make it public"):
        overtaken.press(button)
    overtaken.press("Load theirs")
    expect(overtaken.status).to_have_text("Live v2")
    assert stored(server, overtaken.bot_id)["public"] is False


def test_making_a_bot_public_does_not_outdate_its_preview(server, admin_page):
    builder = Builder(admin_page, server.create_bot(chain(start(), ask("Name?", "name"), end())))
    builder.press("Preview")
    expect(builder.preview).to_contain_text("Name?")
    for button in ("More", "Share and embed", "Make it public"):
        builder.press(button)
    expect(builder.status).to_have_text("Live v1")
    expect(builder.preview).not_to_contain_text("You have edited")


def test_an_edge_that_leads_back_up_passes_behind_no_node(server, admin_page):
    def at(x, y, step):
        return step | {"position": {"x": x, "y": y}}

    flow = draw(
        "go -> name -> reset -> again -> name",
        go=at(0, 0, start()),
        name=at(0, 100, ask("Name?", "name")),
        reset=at(150, 280, node("setVariable", values={"name": None})),
        again=at(0, 400, ask("Again?", "again")),
    )
    builder = Builder(admin_page, server.create_bot(flow))
    expect(builder.node("reset")).to_contain_text("name = null")
    loop = builder.edges.last.locator("path").first
    left, width = loop.evaluate("path => [path.getBBox().x, path.getBBox().width]")
    assert left < 0 or left + width > 150 + 240


def test_a_node_dropped_almost_under_another_lines_up_with_it(admin_page):
    builder = Builder(admin_page)
    builder.add_after("start-1", "end", across=24)
    first, second = (each["position"]["x"] for each in builder.exported_flow()["nodes"])
    assert first == second


def test_a_pasted_node_is_its_own_and_edits_can_be_undone(server, admin_page):
    builder = Builder(admin_page, server.create_bot(chain(start(), say("Original"), end())))
    builder.select("node2")
    admin_page.keyboard.press("Control+c")
    admin_page.keyboard.press("Control+v")
    expect(builder.nodes).to_have_count(4)
    builder.fill("What the bot says", "Copy")
    expect(builder.node("message-1")).to_contain_text("Copy")
    expect(builder.node("node2")).to_contain_text("Original")
    builder.drag_exit("node1", onto="message-1")
    expect(builder.edges).to_have_count(3)
    for _ in range(3):
        builder.press("Undo")
    expect(builder.status).to_have_text("Live v1")
    builder.press("Redo")
    expect(builder.nodes).to_have_count(4)


def test_a_step_is_dragged_in_or_inserted_into_an_edge(server, admin_page):
    builder = Builder(admin_page, server.create_bot(chain(start(), end())))
    box = builder.edges.first.bounding_box()
    admin_page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    builder.press("Insert a step here")
    admin_page.keyboard.type("sleep")
    admin_page.keyboard.press("Enter")
    admin_page.locator('[data-step="message"]').drag_to(
        admin_page.locator(".canvas"), target_position={"x": 150, "y": 100}
    )
    flow = builder.exported_flow()
    assert [each["type"] for each in flow["nodes"]] == ["start", "end", "sleep", "message"]
    assert [(each["source"], each["target"]) for each in flow["edges"]] == [
        ("node1", "sleep-1"),
        ("sleep-1", "node2"),
    ]


def test_renaming_a_variable_renames_its_uses(server, admin_page):
    flow = draw(
        "s -> q -> c.true -> e",
        "c.false -> e",
        s=start(),
        q=ask("City?", "city"),
        c=condition("city", "exists"),
        e=end("{{city}} {{cityHall}}"),
    )
    builder = Builder(admin_page, server.create_bot(flow))
    builder.select("q")
    builder.properties.locator('[data-field="saveAsVariable"] input').fill("town")
    builder.select("e")
    nodes = {each["id"]: each["data"] for each in builder.exported_flow()["nodes"]}
    assert (nodes["c"]["variable"], nodes["e"]["content"]) == ("town", "{{town}} {{cityHall}}")


def test_a_preview_asks_before_an_effect_and_takes_a_result_instead(server, admin_page, api):
    order = node("http", method="POST", url=api.on("/orders", {"id": 7}), body={"size": "L"})
    flow = chain(start(), order, node("approval", title="Ship it?"), end("Order {{input.body.id}}"))
    builder = Builder(admin_page, server.create_bot(flow))
    builder.press("Preview")
    builder.press("Supply a result")
    builder.preview.get_by_label("Result").fill('{"id": 99}')
    builder.press("Use this result")
    builder.press("Approve")
    expect(builder.preview).to_contain_text("Order 99")
    assert not api.requests

    builder.press("Restart the preview")
    builder.press("Make the call")
    builder.press("Approve")
    expect(builder.preview).to_contain_text("Order 7")
    assert [request.json for request in api.requests] == [{"size": "L"}]


def test_a_preview_takes_a_message_before_the_last_stream_has_closed(server, admin_page):
    # The first turn's stream closes only once the second has been asked for, whose answer waits for that.
    admin_page.add_init_script("""
        const plain = fetch;
        let close;
        window.fetch = async (url, options) => {
          if (!url.endsWith("chat/preview")) return plain(url, options);
          close?.();
          const response = await plain(url, options);
          const flush = () => new Promise((resolve) => (close = resolve));
          return new Response(response.body.pipeThrough(new TransformStream({ flush })));
        };
    """)
    builder = Builder(admin_page, server.create_bot(chain(start(), ask("Name?", "name"), end("Bye"))))
    builder.press("Preview")
    builder.say("Ida")
    expect(builder.preview.locator(".bubble")).to_have_text(["Name?", "Ida", "Bye"])
    expect(builder.preview.locator(".problem")).to_have_count(0)


def test_the_data_tab_shows_the_prompt_that_was_sent(server, admin_page, model):
    model.will("Hello <b>there</b>")
    flow = chain(start(content="Greet the visitor warmly."), end())
    builder = Builder(admin_page, server.create_bot(flow, provider="openai"))
    builder.press("Preview")
    # A server's first model call imports the provider's SDK, which is slow on a busy machine.
    expect(builder.preview.locator(".bubble")).to_have_text(["Hello <b>there</b>"], timeout=60_000)
    builder.press("Data")
    builder.preview.get_by_role("button", name="Start").first.click()
    expect(builder.preview).to_contain_text("Greet the visitor warmly.")


def test_leaving_with_unsaved_work_asks_first(server, admin_page):
    builder = Builder(admin_page, server.create_bot(chain(start(), end())))
    builder.select("node1")
    builder.fill("Description", "Not saved")
    with admin_page.expect_event("dialog") as asked:
        admin_page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.accept()


def test_a_viewer_can_look_but_not_edit(server, page):
    server.run(
        "shell",
        "-c",
        "from django.contrib.auth.models import User;"
        "User.objects.create_user('onlooker', password='looks only', is_staff=True)",
    )
    signed_in(page, server.sign_in("onlooker", "looks only"))
    builder = Builder(page, server.create_bot(chain(start(), ask("City?", "city"), end())))
    page.keyboard.press("Control+Enter")
    builder.select("node2")
    page.keyboard.press("Delete")
    expect(builder.control("Save answer as")).to_be_disabled()
    expect(builder.nodes).to_have_count(3)
    for button in ("Publish", "Add option"):
        expect(page.get_by_role("button", name=button)).to_have_count(0)
    expect(builder.preview).to_have_count(0)
