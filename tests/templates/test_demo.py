import json

import pytest

from flows import templates
from tests.support.conversations import data_of
from tests.support.server import Server
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def demo(stand_ins):
    with Server("--demo", **stand_ins) as started:
        yield started


def last_words(demo, bot, *messages):
    chat = demo.talk(bot, client=demo.anonymous)
    return [chat.say(message) for message in (None, *messages)][-1][-1]


def test_each_template_is_a_public_bot_with_nothing_missing(demo):
    bots = data_of(demo.editor.get("/api/bots"))
    assert {bot["id"] for bot in bots if bot["public"]} == set(templates.IDS)
    for bot in templates.IDS:
        assert data_of(demo.editor.put(f"/api/bots/{bot}", json={}))["warnings"] == []
        assert demo.create("/api/flow-tests/run", bot={"id": bot})["failed"] == 0


def test_the_demo_tools_carry_the_templates_to_their_ends(demo):
    assert "Your order number is" in last_words(demo, "pizza", "veggie", "small", "1", "pickup", "yes")
    patient = ("Pediatrics", "Ada Moreno", "ada@example.com")
    weekend = ("saturday", "10am", "yes")
    assert "reference is A-" in last_words(demo, "clinic", *patient, *weekend, "tuesday", "10am", "yes")
    lead = ("Sam", "sam@example.com", "skip", "80", "pricing", "skip", "yes")
    assert "within one working day" in last_words(demo, "lead-form", *lead)
    assert "reference is R-" in last_words(demo, "refund", "10043", "It never arrived", "yes")
    assert "has to approve" in last_words(demo, "refund", "10042", "It never arrived", "yes")


def test_the_research_team_works_from_its_notes(demo, model):
    documents = "/api/knowledge-bases/research-notes/documents"
    wait_for(lambda: {each["status"] for each in data_of(demo.editor.get(documents))} == {"ready"}, 60)
    demo.editor.put("/api/bots/research-team", json={"provider": "openai"})
    plan = {"tasks": [{"specialist": "analyst", "brief": "Count the thefts"}], "text": ""}
    model.will(json.dumps(plan), "Three.", "Three were stolen.")
    assert last_words(demo, "research-team", "How many cargo bikes were stolen?") == "Three were stolen."
    assert "all from Riverside" in str(model.requests[1])

    assert demo.create("/api/bots/research-team/replay")["same"] == 1
    (session,) = data_of(demo.editor.get("/api/sessions", params={"botId": "research-team"}))
    test = demo.create("/api/flow-tests/from-session", sessionId=session["sessionId"])
    assert demo.create("/api/flow-tests/run", bot={"id": "research-team", "tests": [test]})["passed"] == 1
    assert len(model.requests) == 3


def test_the_home_page_offers_the_pizza_bot_first_and_its_chat_page_names_no_tool(demo):
    assert "/chat/pizza" in demo.admin.get("/admin/").text.partition("curl")[0]
    assert "Order a pizza" in (page := demo.anonymous.get("/chat/pizza").text) and "createOrder" not in page


def test_a_restart_keeps_edits_and_brings_nothing_back(demo):
    demo.editor.put("/api/bots/pizza", json={"name": "Luigi's"})
    for path in ("bots/clinic", "bots/research-writer", "knowledge-bases/research-notes"):
        data_of(demo.editor.delete(f"/api/{path}"))
    before = data_of(demo.editor.get("/api/bots"))
    demo.restart()
    assert data_of(demo.editor.get("/api/bots")) == before
    assert data_of(demo.editor.get("/api/knowledge-bases")) == []


def test_a_template_can_be_published_without_the_demo(server):
    for template in templates.all():
        assert server.create_bot(template.flow, tests=template.tests)
