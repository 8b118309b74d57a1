"""What only a real server and a real browser show."""

from jsonschema import validate
from playwright.sync_api import expect

from tests.bots.samples import HELLO, saying


def test_a_body_sent_in_chunks_is_read(server):
    bot = server.create_bot()
    response = server.editor.put(f"/api/bots/{bot}", content=iter([b'{"name": ', b'"Chunked"}']))
    assert response.json()["data"]["name"] == "Chunked"


def test_an_operator_creates_and_archives_a_prompt_bot(server, admin_page):
    admin_page.goto("/admin/bots/bot/")
    admin_page.get_by_role("link", name="Create Bot").first.click()
    admin_page.get_by_role("link", name="Prompt bot Tell").click()
    admin_page.locator("#id_name").fill("Ship's Parrot")
    admin_page.get_by_label("System prompt").fill("Talk like a pirate.")
    admin_page.get_by_text("Language", exact=True).click()
    admin_page.get_by_label("Apology").fill("Arr, no.")
    admin_page.get_by_role("button", name="Save").click()
    expect(admin_page.get_by_text(f"{server.url}/chat/ships-parrot")).to_be_visible()
    bot = server.editor.get("/api/bots/ships-parrot").json()["data"]
    assert (bot["systemPrompt"], bot["wording"]) == ("Talk like a pirate.", {"apology": "Arr, no."})

    admin_page.get_by_role("link", name="Archive").click()
    admin_page.get_by_role("button", name="Archive").click()
    expect(admin_page.get_by_text("is archived")).to_be_visible()


def test_an_operator_rolls_back(server, admin_page):
    bot = server.create_bot(HELLO, name="Rolled back")
    server.editor.put(f"/api/bots/{bot}", json={"_visualFlow": saying("Howdy")})
    admin_page.goto("/admin/")
    admin_page.get_by_role("link", name="Rolled back").click()
    admin_page.get_by_role("button", name="Publish version 1").click()
    expect(admin_page.get_by_text("v2 unpublished")).to_be_visible()
    assert server.talk(bot).say("Hi") == ["Hello"]


def test_the_api_reference_loads_from_this_host_alone(page):
    page.goto("/api/docs")
    expect(page.get_by_text("Make a version live")).to_be_visible()


def test_the_schema_describes_a_turn(server):
    schema = server.anonymous.get("/api/schema").json()
    turn = schema["paths"]["/api/chat"]["post"]
    body = {"botId": server.create_bot(HELLO), "message": "Hi", "messageId": "first"}
    reply = server.editor.post("/api/chat", json=body).json()
    for value, described in [(body, turn["requestBody"]), (reply, turn["responses"]["200"])]:
        validate(value, described["content"]["application/json"]["schema"] | schema)


def test_the_schema_describes_what_a_chat_window_reads(server):
    schema = server.anonymous.get("/api/schema").json()
    answer = schema["paths"]["/api/chat/bots/{botId}"]["get"]["responses"]["200"]
    described = answer["content"]["application/json"]["schema"]
    reply = server.anonymous.get(f"/api/chat/bots/{server.create_bot(HELLO, public=True)}").json()
    validate(reply, described)
    assert reply["data"].keys() == described["properties"]["data"]["properties"].keys()
