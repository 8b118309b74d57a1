import re

import pytest
from django.contrib.auth.models import User

from bots import access, home
from bots.models import Bot, Token
from bots.refusals import Refusal
from tests.bots.samples import BROKEN, SHOP, saying, versions_of

FORM = {"name": "Shop", "time_zone": "UTC", "locale": "en-US"}


@pytest.fixture
def shop(editor):
    """The admin's address of a flow bot."""
    editor.data("POST", "bots", SHOP | {"name": "R&D <Labs>", "tools": ["gone"]})
    return f"/admin/bots/bot/{Bot.objects.get().pk}"


@pytest.mark.parametrize("role", ["superuser", "editor", "viewer"])
def test_pages_show_names_as_text_under_a_policy(signed_in, shop, role):
    browser = signed_in(role)
    for path in ("/admin/", "/admin/bots/bot/", f"{shop}/change/", "/admin/builder/shop/"):
        page = browser.get(path)
        assert "R&amp;D &lt;Labs&gt;" in page.text and "<Labs>" not in page.text
        assert "img-src 'self'" in page["Content-Security-Policy"]
    assert f'data-can-edit="{str(role != "viewer").lower()}"' in page.text
    assert browser.get("/admin/auth/user/").status_code == (200 if role == "superuser" else 403)


def test_a_viewer_changes_nothing(signed_in, shop):
    browser = signed_in("viewer")
    paths = [f"{shop}/change/", f"{shop}/archive/", f"{shop}/versions/1/publish/"]
    for path in [*paths, "/admin/bots/bot/add/", "/admin/bots/token/add/"]:
        assert browser.post(path, FORM).status_code == 403, path


def test_an_editor_cannot_hand_out_roles(signed_in):
    browser = signed_in("editor")
    me = User.objects.get().pk
    for path in (
        "user/add/",
        f"user/{me}/change/",
        f"user/{me}/password/",
        f"user/{me}/delete/",
        "group/add/",
    ):
        assert browser.post(f"/admin/auth/{path}", {"is_superuser": "on"}).status_code == 403, path


def test_a_list_cannot_be_filtered_by_what_is_inside_a_json_field(signed_in, shop):
    browser = signed_in("viewer")
    assert browser.get("/admin/bots/bot/?metadata__a=1").status_code == 400
    assert browser.get("/admin/bots/bot/?public__exact=0").context["cl"].result_count == 1


def test_the_canvas_needs_a_sign_in(client, shop):
    assert client.get("/admin/builder/shop/").url.startswith("/admin/login/")


def test_the_form_keeps_what_it_does_not_show(signed_in, editor, shop):
    typed = {
        "tools": ["gone"],
        "keywords": "pizza\r\n\r\n pasta ",
        "allowed_origins": "https://Shop.example/menu",
        "wording-apology": "Oops",
        "system_prompt": "One.\r\nTwo.",
    }
    assert signed_in("editor").post(f"{shop}/change/", FORM | typed).status_code == 302
    bot = editor.data("GET", "bots/shop")
    assert bot["metadata"] == {"isVisualBuilder": True, "keywords": ["pizza", "pasta"]}
    assert (bot["allowedOrigins"], bot["wording"]) == (["https://shop.example"], {"apology": "Oops"})
    assert bot["systemPrompt"] == "One.\nTwo."
    assert (bot["name"], bot["tools"], versions_of(bot)) == ("Shop", ["gone"], (1, 1))


def hidden_inputs(page):
    return dict(re.findall(r'type="hidden" name="(opened|shown)" value="([^"]+)"', page.text))


def test_the_form_does_not_put_back_what_was_changed_elsewhere(signed_in, editor, shop):
    editor.data("PUT", "bots/shop", {"public": True})
    browser = signed_in("editor")
    form = FORM | {"public": "on"} | hidden_inputs(browser.get(f"{shop}/change/"))
    theirs = {"public": False, "locale": "de", "wording": {"apology": "Oops"}}
    editor.data("PUT", "bots/shop", theirs)
    assert browser.post(f"{shop}/change/", form | {"description": "Mine"}).status_code == 302
    assert editor.data("GET", "bots/shop").items() >= (theirs | {"description": "Mine"}).items()


