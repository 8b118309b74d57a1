"""What the tests of the widget, the chat page and voice share."""

from html import escape

from tests.browser.accessibility import violations
from tests.support.api import Answer, ApiStandIn
from tests.support.flows import ask, chain, end, start, tool

# Rules that would wreck any widget that is not isolated from them.
HOSTILE_STYLE = (
    "* { color: #900 !important; font: 40px serif !important } button, litebot-chat { display: none }"
)


def booking(note="booking"):
    return chain(
        start(messageContent="Welcome to **Birch Dental**."),
        ask("What do you need?", "service", options=["Check-up", "Cleaning", "Toothache"]),
        ask("Which day suits you?", "day", inputType="date"),
        ask("At what time?", "time", inputType="time"),
        ask("Book a {{service}} on {{day}} at {{time}}?", "sure", inputType="yesNo"),
        tool("record", {"text": note + " {{service}} {{day}} {{time}}"}),
        end("See you on {{day}}."),
    )


class Site(ApiStandIn):
    """A customer's site, on an origin of its own and with a strict policy."""

    def embed(self, server, bot, **attributes):
        """The address of a page with the widget on it."""
        data = " ".join(
            f'data-{name.replace("_", "-")}="{escape(value)}"' for name, value in attributes.items()
        )
        page = f"""<!doctype html><html lang="en"><title>Shop</title>
            <meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/site.css">
            <main><h1>Shop</h1></main>
            <script src="{server.url}/widget.js" data-bot="{bot}" {data} async></script>"""
        policy = (
            f"default-src 'none'; style-src 'self'; script-src {server.url}; "
            f"connect-src {server.url} {server.url.replace('http', 'ws')}; require-trusted-types-for 'script'"
        )
        self.on("/site.css", Answer(HOSTILE_STYLE, headers={"Content-Type": "text/css"}))
        headers = {"Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": policy}
        return self.on("/", Answer(page, headers=headers))


class Chat:
    """The chat on a page, as its user finds things."""

    def __init__(self, page):
        self.page = page
        self.box = page.locator("textarea")
        self.bubbles = page.get_by_role("log").locator(".bubble")
        self.last = self.bubbles.last
        self.notice = page.get_by_role("status")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def type(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def fill_in(self, label, value):
        self.page.get_by_label(label, exact=True).fill(value)
        self.button("Done").click()

    def serious_accessibility_faults(self):
        return violations(self.page, ("serious", "critical"))
