from concurrent.futures import ThreadPoolExecutor

from tests.desk.samples import converse, entries, refund, staff, support
from tests.support.api import Answer
from tests.support.conversations import data_of
from tests.support.flows import chain, end, node, start, tool


def decide(client, entry, **body):
    return client.post(f"/api/approvals/{entry['id']}/decide", json={"approved": True, **body})


def test_a_decision_records_who_when_and_why(server):
    chat = converse(server, refund(), "a cold pizza")
    [entry] = data_of(server.editor.get("/api/approvals", params={"sessionId": chat.session_id}))
    assert (entry["title"], entry["nodeId"]) == ("Refund: a cold pizza", "check")
    assert data_of(decide(server.admin, entry, comment="Fair"))["response"] == "Refunded by admin: Fair"
    [closed] = entries(server, chat, status="all")
    assert (closed["status"], closed["closedBy"], closed["comment"]) == ("approved", "admin", "Fair")
    assert closed["closedAt"] and entries(server, chat) == []


def test_of_simultaneous_decisions_one_counts(server):
    [entry] = entries(server, converse(server, refund(), "x"))
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(lambda n: decide(server.editor, entry, approved=n % 2 == 0), range(6))
    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 5


def test_opening_links_and_bad_requests_decide_nothing(server):
    chat = converse(server, refund(), "x")
    [entry] = entries(server, chat)
    assert server.admin.get(f"/api/approvals/{entry['id']}/decide?approved=true").status_code == 405
    assert server.admin.get(f"/admin/desk/inboxitem/{entry['id']}/?approved=true").status_code == 200
    assert server.editor.post(f"/api/approvals/{entry['id']}/decide", json={}).status_code == 400
    assert decide(server.editor, entry, approved="perhaps").status_code == 400
    assert decide(server.editor, entry, comment="x" * 200_000).status_code == 413
    assert server.editor.post(f"/api/inbox/{entry['id']}/dismiss").status_code == 409
    assert server.editor.post(f"/api/inbox/{entry['id']}/retry").status_code == 409
    assert entries(server, chat) == [entry]


def test_an_entry_for_a_group_is_for_its_members_superusers_and_editor_tokens(server):
    member, editor = staff(server, member=["Finance"], editor=["Editors"])
    bot = server.create_bot(refund(group="Finance"))
    for allowed in (member, server.admin, server.editor):
        [entry] = entries(server, converse(server, bot, "x"))
        assert "Finance" in decide(editor, entry).json()["error"]["message"]
        assert "Approve<" not in editor.get(f"/admin/desk/inboxitem/{entry['id']}/").text
        assert decide(allowed, entry).is_success

    [anyones] = entries(server, converse(server, refund(), "x"))
    assert (decide(member, anyones).status_code, decide(editor, anyones).status_code) == (403, 200)

    session = f"/api/sessions/{converse(server, support(group='Finance'), 'Ada').session_id}"
    for action in ("reply", "release"):
        statuses = [
            who.post(f"{session}/{action}", json={"text": "Hi"}).status_code for who in (editor, member)
        ]
        assert statuses == [403, 200]
    assert member.delete(session).status_code == 403


def test_the_bot_is_silent_until_the_conversation_is_handed_back(server):
    chat = converse(server, support(), "Ada")
    session = f"/api/sessions/{chat.session_id}"
    assert chat.say("Hello?") == []
    for text, status in [(" ", 400), ("x" * 200_000, 413), ("Sam here", 200)]:
        assert server.editor.post(f"{session}/reply", json={"text": text}).status_code == status
    assert data_of(server.editor.post(f"{session}/release"))["response"] == "Bye"
    assert [m["text"] for m in chat.messages() if m["role"] == "operator"] == ["Sam here"]
    assert server.editor.post(f"{session}/reply", json={"text": "Wait"}).status_code == 409
    assert [entry["status"] for entry in entries(server, chat, status="all")] == ["released"]


def test_an_escalation_that_was_taken_over_is_handed_back_not_dismissed(server):
    chat = converse(server, chain(start(), end("I will fetch someone.", endType="escalate")))
    [entry] = entries(server, chat, kind="escalation")
    assert server.editor.post(f"/api/sessions/{chat.session_id}/reply", json={"text": "Hi"}).is_success
    assert server.editor.post(f"/api/inbox/{entry['id']}/dismiss").status_code == 409
    assert server.editor.post(f"/api/sessions/{chat.session_id}/release").is_success
    assert entries(server, chat) == []


def test_a_failed_run_is_retried_from_its_failed_step(server, api):
    url = api.on("/stock", Answer(status=400), {"left": 3})
    flow = chain(
        start(), tool("record", {"text": "once only"}), node("http", url=url), end("{{input.body.left}}")
    )
    chat = converse(server, flow)
    [entry] = entries(server, chat)
    assert (entry["kind"], entry["canRetry"]) == ("failed", True)
    assert data_of(server.editor.post(f"/api/inbox/{entry['id']}/retry"))["response"] == "3"
    assert len(server.tool_calls("once only")) == 1
    assert server.editor.post(f"/api/inbox/{entry['id']}/retry").status_code == 409


def test_failures_that_the_conversation_has_left_behind_can_only_be_dismissed(server, api):
    chat = converse(
        server, chain(start(), node("http", url=api.on("/", Answer(status=400)))), "again", "more"
    )
    first, second, third = entries(server, chat)
    assert [entry["canRetry"] for entry in (first, second, third)] == [False, False, True]
    assert server.editor.post(f"/api/inbox/{first['id']}/retry").json()["error"]["code"] == "moved_on"
    assert data_of(server.editor.post(f"/api/inbox/{first['id']}/dismiss"))["status"] == "dismissed"
    assert data_of(server.editor.post("/api/inbox/dismiss-failed", json={"upTo": second["id"]}))["dismissed"]
    assert entries(server, chat) == [third]
