import pytest
from playwright.sync_api import expect

from tests.desk.samples import converse, entries, refund, support
from tests.support.api import Answer
from tests.support.flows import chain, end, node, start


@pytest.fixture
def user(server, page):
    """Opens a public bot's chat page, answers its first question, and gives a way to say more."""

    def begin(flow, question, answer):
        def say(text):
            page.get_by_role("textbox").fill(text)
            page.keyboard.press("Enter")

        page.goto(f"/chat/{server.create_bot(flow, public=True)}")
        expect(page.get_by_text(question).first).to_be_visible()
        say(answer)
        return say

    return begin


def test_an_operator_takes_over_from_the_inbox_and_hands_back(user, page, admin_page):
    admin_page.goto("/admin/desk/inboxitem/")
    say = user(support(label="Billing question"), "Name?", "Ada")
    admin_page.get_by_text("Billing question").click()
    expect(admin_page.locator("#variables")).to_contain_text("Ada")

    reply = admin_page.get_by_label("Reply")
    reply.fill("Sam here.")
    say("Is anyone there?")
    expect(admin_page.get_by_text("Is anyone there?")).to_be_visible()
    expect(reply).to_have_value("Sam here.")
    reply.press("Enter")
    expect(page.get_by_text("Sam here.").first).to_be_visible()
    expect(reply).to_have_value("")

    admin_page.get_by_role("button", name="Hand back").click()
    expect(page.get_by_text("Bye").first).to_be_visible()
    expect(admin_page.get_by_label("Handoff")).to_contain_text("Handed back by admin")
    expect(reply).to_have_count(0)


@pytest.mark.parametrize(
    ("button", "outcome"), [("Approve", "Refunded by admin: Fair"), ("Reject", "Refused")]
)
def test_a_decision_reaches_the_user(user, page, admin_page, button, outcome):
    user(refund(), "What for?", f"a pizza to {button}")
    admin_page.goto("/admin/desk/inboxitem/?tray=approvals")
    admin_page.get_by_text(f"Refund: a pizza to {button}").click()
    admin_page.get_by_label("Comment").fill("Fair")
    admin_page.get_by_role("button", name=button).click()
    expect(page.get_by_text(outcome).first).to_be_visible()
    expect(admin_page.get_by_label("Approval")).to_contain_text("Fair")


def test_a_failure_is_traced_retried_and_erased(server, api, admin_page):
    call = node("http", label="Check stock", url=api.on("/stock", Answer(status=400), {"left": 3}))
    chat = converse(server, chain(start(), call, end("{{input.body.left}} left")))
    admin_page.goto(f"/admin/desk/inboxitem/{entries(server, chat)[0]['id']}/")
    admin_page.get_by_text("2 steps").click()
    expect(admin_page.get_by_text("Call: http GET")).to_contain_text("failed")
    admin_page.get_by_role("button", name="Retry").click()
    expect(admin_page.get_by_text("3 left")).to_be_visible()

    admin_page.on("dialog", lambda dialog: dialog.accept())
    admin_page.get_by_role("button", name="Erase").click()
    admin_page.wait_for_url("**/desk/conversation/")
    assert server.editor.get(f"/api/sessions/{chat.session_id}").status_code == 404


def test_a_refused_sign_in_shows_only_its_reason(page):
    page.goto("/admin/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill("a typo")
    page.keyboard.press("Enter")
    expect(page.locator(".errornote:visible")).to_contain_text("correct username and password")
