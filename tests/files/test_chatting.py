"""`flow chat`."""

from pathlib import Path

from tests.support.flows import ask, chain, draw, end, node, say, start, tool


def test_one_person_plays_the_user_and_the_operator(flow, write):
    graph = chain(
        start(),
        ask("Size?", "size", options=["Small", "Large"]),
        node("approval", title="A {{size}} one"),
        say("Approved: {{input.approval.comment}}"),
        node("sleep", seconds=3600),
        node("handoff"),
        end("Bye"),
    )
    typed = ["large", "/vars", "perhaps", "yes enjoy", "", "Anything else?", ""]
    status, out, _ = flow("chat", write(graph), typed=typed)
    assert status == 0
    in_order = [
        "bot> Size?\n     [Small] [Large]",
        'approve "A Large one"?',
        "size = Large",
        "bot> Approved: enjoy",
        "sleeping for 1:00:00",
        "> Anything else?",
        "bot> Bye\n(The conversation has ended.)",
    ]
    assert sorted(in_order, key=out.index) == in_order


def test_a_time_out_can_be_skipped_to_and_a_failure_names_its_node(flow, write):
    graph = draw(
        "go -> ask -> done",
        "ask.timeout -> late -> broken -> done",
        go=start(),
        ask=ask("There?", "reply", timeoutSeconds=600),
        late=say("Too late\x1b[2J"),
        broken=node("code", script="null.x"),
        done=end(),
    )
    out = flow("chat", write(graph), typed=["/wait"]).out
    assert "bot> Too late[2J\n" in out
    assert "(Failed with script_error at node broken: " in out


def test_calls_are_real_and_need_no_data_folder(new_server, write, api, model):
    shell = new_server()
    model.will("A fine choice")
    graph = chain(
        start(),
        tool("record", {"text": "from the terminal"}),
        node("http", url=api.on("/menu", {"dish": "soup"}), saveResultAs="menu"),
        node("llm", provider="openai", prompt="Praise {{menu.dish}}"),
        end("{{input.text}}: {{menu.dish}}"),
    )
    assert "bot> A fine choice: soup" in shell.run("flow", "chat", Path(write(graph)).resolve()).stdout
    assert len(shell.tool_calls("from the terminal")) == 1
    assert not shell.data.exists()


def test_stored_tools_and_bots_come_from_the_data_folder(server, write, api):
    server.create("/api/tools", name="terminalMenu", method="GET", url=api.on("/menu", {"dish": "soup"}))
    stored = server.create_bot(
        chain(start(), tool("terminalMenu", saveResultAs="menu"), end("{{menu.dish}}"))
    )
    graph = chain(start(), node("triggerFlow", botId=stored), end())
    assert "bot> soup" in server.run("flow", "chat", Path(write(graph)).resolve()).stdout