def test_the_second_of_two_forms_is_told_and_keeps_its_edits(signed_in, editor, shop):
    browser = signed_in("editor")
    form = FORM | {"description": "Mine", "wording-stopped": "Halt"}
    opened = hidden_inputs(browser.get(f"{shop}/change/"))
    editor.data("PUT", "bots/shop", {"description": "Theirs", "locale": "de", "wording": {"apology": "Oops"}})
    page = browser.post(f"{shop}/change/", form | opened)
    assert "changed this to “Theirs”" in page.text and "Mine</textarea>" in page.text
    assert editor.data("GET", "bots/shop")["description"] == "Theirs"

    browser.post(f"{shop}/change/", form | hidden_inputs(page))
    bot = editor.data("GET", "bots/shop")
    assert (bot["description"], bot["locale"]) == ("Mine", "de")
    assert bot["wording"] == {"apology": "Oops", "stopped": "Halt"}


def test_the_form_refuses_a_taken_id_and_an_unknown_locale(signed_in, shop):
    page = signed_in("editor").post("/admin/bots/bot/add/", FORM | {"slug": "shop", "locale": "zz"})
    assert set(page.context["adminform"].form.errors) == {"slug", "locale"}


def test_publishing_explains_a_refusal_and_only_checks_can_be_overruled(signed_in, editor, shop, checks):
    def failing(bot, flow):
        raise Refusal(409, "tests_failed", "A test failed.")

    checks.append(failing)
    for flow in (BROKEN, saying("Howdy")):
        editor.data("PUT", "bots/shop", {"_visualFlow": flow, "publish": False})
    browser = signed_in("editor")
    page = browser.post(f"{shop}/versions/2/publish/").text
    assert "nowhere" in page and "Publish anyway" not in page
    page = browser.post(f"{shop}/versions/3/publish/").text
    assert "A test failed." in page and "Publish anyway" in page
    browser.post(f"{shop}/versions/3/publish/", {"force": ""})
    flow = Bot.objects.get().flow
    assert (flow.live.number, flow.published_by) == (3, "editor")


def test_archiving_asks_first(signed_in, editor, shop):
    browser = signed_in("editor")
    browser.get(f"{shop}/archive/")
    editor.data("GET", "bots/shop")
    browser.post(f"{shop}/archive/")
    editor.error(404, "GET", "bots/shop")


def test_a_token_is_shown_once_and_can_be_revoked(signed_in):
    browser = signed_in("editor")
    page = browser.post("/admin/bots/token/add/", {"name": "Kiosk", "scope": "chat"})
    secret = re.search(r'id="token">([^<]+)', page.text)[1]
    assert access.token_caller(secret).scope == "chat" and "no-store" in page["Cache-Control"]
    address = f"/admin/bots/token/{Token.objects.get().pk}/change/"
    assert secret not in browser.get(address).text
    browser.post(address, {"name": "Kiosk", "_revoke": ""})
    assert access.token_caller(secret) is None


def test_a_new_user_can_sign_in_as_a_viewer(signed_in):
    passwords = dict.fromkeys(["password1", "password2"], "four quiet herons")
    signed_in("superuser").post("/admin/auth/user/add/", {"username": "ann", **passwords})
    assert access.user_caller(User.objects.get(username="ann")).scope == "viewer"


def test_the_home_page_lists_only_what_needs_attention(signed_in, editor, shop, monkeypatch):
    rows = [("Open approvals", 2, "/a"), ("Handoffs", 0, "/h")]
    monkeypatch.setattr(home, "attention", [home._drafts, lambda: rows])
    browser = signed_in("viewer")
    assert browser.get("/admin/").context["attention"] == rows[:1]
    editor.data("PUT", "bots/shop", {"_visualFlow": BROKEN, "publish": False})
    _, count, url = browser.get("/admin/").context["attention"][0]
    assert count == browser.get(url).context["cl"].result_count == 1
