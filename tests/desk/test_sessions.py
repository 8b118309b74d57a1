import pytest

from tests.desk.samples import SURVEY, converse, refund
from tests.support.conversations import data_of
from tests.support.flows import ask, chain, draw, end, node, set_variables, start


def test_a_session_tells_where_its_run_stands(server):
    chat = converse(server, SURVEY, "Ada", "old", sessionId="+tel:1.5@a=b_c-d")
    assert chat.session()["context"]["_flowState"] == {
        "currentNodeId": "node3",
        "visitedNodes": ["node1", "node2", "node3"],
        "variables": {"name": "Ada"},
        "iterationCount": 3,
    }
    chat.turn("36")
    assert chat.session()["context"]["_flowState"]["currentNodeId"] == "node4"
    chat.turn(restart=True)
    assert chat.session()["context"]["_flowState"]["visitedNodes"] == ["node1", "node2"]


def test_variables_include_what_a_waiting_branch_wrote(server):
    flow = draw(
        "go -> mine -> why -> done",
        "go -> check -> done",
        go=start(),
        mine=set_variables(side="left"),
        why=ask("Why?", "why"),
        check=node("approval"),
        done=end(),
    )
    assert converse(server, flow).variables() == {"side": "left"}


def test_the_list_is_filtered_and_paged_and_has_no_previews(server):
    bot = server.create_bot(SURVEY)
    ended, first, second = converse(server, bot, "A", "1"), converse(server, bot), converse(server, bot)
    preview = server.preview(SURVEY)
    preview.turn()

    def ids(**filters):
        return [session["id"] for session in data_of(server.editor.get("/api/sessions", params=filters))]

    assert ids(botId=bot, status="ended") == [ended.session_id]
    assert second.session_id in ids() and preview.session_id not in ids()
    assert ids(botId="nobody") == ids(offset="9" * 30) == []
    page = server.editor.get("/api/sessions", params={"botId": bot, "limit": 2}).json()
    rest = server.editor.get(page["next"]).json()
    assert [s["id"] for s in page["data"] + rest["data"]] == [c.session_id for c in (second, first, ended)]
    assert "next" not in rest
    assert server.editor.get("/api/sessions?status=asleep").status_code == 400


def test_a_transferred_session_is_listed_under_each_bot_that_it_has_had(server):
    def passing_to(bot, variable):
        return server.create_bot(
            chain(start(), ask("Well?", variable), end(endType="transfer", transferToBotId=bot))
        )

    last = server.create_bot(SURVEY)
    middle = passing_to(last, "topic")
    first = passing_to(middle, "wish")
    older, moved, newer = converse(server, first), converse(server, first, "a", "b"), converse(server, first)
    for bot, chats in [(first, [newer, moved, older]), (middle, [moved]), (last, [moved])]:
        ids = [chat.session_id for chat in chats]
        assert [s["id"] for s in data_of(server.editor.get(f"/api/sessions?botId={bot}"))] == ids
        assert [row["sessionId"] for row in data_of(server.editor.get(f"/api/bots/{bot}/results"))] == ids
        page = server.admin.get("/admin/desk/conversation/", params={"bot": bot, "search": moved.session_id})
        assert f"/{moved.session_id}/" in page.text
    assert ",wish,topic," in server.editor.get(f"/api/bots/{first}/results/csv").text
    assert server.editor.delete(f"/api/sessions/{moved.session_id}").is_success
    assert data_of(server.editor.get(f"/api/sessions?botId={middle}")) == []


def test_turns_carry_their_trace_and_the_version_of_each_step(server):
    inner = server.create_bot(chain(start(), set_variables(size="large")))
    outer = server.create_bot(chain(start(), node("triggerFlow", botId=inner), ask("Name?", "name"), end()))
    chat = converse(server, outer, "Ada")
    first, second = data_of(server.editor.get(f"/api/sessions/{chat.session_id}/turns"))
    assert (first["botId"], first["version"], first["status"]) == (outer, 1, "waiting")
    assert [(visit["botId"], visit["wrote"]) for visit in first["visits"] if visit["wrote"]] == [
        (inner, {"size": "large"})
    ]
    assert second["event"] == {"kind": "message", "text": "Ada"}
    assert [message["text"] for message in second["messages"]] == ["Ada", "Bye"]
    assert [(v["nodeId"], v["from"], v["resumed"]) for v in second["visits"]] == [
        ("node3", "node2", True),
        ("node4", "node3", False),
    ]


def test_a_token_lets_a_stranger_into_that_session(server):
    chat = converse(server, SURVEY)
    token = data_of(server.editor.post(f"/api/sessions/{chat.session_id}/token"))["sessionToken"]
    body = {"sessionId": chat.session_id, "message": "Ada"}
    assert server.anonymous.post("/api/chat", json=body).status_code == 401
    assert server.anonymous.post("/api/chat", json=body | {"sessionToken": token}).is_success


def test_erasing_leaves_the_counts_and_nothing_else(server):
    bot = server.create_bot(refund())
    chat = converse(server, bot, "a very private reason")
    assert data_of(server.editor.get(f"/api/bots/{bot}/versions/1/analytics"))
    assert server.editor.delete(f"/api/sessions/{chat.session_id}").is_success
    assert server.editor.get(f"/api/sessions/{chat.session_id}").status_code == 404
    everything = server.run("dumpdata", "chat", "desk").stdout
    assert "very private" not in everything and chat.session_id not in everything
    assert "desk.versioncounts" in everything


@pytest.mark.parametrize("path", ["", "/turns"])
def test_an_unknown_session_is_404(server, path):
    assert server.editor.get(f"/api/sessions/none{path}").json()["error"]["code"] == "unknown_session"
