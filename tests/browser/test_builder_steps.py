"""Every step can be set up from its panel, with no JSON for the node typed by hand."""

import pytest
from playwright.sync_api import expect

from flows.steps import catalog
from tests.browser.builders import Builder, signed_in
from tests.support.flows import chain, condition, end, node, start

RULE = {"variable": "size", "operator": "contains", "value": 2, "caseSensitive": True}
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}


def enter(field, name, schema):
    """Uses the field's control as an operator would, and returns the value that this should store."""
    control = schema.get("x-control")
    if control == "rules":
        field.get_by_label("Variable of rule 1").fill("size")
        field.get_by_label("Test of rule 1").select_option("contains")
        field.get_by_label("Value of rule 1").fill("2")
        field.get_by_label("Match case").click()
        field.get_by_role("button", name="Add rule").click()
        field.page.keyboard.type("city")
        field.page.keyboard.press("Escape")
        return [RULE, {"variable": "city", "operator": "equals"}]
    if control in ("options", "schema", "keyValue", "parameters"):
        field.get_by_role("button", name="Add").click()
        field.page.keyboard.type("city")
        if control == "schema":
            return SCHEMA
        field.get_by_label("Value of").fill("7")
        return {"options": [{"label": "city", "value": 7}], "keyValue": {"city": "7"}}.get(
            control, {"city": 7}
        )
    first = field.locator("input, select, .cm-content").first
    if control == "list":
        first.fill("404")
        first.press("Enter")
        return [404 if schema["items"].get("type") == "integer" else "404"]
    if control == "json":
        first.fill('{"id": 9007199254740993}')
        return {"id": 9007199254740993}
    kind = first.evaluate("control => control.role ?? control.tagName")
    if kind == "switch":
        first.click()
        return not schema["default"]
    if kind == "SELECT":
        wanted = {"onError": "fail", "method": "POST", "inputType": "number", "waitForReply": "true"}
        value = wanted.get(name) or first.locator("option").last.get_attribute("value")
        first.select_option(value)
        return True if value == "true" else value
    numeric = any(word in str([schema.get("type"), schema.get("anyOf")]) for word in ("number", "integer"))
    first.fill("3" if numeric else "words")
    return 3 if numeric else "words"


def test_every_field_of_every_step_is_set_from_its_panel(new_server, new_page):
    # The pickers would offer whatever other tests have left on the shared server.
    server = new_server().start()
    server.create("/api/knowledge-bases", id="builder-notes", name="Notes")
    server.create_bot()
    server.create_bot(chain(start(), end()))
    entries = catalog.entries()
    nodes = [
        {"id": each["type"], **node(each["type"]), "position": {"x": n % 4 * 280, "y": n // 4 * 220}}
        for n, each in enumerate(entries)
    ]
    page = signed_in(new_page(base_url=server.url), server.admin)
    builder = Builder(page, server.create_bot({"nodes": nodes, "edges": []}, publish=False))
    expected = {}
    for entry in entries:
        builder.node(entry["type"]).dispatch_event("click")
        expect(builder.control("Label")).to_have_attribute("placeholder", entry["label"])
        fields = entry["schema"].get("properties", {})
        if any(schema.get("x-advanced") for schema in fields.values()):
            builder.properties.get_by_text("More options").click()
        data = expected[entry["type"]] = {}
        if "mode" in fields:
            builder.press("The model writes it")
            builder.fill("What the bot says", "Greet")
            data["content"] = "Greet"
        covered = {"label", "nodeType", *(("mode", "content", "messageContent") if "mode" in fields else ())}
        for name, schema in fields.items():
            if not (name in covered or schema.get("x-hidden") or schema.get("x-botSetting")):
                field = builder.properties.locator(f'[data-field="{name}"]').first
                # A picker with nothing to pick sets nothing.
                if (value := enter(field, name, schema)) != "":
                    data[name] = value
    assert {each["id"]: each["data"] for each in builder.exported_flow()["nodes"]} == expected
    page.close()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_builder_has_no_accessibility_violations(server, admin_page, scheme):
    admin_page.emulate_media(color_scheme=scheme)
    flow = chain(start(messageContent="Hi {{name}}"), condition("name", "equals", "Ada"), end())
    builder = Builder(admin_page, server.create_bot(flow, publish=False))
    admin_page.get_by_role("banner").get_by_role("button", name="warning").click()
    for node_id in ("node1", "node2"):
        builder.select(node_id)
        assert builder.accessibility_violations() == []
