import pytest

from tests.desk.samples import SURVEY, converse, entries, refund
from tests.support.flows import ask, chain, draw, end, node, say, start

LISTS = ["inboxitem", "conversation", "result", "botanalytics"]


def test_what_people_typed_stays_text_on_every_page(server):
    bot = server.create_bot(refund())
    chat = converse(server, bot, "R&D <Labs>", variables={"items": "<Labs>"})
    [entry] = entries(server, chat)
    session = f"conversation/{chat.session_id}/"
    pages = ["inboxitem/", f"inboxitem/{entry['id']}/", f"result/?bot={bot}", session, f"{session}turns/3/"]
    for page in pages:
        html = server.admin.get(f"/admin/desk/{page}").text
        assert "R&amp;D &lt;Labs&gt;" in html and "<Labs>" not in html, page


def test_a_bot_speaks_markdown_without_images_html_or_script_links(server):
    text = "**Bold** ![x](https://example.com/x.png) <i>raw</i> [go](javascript:alert(1))"
    chat = converse(server, chain(start(), ask("Name?", "name"), say(text), end()), "**typed**")
    html = server.admin.get(f"/admin/desk/conversation/{chat.session_id}/").text
    assert "<strong>Bold</strong>" in html and "**typed**" in html
    assert 'src="https:' not in html and "<i>raw" not in html and 'href="javascript' not in html


def test_conversations_are_found_by_their_words_or_their_id(server):
    bot = server.create_bot(SURVEY)
    wanted, other = converse(server, bot, 'Élodie "E"', "36"), converse(server, bot, "Bo")

    def found(search):
        html = server.admin.get("/admin/desk/conversation/", params={"bot": bot, "search": search}).text
        return [chat for chat in (wanted, other) if f"/{chat.session_id}/" in html]

    assert (found('éLODIE "e'), found(other.session_id), found("role")) == ([wanted], [other], [])


def test_a_long_transcript_is_shown_from_its_end(server):
    loop = draw("go -> more -> more", go=start(), more=ask("More?", "more"))
    chat = converse(server, loop, *(f"word {n}." for n in range(55)))
    page = f"/admin/desk/conversation/{chat.session_id}/"
    latest = server.admin.get(page).text
    assert "word 5." in latest and "word 4." not in latest and "?before=13" in latest
    assert "word 4." in server.admin.get(f"{page}?before=13").text


def test_the_home_page_links_to_what_is_waiting(server):
    converse(server, refund(), "x")
    assert "/admin/desk/inboxitem/?tray=approvals" in server.admin.get("/admin/").text


@pytest.mark.parametrize("page", LISTS)
def test_a_list_needs_a_sign_in_and_survives_odd_queries(server, page):
    url = f"/admin/desk/{page}/"
    assert "/admin/login/" in server.anonymous.get(url).headers["Location"]
    for query in ["bot=nobody", "after=x", f"after={'9' * 40}&days=-1&tray=x&status=x&search=%25"]:
        assert server.admin.get(f"{url}?{query}", follow_redirects=True).status_code == 200


@pytest.mark.parametrize("page", LISTS)
def test_a_list_opens_before_there_is_a_bot(admin_client, page):
    assert admin_client.get(f"/admin/desk/{page}/").status_code == 200


def test_a_transfer_leaves_an_entry_with_the_bot_that_opened_it(server):
    second = server.create_bot(refund(), name="Refunds")
    flow = chain(start(), node("approval", title="Let in"), end(endType="transfer", transferToBotId=second))
    first = server.create_bot(flow, name="Reception")
    chat = converse(server, first)
    server.create(f"/api/approvals/{entries(server, chat)[0]['id']}/decide", approved=True)
    chat.turn("A lamp")
    assert [entry["botId"] for entry in entries(server, chat, status="all")] == [first, second]
    assert [entry["title"] for entry in entries(server, chat, status="all", botId=first)] == ["Let in"]
    assert "Approval · Reception" in server.admin.get("/admin/desk/inboxitem/?tray=closed").text
    for page in (f"?bot={first}", f"{chat.session_id}/"):
        assert "Reception → Refunds" in server.admin.get(f"/admin/desk/conversation/{page}").text


def test_a_conversation_keeps_its_bots_name_when_a_newer_bot_takes_the_id(server):
    bot = server.create_bot(SURVEY, name="Old <survey>")
    chat = converse(server, bot, "Ada")
    assert server.editor.delete(f"/api/bots/{bot}").is_success
    assert server.create_bot(SURVEY, id=bot, name="New survey") == bot
    html = server.admin.get(f"/admin/desk/conversation/{chat.session_id}/").text
    assert "Old &lt;survey&gt;" in html and "New survey" not in html
