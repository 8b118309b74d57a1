"""Takes the builder's pictures from the real builder: `python -m docs.images.make_builder_screenshot`."""

from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tests.browser.builders import signed_in
from tests.support.server import Server
from tests.support.services import program

ANSWERS = ["Margherita", "Large", "2", "Delivery"]
CUSTOMERS = [
    ["Veggie", "Small", "1", "Pickup", "yes"],
    ["Four cheese", "Medium", "3", "Pickup", "yes"],
    ["Pepperoni", "Large"],
    ["Pepperoni", "Small", "1", "Delivery", "4 Mill Lane, Leeds", "yes"],
    [*ANSWERS, "12 Elm Street, Leeds", "yes"],
]


def take(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    page.wait_for_timeout(1000)
    page.screenshot(path=Path(__file__).with_name(name))


def preview(page: Page) -> None:
    page.get_by_role("button", name="Preview").click()
    idle = page.locator('[role="log"][aria-busy="false"]')
    for answer in ANSWERS:
        idle.wait_for()
        page.get_by_label("Message", exact=True).fill(answer)
        page.keyboard.press("Enter")
    idle.wait_for()
    page.locator('[data-id="method"] .node-title').click()
    page.mouse.wheel(640, 700)
    take(page, "builder.png")


def publish_a_change(page: Page, server: Server) -> None:
    for answers in CUSTOMERS:
        chat = server.talk(page.url.rstrip("/").rpartition("/")[2])
        for answer in (None, *answers):
            chat.say(answer)
    page.locator('[data-id="address"] .node-title').click()
    page.get_by_label("Question", exact=True).fill("Where shall we bring it?")
    page.get_by_role("button", name="Publish").click()
    page.get_by_role("button", name="Not yet").wait_for()
    take(page, "builder-publish.png")


def main() -> None:
    with Server("--demo") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page = browser.new_page(
            viewport={"width": 1440, "height": 860}, device_scale_factor=1.5, reduced_motion="reduce"
        )
        signed_in(page, server.admin)
        page.goto(f"{server.url}/admin/builder/?template=pizza")
        page.get_by_role("button", name="Publish").click()
        page.get_by_role("button", name="Keep editing").click()
        preview(page)
        publish_a_change(page, server)


if __name__ == "__main__":
    main()
