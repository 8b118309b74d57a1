from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.desk.samples import SURVEY, converse, entries, refund
from tests.support.api import Answer
from tests.support.conversations import data_of
from tests.support.flows import ask, chain, condition, draw, end, node, say, start, tool
from tests.support.waiting import wait_for


def counted(server, path):
    def once_counted():
        data = data_of(server.editor.get(f"/api/bots/{path}/analytics"))
        return None if data["uncountedTurns"] else data

    return wait_for(once_counted)


def traffic(server, bot, version=1):
    return counted(server, f"{bot}/versions/{version}")


def totals(server, bot, *measures):
    days = counted(server, bot)["days"]
    return [sum(day[measure] for day in days) for measure in measures]


def by_node(report, measure):
    return {name: counts[measure] for name, counts in report["nodes"].items() if counts[measure]}


def by_edge(report):
    return {(edge["source"], edge["exit"], edge["target"]): edge["count"] for edge in report["edges"]}


def test_drop_offs_repeats_and_completion(server):
    bot = server.create_bot(SURVEY)
    converse(server, bot, "Ada", "old", "older", "36")
    converse(server, bot, "Bo", "/cancel")
    slow = converse(server, bot)
    server.preview(SURVEY).turn()
    report = traffic(server, bot)
    assert report["sessions"] == 3
    assert by_node(report, "visits") == {"node1": 3, "node2": 3, "node3": 2, "node4": 1}
    assert by_node(report, "dropOffs") == {"node2": 1, "node3": 1}
    assert by_node(report, "repeats") == {"node3": 2}
    assert totals(server, bot, "conversations", "completed", "turns") == [3, 1, 9]

    slow.say("Cy"), slow.say("9"), slow.say(restart=True), slow.say("Cy"), slow.say("9")
    assert by_node(traffic(server, bot), "dropOffs") == {"node3": 1}
    assert totals(server, bot, "conversations", "completed") == [3, 2]


def test_going_back_or_starting_over_is_no_drop_off(server):
    bot = server.create_bot(SURVEY)
    converse(server, bot, "Ada", "go back", "Ida", "36")
    converse(server, bot, "Bo", "start over", "Bob", "7")
    assert by_node(traffic(server, bot), "dropOffs") == {}


def test_every_edge_into_a_join_is_counted_and_only_the_arm_taken(server):
    flow = draw(
        "go -> left -> meet -> test.true -> done",
        "go -> right -> meet",
        "test.false -> done",
        go=start(),
        left=say("Left"),
        right=say("Right"),
        meet=tool("lookUp", {"text": "x"}),
        test=condition("missing", "exists"),
        done=end(),
    )
    bot = server.create_bot(flow)
    converse(server, bot)
    edges = by_edge(traffic(server, bot))
    assert edges.pop(("test", "true", "done")) == 0
    assert len(edges) == 6 and set(edges.values()) == {1}


def test_an_error_is_counted_with_the_route_that_it_took(server, api):
    call = node("http", url=api.on("/", Answer(status=400)))
    routed = draw("go -> call -> done", "call.error -> done", go=start(), call=call, done=end())
    routed, unrouted = server.create_bot(routed), server.create_bot(chain(start(), call, end()))
    converse(server, routed), converse(server, unrouted)
    assert by_node(traffic(server, routed), "errors") == {"call": 1}
    assert by_edge(traffic(server, routed)) == {
        ("go", None, "call"): 1,
        ("call", None, "done"): 0,
        ("call", "error", "done"): 1,
    }
    assert totals(server, unrouted, "failures", "completed") == [1, 0]


def test_waiting_for_an_operator_is_timed_but_is_no_drop_off(server):
    bot = server.create_bot(refund())
    converse(server, bot, "still open")
    [entry] = entries(server, converse(server, bot, "decided"))
    server.editor.post(f"/api/approvals/{entry['id']}/decide", json={"approved": False})
    report = traffic(server, bot)
    assert by_node(report, "dropOffs") == {} and report["nodes"]["check"]["averageWaitSeconds"] >= 0
    assert by_edge(report)["check", "rejected", "no"] == 1


def test_each_version_and_each_sub_flow_has_its_own_counts(server):
    inner = server.create_bot(chain(start(), ask("Size?", "size")))
    outer = server.create_bot(chain(start(), node("triggerFlow", botId=inner), end()))
    converse(server, outer)
    assert server.editor.put(f"/api/bots/{outer}", json={"_visualFlow": SURVEY}).is_success
    assert traffic(server, outer, 2) == {"sessions": 0, "nodes": {}, "edges": [], "uncountedTurns": 0}
    assert (
        by_node(traffic(server, inner), "dropOffs")
        == by_node(traffic(server, outer), "dropOffs")
        == {"node2": 1}
    )
    assert server.editor.get(f"/api/bots/{outer}/versions/3/analytics").status_code == 404


def test_tokens_add_up(server, model):
    bot = server.create_bot(provider="openai", model="any")
    chat = server.talk(bot)
    chat.say("Hello"), chat.say("Again")
    turns = data_of(server.editor.get(f"/api/sessions/{chat.session_id}/turns"))
    replies = [call["result"] for turn in turns for visit in turn["visits"] for call in visit["calls"]]
    measures = ("inputTokens", "outputTokens")
    assert totals(server, bot, *measures) == [sum(reply[name] for reply in replies) for name in measures]
    assert len(replies) == 2


def test_a_turn_that_is_still_running_is_counted_once_it_has_finished(server):
    bot = server.create_bot(
        chain(start(), tool("recordAsync", {"text": "slow count", "seconds": 1.5}), end())
    )
    with ThreadPoolExecutor() as pool:
        pool.submit(converse, server, bot)
        wait_for(lambda: server.tool_calls("slow count"))
        converse(server, SURVEY)
        counted = traffic(server, bot)["sessions"]
        # On a busy machine the turn may be over by now.
        assert counted == 0 or data_of(server.editor.get(f"/api/sessions?botId={bot}&status=ended"))
    assert by_node(traffic(server, bot), "visits") == {"node1": 1, "node2": 1, "node3": 1}


def test_two_processes_that_write_and_count_at_once_count_each_turn_once(server):
    bot = server.create_bot(SURVEY)
    with server.peer() as peer, ThreadPoolExecutor(8) as pool:
        clients = [server.editor, peer.client(server.token)]

        def talk_and_look(number):
            converse(server, bot, "Ada", "36", client=clients[number % 2])
            data_of(clients[number % 2].get(f"/api/bots/{bot}/analytics"))

        list(pool.map(talk_and_look, range(60)))
    assert totals(server, bot, "conversations", "completed", "turns") == [60, 60, 180]
    assert set(by_edge(traffic(server, bot)).values()) == {60}


def test_a_turn_that_commits_after_one_with_a_higher_id_is_counted(new_server, postgres):
    psycopg = pytest.importorskip("psycopg")
    with postgres.database() as url, new_server(DATABASE_URL=url) as server, psycopg.connect(url) as slow:
        bot = server.create_bot(SURVEY)
        converse(server, bot)
        rest = "version, status, at, event, summary, messages, visits, undo"
        slow.execute(
            f"INSERT INTO chat_turn (session_id, seq, {rest}) SELECT session_id, 99, {rest} FROM chat_turn"
        )
        converse(server, bot)
        assert data_of(server.editor.get(f"/api/bots/{bot}/analytics"))["uncountedTurns"]
        slow.commit()
        assert totals(server, bot, "turns") == [3]
