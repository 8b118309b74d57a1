"""Fixtures for the system's Chromium."""

import asyncio
import re
from urllib.parse import urlsplit

import pytest

from tests.support.services import program

ELSEWHERE = re.compile(r"^https?://(?!(127\.0\.0\.1|localhost)[:/])")


@pytest.fixture(scope="session")
def _chromium():
    from playwright.sync_api import expect, sync_playwright

    executable = program("chromium")
    expect.set_options(timeout=15_000)
    playwright = sync_playwright().start()
    chromium = playwright.chromium.launch(executable_path=executable, args=["--disable-quic"])
    # Playwright's sync API leaves its loop marked as running, which stops pytest-asyncio from starting one
    # and makes Django refuse queries. So the mark is there only while a test holds `browser`.
    loop = asyncio.get_running_loop()
    asyncio._set_running_loop(None)
    yield chromium, loop
    asyncio._set_running_loop(loop)
    chromium.close()
    playwright.stop()
    asyncio._set_running_loop(None)


@pytest.fixture
def browser(_chromium, monkeypatch):
    chromium, loop = _chromium
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    asyncio._set_running_loop(loop)
    yield chromium
    for context in chromium.contexts:
        context.close()
    asyncio._set_running_loop(None)


@pytest.fixture
def page_problems():
    """Console errors, uncaught exceptions and requests to other hosts. Clear those that a test expects."""
    problems = []
    yield problems
    assert not problems, "\n".join(problems)


@pytest.fixture
def new_page(browser, page_problems):
    """Opens a watched page with its own cookies. Takes the options of Playwright's `new_context`."""

    def refuse(route):
        page_problems.append(f"A request to another host: {route.request.url}")
        route.abort()

    def note_error(message):
        source = message.location.get("url", "")
        # Chromium asks for the icon by itself.
        if message.type == "error" and urlsplit(source).path != "/favicon.ico":
            page_problems.append(f"{message.text} ({source})")

    def open_page(**options):
        context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}, **options})
        context.set_default_timeout(15_000)
        context.route(ELSEWHERE, refuse)
        context.on("console", note_error)
        context.on("weberror", lambda uncaught: page_problems.append(f"Uncaught: {uncaught.error}"))
        return context.new_page()

    return open_page


@pytest.fixture
def page(server, new_page):
    return new_page(base_url=server.url)


@pytest.fixture
def admin_page(server, new_page):
    signed_in = new_page(base_url=server.url)
    cookies = server.admin.cookies.items()
    signed_in.context.add_cookies(
        [{"name": name, "value": value, "url": server.url} for name, value in cookies]
    )
    return signed_in
