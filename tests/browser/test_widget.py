import gzip
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.widgets import Chat, Site, booking
from tests.support.flows import ask, chain, end, node, say, start

PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def visit(server, site, new_page):
    def visit(flow, device=None, bot=None, **attributes):
        bot_id = server.create_bot(flow, public=True, allowedOrigins=[site.url], **bot or {})
        page = new_page(**device or {})
        page.goto(site.embed(server, bot_id, **attributes))
        return Chat(page)

    return visit


def test_an_appointment_is_booked_from_another_site_with_a_correction_and_a_reload(server, visit):
    first, second = (str(date.today() + timedelta(days)) for days in (10, 12))
    chat = visit(booking("widget"))
    chat.button("Open chat").click()
    chat.button("Cleaning").click()
    chat.fill_in("Date", first)
    expect(chat.last).to_have_text("At what time?")
    chat.type("change my day")
    expect(chat.last).to_have_text("Which day suits you?")

    before = chat.bubbles.all_inner_texts()
    chat.page.reload()
    expect(chat.bubbles).to_have_text(before)

    chat.fill_in("Date", second)
    chat.fill_in("Time", "14:30")
    expect(chat.last).to_have_text(f"Book a Cleaning on {second} at 14:30?")
    chat.button("Yes").click()
    expect(chat.last).to_have_text(f"See you on {second}.")
    expect(chat.notice).to_have_text("This conversation has ended.")
    booked = [call["text"] for call in server.tool_calls() if call["text"].startswith("widget")]
    assert booked == [f"widget Cleaning {second} 14:30"]


@pytest.mark.parametrize(
    ("device", "attributes"),
    [({}, {}), ({"color_scheme": "dark", **PHONE}, {}), ({}, {"accent": "gold"})],
    ids=["light", "dark phone", "pale accent"],
)
def test_axe_finds_nothing_serious(visit, device, attributes):
    flow = chain(
        start(messageContent="See [our prices](https://example.com)."),
        ask("Which toppings?", "toppings", inputType="multiChoice", options=["Ham", "Egg"], optional=True),
        ask("Your email?", "email", inputType="email"),
        end(),
    )
    chat = visit(flow, device, {"description": "Pizza to your door"}, **attributes)
    chat.button("Open chat").click()
    chat.page.get_by_label("Ham").check()
    assert chat.serious_accessibility_faults() == []
    chat.button("Done").click()
    expect(chat.page.get_by_label("Email address")).to_be_visible()
    assert chat.serious_accessibility_faults() == []


def test_the_keyboard_alone_opens_answers_and_closes(visit):
    chat = visit(chain(start(), ask("Size?", "size", options=["Small", "Large"]), end("{{size}} it is")))
    keyboard = chat.page.keyboard
    expect(chat.button("Open chat")).to_be_visible()
    keyboard.press("Tab")
    keyboard.press("Enter")
    expect(chat.box).to_be_focused()
    expect(chat.button("Large")).to_be_visible()
    keyboard.press("Shift+Tab")
    keyboard.press("Enter")
    expect(chat.last).to_have_text("Large it is")
    expect(chat.box).to_be_focused()
    keyboard.press("Escape")
    expect(chat.box).to_be_hidden()
    expect(chat.button("Open chat")).to_be_focused()


def test_the_page_can_theme_reword_and_open_it_but_its_styles_stay_out(server, visit):
    chat = visit(chain(start(), ask("Name?", "name"), end()), accent="#006400", text_open="Ask us")
    expect(chat.button("Ask us")).to_have_css("background-color", "rgb(0, 100, 0)")
    chat.page.evaluate("LiteBot.open()")
    expect(chat.last).to_have_text("Name?")
    expect(chat.last).to_have_css("font-size", "15px")
    chat.page.evaluate("document.documentElement.style.setProperty('--litebot-text', 'rgb(1, 2, 3)')")
    expect(chat.last).to_have_css("color", "rgb(1, 2, 3)")
    chat.page.evaluate("LiteBot.close()")
    expect(chat.box).to_be_hidden()


