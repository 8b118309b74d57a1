import json

import pytest
from playwright.sync_api import expect

from tests.browser.widgets import Chat, booking
from tests.support.flows import ask, chain, end, node, say, start, tool
from tests.support.model import Answer

TWO_QUESTIONS = chain(start(), ask("Name?", "name"), ask("City?", "city"), end("{{name}} from {{city}}"))


@pytest.fixture
def visit(server, page):
    def visit(flow=None, **fields):
        chat = Chat(page)
        chat.bot = server.create_bot(flow, public=True, **fields)
        page.goto(f"/chat/{chat.bot}")
        return chat

    return visit


def test_each_kind_of_answer_has_a_control(visit):
    chat = visit(
        chain(
            start(),
            ask("Toppings?", "toppings", inputType="multiChoice", options=["Ham", "Egg", "Kale"]),
            ask("How many?", "count", inputType="number", minimum=1, maximum=9),
            ask("Email?", "email", inputType="email"),
            ask("Phone?", "phone", inputType="phone"),
            ask("Site?", "site", inputType="url"),
            ask("Notes?", "notes", optional=True),
            ask("Stars?", "stars", inputType="rating"),
            end("`{{toppings}} {{count}} {{email}} {{phone}} {{site}} ({{notes}}) {{stars}}`"),
        )
    )
    chat.page.get_by_label("Ham").check()
    chat.page.get_by_label("Kale").check()
    chat.button("Done").click()
    expect(chat.page.get_by_label("Number", exact=True)).to_have_attribute("max", "9")
    chat.fill_in("Number", "2.5")
    chat.fill_in("Email address", "ann@example.com")
    chat.fill_in("Phone number", "+44 20 7946 0958")
    chat.fill_in("Web address", "example.com/menu")
    chat.button("Skip").click()
    chat.button("4").click()
    expect(chat.last).to_have_text(
        '["Ham", "Kale"] 2.5 ann@example.com +442079460958 https://example.com/menu () 4'
    )


def test_the_date_picker_counts_from_the_today_of_the_bot(page, visit):
    page.clock.set_fixed_time("2027-03-01T20:00:00Z")
    day = ask("Day?", "day", inputType="date", minimum="today", maximum="today+30")
    chat = visit(chain(start(), day, end()), timeZone="Asia/Kolkata")
    expect(chat.page.get_by_label("Date")).to_have_attribute("min", "2027-03-02")
    expect(chat.page.get_by_label("Date")).to_have_attribute("max", "2027-04-01")


def test_a_decimal_from_the_number_field_means_the_same_to_a_german_bot(visit):
    chat = visit(chain(start(), ask("Kilo?", "kilos", inputType="number"), end("={{kilos}}")), locale="de-DE")
    chat.page.get_by_label("Zahl").fill("1.125")
    chat.button("Fertig").click()
    expect(chat.last).to_have_text("=1.125")


def test_markdown_is_rendered_but_markup_images_and_script_links_are_not(visit):
    text = (
        "**Bold** R&D <Labs> <img src=x onerror=alert(1)>\n\n- one\n- two\n\n"
        "[safe](https://example.com) [bad](javascript:alert(1)) ![pixel](https://example.com/p.png)"
    )
    chat = visit(chain(start(), ask(text, "name"), end("{{name}}")), name="<b>R&D</b>")
    expect(chat.last).to_contain_text("Bold R&D <Labs> <img src=x onerror=alert(1)>")
    expect(chat.last.locator("strong, li")).to_have_text(["Bold", "one", "two"])
    expect(chat.last.get_by_role("link")).to_have_text(["safe", "pixel"])
    expect(chat.page.locator("img")).to_have_count(0)
    expect(chat.page.get_by_role("heading")).to_have_text("<b>R&D</b>")
    chat.type("**as typed**")
    expect(chat.bubbles.nth(1)).to_have_text("**as typed**")


def test_enter_that_accepts_an_input_method_candidate_does_not_send(visit):
    chat = visit(TWO_QUESTIONS)
    expect(chat.last).to_have_text("Name?")
    chat.box.fill("田中")
    chat.box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    chat.box.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    expect(chat.box).to_have_value("田中")
    chat.box.press("Enter")
    expect(chat.bubbles).to_have_text(["Name?", "田中", "City?"])


def test_a_reply_streams_and_can_be_stopped(visit, model):
    model.will("Hello.", Answer("Once upon a time" + " and again" * 200, pause=0.05), "Sure.")
    chat = visit(provider="openai")
    # A server's first model call imports the SDK.
    expect(chat.last).to_have_text("Hello.", timeout=60_000)
    chat.type("A story, please")
    expect(chat.page.locator(".draft")).to_contain_text("Once upon a time")
    chat.button("Stop").click()
    expect(chat.page.locator(".draft")).to_be_hidden()
    expect(chat.page.get_by_text("Once upon")).to_have_count(0)
    chat.type("Thanks")
    expect(chat.last).to_have_text("Sure.")


def test_a_message_whose_reply_was_lost_is_sent_again_and_acts_once(server, page, visit):
    lost = []

    def lose_the_first_reply(socket):
        upstream = socket.connect_to_server()

        def relay(frame):
            if lost or "Ordered" not in frame:
                return socket.send(frame)
            lost.append(json.loads(frame))
            return socket.close()

        upstream.on_message(relay)

    page.route_web_socket("**/chat", lose_the_first_reply)
    order = tool("record", {"text": "lost reply"})
    chat = visit(chain(start(), ask("Order?", "sure"), order, ask("Ordered. More?", "more"), end("Bye")))
    expect(chat.last).to_have_text("Order?")
    chat.type("yes")
    expect(chat.last).to_have_text("Ordered. More?")
    chat.type("no")
    expect(chat.bubbles).to_have_text(["Order?", "yes", "Ordered. More?", "no", "Bye"])
    assert lost
    assert len(server.tool_calls("lost reply")) == 1


