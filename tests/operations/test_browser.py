import asyncio

from django.utils.asyncio import async_unsafe


def test_the_first_administrator_signs_in_from_a_browser(server, page):
    page.goto("/admin/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(server.password)
    page.keyboard.press("Enter")
    page.wait_for_url("/admin/")
    assert page.request.get("/api/bots").ok


def test_the_admin_page_is_signed_in(admin_page, server):
    admin_page.goto("/admin/")
    assert admin_page.url == f"{server.url}/admin/"


def test_a_page_reports_errors_and_other_hosts(new_page, page_problems, api):
    elsewhere = f"http://cdn.localhost:{api.server_port}/"
    page = new_page()
    page.evaluate("url => { console.error('Oops'); return fetch(url).catch(() => {}) }", elsewhere)
    assert "Oops" in page_problems[0]
    assert f"A request to another host: {elsewhere}" in page_problems
    assert not api.requests
    page.close()
    page_problems.clear()


async def test_async_tests_still_run_after_a_browser():
    assert await asyncio.sleep(0, "woken") == "woken"


def test_django_allows_sync_code_after_a_browser():
    # Not a real query: pytest-django would move a test that uses the database to the front.
    assert async_unsafe(lambda: "allowed")() == "allowed"
