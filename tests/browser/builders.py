"""The builder's page, driven as an operator would."""

import json

from playwright.sync_api import expect

from tests.browser.accessibility import violations
from tests.support.conversations import data_of

UNMOVED = "matrix(1, 0, 0, 1, 0, 0)"


def stored(server, bot_id):
    return data_of(server.editor.get(f"/api/bots/{bot_id}"))


def signed_in(page, client):
    url = str(client.base_url)
    page.context.add_cookies(
        [{"name": name, "value": text, "url": url} for name, text in client.cookies.items()]
    )
    return page


class Builder:
    def __init__(self, page, bot_id=None, session=None):
        self.page = page
        # Otherwise the canvas may still be gliding when the mouse is aimed at it.
        page.emulate_media(reduced_motion="reduce")
        query = f"?session={session}" if session else ""
        page.goto(f"/admin/builder/{bot_id}/{query}" if bot_id else "/admin/builder/")
        if not bot_id:
            self.press("Blank canvas", exact=False)
        self.properties = self.panel("Properties")
        self.preview = self.panel("Preview")
        self.status = page.get_by_test_id("status")
        self.nodes = page.locator(".react-flow__node")
        self.edges = page.locator(".react-flow__edge")
        expect(self.nodes.first).to_be_visible()
        expect(page.locator(".react-flow__viewport")).not_to_have_css("transform", UNMOVED)

    def press(self, name, exact=True):
        self.page.get_by_role("button", name=name, exact=exact).click()

    def node(self, node_id):
        return self.page.locator(f'.react-flow__node[data-id="{node_id}"]')

    def panel(self, name):
        return self.page.get_by_role("complementary", name=name)

    def marked(self, tone):
        return self.page.locator(f'.node[data-tone="{tone}"]')

    def accessibility_violations(self):
        return violations(self.page)

    def select(self, node_id):
        self.node(node_id).locator(".node-title").click()

    def control(self, label):
        return self.properties.get_by_label(label, exact=True)

    def fill(self, label, text):
        self.control(label).fill(text)

    def drag_exit(self, node_id, exit_name="", *, down=90, across=0, onto=None):
        handle = self.node(node_id).locator(f'[data-handleid="exit:{exit_name}"]')
        handle.hover()
        box = self.node(onto).bounding_box() if onto else handle.bounding_box()
        x, y = (box["x"] + 60, box["y"] + box["height"] / 2) if onto else (box["x"] + across, box["y"] + down)
        self.page.mouse.down()
        self.page.mouse.move(x, y, steps=4)
        self.page.mouse.up()

    def add_after(self, node_id, step, exit_name="", **offset):
        self.drag_exit(node_id, exit_name, **offset)
        self.page.get_by_role("dialog", name="Add a step").locator(f'[data-step="{step}"]').click()

    def say(self, text):
        expect(self.preview.get_by_role("log")).to_have_attribute("aria-busy", "false")
        self.preview.get_by_label("Message").fill(text)
        self.page.keyboard.press("Enter")

    def save(self):
        self.press("Save draft")
        expect(self.status).to_contain_text("Draft v")

    def publish(self):
        self.press("Publish")
        self.press("Keep editing")

    @property
    def bot_id(self):
        return self.page.evaluate("location.pathname").rstrip("/").rpartition("/")[2]

    def export(self):
        self.press("More")
        with self.page.expect_download() as download:
            self.press("Export as JSON")
        return download.value.path().read_text()

    def exported_flow(self):
        return json.loads(self.export())["_visualFlow"]

    def import_text(self, text):
        self.press("More")
        self.choose_file("Import a file", text)

    def choose_file(self, button, text):
        with self.page.expect_file_chooser() as chooser:
            self.press(button)
        chooser.value.set_files({"name": "bot.json", "mimeType": "application/json", "buffer": text.encode()})