def test_a_visitor_who_never_opens_it_starts_no_session(server, site, new_page):
    bot = server.create_bot(booking(), public=True, allowedOrigins=[site.url])
    page = new_page()
    sockets = []
    page.on("websocket", lambda socket: sockets.append(socket))
    page.goto(site.embed(server, bot))
    expect(Chat(page).button("Open chat")).to_be_visible()
    assert sockets == []


def test_an_arabic_bot_is_translated_and_mirrored(visit):
    chat = visit(chain(start(), ask("ما اسمك؟", "name"), end()), bot={"locale": "ar-EG"}, open="true")
    expect(chat.last).to_have_text("ما اسمك؟")
    assert chat.button("فتح المحادثة").bounding_box()["x"] < 100
    assert chat.button("إرسال").bounding_box()["x"] < chat.box.bounding_box()["x"]


def test_news_that_comes_while_it_is_closed_marks_the_launcher(server, site, new_page):
    flow = chain(start(), say("One moment."), node("handoff"), end())
    bot = server.create_bot(flow, public=True, allowedOrigins=[site.url])
    chat = Chat(new_page())
    chat.page.goto(site.embed(server, bot, open="true"))
    expect(chat.notice).to_have_text("A person will reply here.")
    chat.button("Close chat").click()
    chat.page.reload()
    expect(chat.button("Open chat")).to_be_visible()

    [session] = server.editor.get("/api/sessions", params={"botId": bot}).json()["data"]
    server.create(f"/api/sessions/{session['id']}/reply", text="Maya here.")
    chat.button("Open chat: new message").click()
    expect(chat.last).to_have_text("Maya here.")
    expect(chat.page.get_by_text("Team member")).to_be_visible()


def test_a_session_token_opens_a_private_bot_in_the_session_that_the_site_began(server, site, new_page):
    flow = chain(start(), ask("Hello {{customer}}, which order?", "order"), end("Order {{order}}"))
    bot = server.create_bot(flow, allowedOrigins=[site.url])
    session = server.talk(bot).turn(variables={"customer": "Ines"})["sessionId"]
    token = server.create(f"/api/sessions/{session}/token")["sessionToken"]
    chat = Chat(new_page())
    chat.page.goto(site.embed(server, bot, session_id=session, session_token=token, open="true"))
    expect(chat.last).to_have_text("Hello Ines, which order?")
    chat.type("17")
    expect(chat.last).to_have_text("Order 17")
    assert token not in chat.page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_site_that_is_not_allowed_gets_no_widget_and_is_told_why(server, site, new_page, page_problems):
    page = new_page()
    with page.expect_console_message(lambda message: "allowedOrigins" in message.text):
        page.goto(site.embed(server, server.create_bot(booking(), public=True)))
    expect(page.locator("litebot-chat")).to_have_count(0)
    page.close()
    page_problems.clear()


def test_strangers_learn_nothing_of_a_private_bot(server):
    private, other = (server.create_bot(booking(), name="Payroll") for _ in range(2))
    session = server.talk(other).turn()["sessionId"]
    token = server.create(f"/api/sessions/{session}/token")["sessionToken"]
    for client, query in [(server.anonymous, {}), (server.client(token), {"sessionId": session})]:
        answer = client.get(f"/api/chat/bots/{private}", params=query)
        assert answer.status_code in (401, 403, 409)
        assert "Payroll" not in answer.text
    assert server.editor.get(f"/api/chat/bots/{private}").json()["data"]["name"] == "Payroll"


def test_the_script_is_under_30_kb_gzipped_and_is_cached(server):
    script = server.anonymous.get("/widget.js")
    assert len(gzip.compress(script.content)) < 30_000
    again = server.anonymous.get("/widget.js", headers={"If-None-Match": script.headers["ETag"]})
    assert again.status_code == 304