def test_a_reload_in_the_middle_of_a_turn_loses_and_repeats_nothing(server, visit):
    slow = tool("recordAsync", {"text": "mid-turn reload", "seconds": 1})
    chat = visit(chain(start(), ask("Go?", "go"), say("Working."), slow, end("Done.")))
    expect(chat.last).to_have_text("Go?")
    chat.type("go")
    expect(chat.last).to_have_text("Working.")
    chat.page.reload()
    expect(chat.notice).to_have_text("This conversation has ended.")
    expect(chat.bubbles).to_have_text(["Go?", "go", "Working.", "Done."])
    assert len(server.tool_calls("mid-turn reload")) == 1


def test_what_is_typed_while_the_server_is_down_is_delivered_when_it_is_back(
    new_server, new_page, page_problems
):
    server = new_server().start()
    chat = Chat(new_page())
    chat.page.goto(f"{server.url}/chat/{server.create_bot(TWO_QUESTIONS, public=True)}")
    expect(chat.last).to_have_text("Name?")
    server.kill()
    expect(chat.notice).to_have_text("Reconnecting…")
    chat.type("Ann")
    server.start()
    expect(chat.bubbles).to_have_text(["Name?", "Ann", "City?"])
    assert all("WebSocket connection" in problem for problem in page_problems)
    chat.page.close()
    page_problems.clear()


def test_a_session_that_is_gone_is_replaced_and_the_unsent_text_comes_back(server, visit):
    chat = visit(TWO_QUESTIONS)
    expect(chat.last).to_have_text("Name?")
    chat.type("Ann")
    expect(chat.last).to_have_text("City?")
    [session] = server.editor.get("/api/sessions", params={"botId": chat.bot}).json()["data"]
    assert server.editor.delete(f"/api/sessions/{session['id']}").is_success
    chat.type("Oslo")
    expect(chat.bubbles).to_have_text(["Name?"])
    expect(chat.box).to_have_value("Oslo")


def test_start_again_keeps_the_transcript_and_clear_drops_it(visit):
    chat = visit(TWO_QUESTIONS)
    expect(chat.last).to_have_text("Name?")
    chat.type("Ann")
    expect(chat.last).to_have_text("City?")
    chat.button("Start again").click()
    expect(chat.bubbles).to_have_text(["Name?", "Ann", "City?", "Name?"])
    chat.page.on("dialog", lambda dialog: dialog.accept())
    chat.button("Clear conversation").click()
    expect(chat.bubbles).to_have_text(["Name?"])
    chat.page.reload()
    expect(chat.bubbles).to_have_text(["Name?"])


def test_a_second_tab_follows_the_conversation_and_does_not_bring_back_a_cleared_one(visit):
    chat = visit(TWO_QUESTIONS)
    expect(chat.last).to_have_text("Name?")
    other = Chat(chat.page.context.new_page())
    other.page.goto(chat.page.url)
    expect(other.last).to_have_text("Name?")
    other.type("Ann")
    expect(chat.bubbles).to_have_text(["Name?", "Ann", "City?"])
    chat.page.on("dialog", lambda dialog: dialog.accept())
    chat.button("Clear conversation").click()
    expect(chat.bubbles).to_have_text(["Name?"])
    other.type("Oslo")
    expect(other.last).to_have_text("Ann from Oslo")
    chat.page.reload()
    expect(chat.bubbles).to_have_text(["Name?"])


def test_a_pause_is_shown_and_its_end_arrives_unasked(server, visit):
    chat = visit(chain(start(), say("Asking."), node("approval", title="Refund"), end("Refunded.")))
    expect(chat.notice).to_contain_text("This will take a while")
    [session] = server.editor.get("/api/sessions", params={"botId": chat.bot}).json()["data"]
    [approval] = server.editor.get("/api/approvals", params={"sessionId": session["id"]}).json()["data"]
    server.create(f"/api/approvals/{approval['id']}/decide", approved=True)
    expect(chat.last).to_have_text("Refunded.")


def test_a_failure_says_how_to_go_on(visit):
    chat = visit(chain(start(), tool("explode", onError="fail"), end()))
    expect(chat.notice).to_have_text("Send a message to try again.")
    expect(chat.button("Start again")).to_have_count(2)


def test_the_page_passes_axe_and_offers_no_microphone_without_a_speech_provider(visit):
    chat = visit(booking())
    expect(chat.button("Cleaning")).to_be_visible()
    expect(chat.button("Talk")).to_have_count(0)
    assert chat.serious_accessibility_faults() == []


def test_the_page_has_a_strict_policy(server):
    answer = server.anonymous.get(f"/chat/{server.create_bot(booking(), public=True)}")
    policy = answer.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_a_private_bot_needs_an_admin_login(server, admin_page):
    bot = server.create_bot(TWO_QUESTIONS, name="Payroll")
    refused = server.anonymous.get(f"/chat/{bot}")
    assert refused.headers["Location"] == f"/admin/login/?next=/chat/{bot}"
    assert server.admin.get("/chat/no-such-bot").status_code == 404
    admin_page.goto(f"/chat/{bot}")
    expect(Chat(admin_page).last).to_have_text("Name?")
