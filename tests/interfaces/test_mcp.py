"""/mcp, with the official client."""

from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError

from tests.interfaces.front_ends import approve
from tests.support.conversations import data_of
from tests.support.flows import ask, chain, end, node, say, start, tool
from tests.support.waiting import TIMEOUT

GREETER = chain(start(), ask("Name?", "name"), end("Hi {{name}}"))
TESTS = [{"name": "Greets", "turns": [{"open": True}, {"user": "Ann", "bot": "Hi Ann"}]}]
LISTING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@asynccontextmanager
async def connect(server, token=None, **options):
    headers = {"Authorization": f"Bearer {token or server.token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=TIMEOUT, trust_env=False) as http,
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http), **options) as client,
    ):
        yield client


async def use(client, name, /, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refused(client, name, /, **arguments):
    result = await client.call_tool(name, arguments)
    assert result.is_error
    return result.structured_content["error"]


def test_the_example_in_the_manual_runs(server, run_example):
    assert run_example("mcp.md", server) == f"Passed: 1\nReview it at {server.url}/admin/builder/welcome/\n"
    assert server.admin.get("/admin/builder/welcome/").status_code == 200


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_bot_is_a_tool_that_keeps_a_conversation(server, chat_token, mode):
    flow = chain(start(), ask("Size?", "size", inputType="choice", options=["S", "L"]), end("One {{size}}"))
    name = f"chat_{server.create_bot(flow, description='Sells shirts')}"
    async with connect(server, chat_token, mode=mode) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools[name].description.startswith("Sells shirts")
        first = await client.call_tool(name, {"message": "Hi"})
        session_id = first.structured_content["sessionId"]
        assert first.content[0].text == "Size?\n\n- S\n- L"
        assert session_id in first.content[1].text
    async with connect(server, chat_token, mode=mode) as client:
        assert (await use(client, name, message="L", sessionId=session_id))["response"] == "One L"


async def test_a_repeated_message_id_runs_nothing(server):
    flow = chain(node("input"), tool("record", {"text": "{{sys.sessionId}}"}), say("Done"), node("output"))
    name = f"chat_{server.create_bot(flow)}"
    async with connect(server) as client:
        call = {"message": "Go", "sessionId": name, "messageId": "one"}
        assert await use(client, name, **call) == await use(client, name, **call)
    assert len(server.tool_calls(name)) == 1


async def test_what_was_said_during_a_pause_comes_with_the_next_result(server):
    flow = chain(start(), node("approval"), say("Approved."), ask("IBAN?", "iban"), end("{{iban}}"))
    name = f"chat_{server.create_bot(flow)}"
    async with connect(server) as client:
        session_id = (await use(client, name))["sessionId"]
        approve(server, session_id)
        assert (await use(client, name, message="Well?", sessionId=session_id))[
            "response"
        ] == "Approved.\n\nIBAN?"
        assert (await use(client, name, message="NO93", sessionId=session_id))["response"] == "NO93"


async def test_an_agent_builds_tests_and_saves_a_flow_for_an_operator_to_publish(server):
    async with connect(server) as client:
        assert "userInput" in [step["type"] for step in (await use(client, "list_steps"))["steps"]]
        [step] = (await use(client, "list_steps", types=["userInput"]))["steps"]
        assert "saveAsVariable" in step["schema"]["properties"]
        assert "record" in [row["name"] for row in (await use(client, "list_references"))["tools"]]
        assert (await use(client, "test_flow", **(await use(client, "describe_tests"))["example"]))[
            "passed"
        ] == 1

        checked = await use(
            client, "check_flow", flow=chain(start(), node("userInptu"), tool("recrod"), end())
        )
        assert [issue["code"] for issue in checked["errors"]] == ["unknown_type"]
        assert "unknown_reference" in [issue["code"] for issue in checked["warnings"]]
        wrong = chain(start(), ask("Name?", "name"), end("Hello {{name}}"))
        assert (await use(client, "test_flow", flow=wrong, tests=TESTS))["results"][0]["failure"]["turn"] == 2

        saved = await use(client, "save_draft", botId="drafted", flow=GREETER, tests=TESTS, name="Drafted")
        assert (saved["version"], saved["liveVersion"], saved["issues"]) == (1, None, [])
        draft = await use(client, "read_draft", botId="drafted")
        assert (draft["flow"], draft["tests"], draft["url"]) == (GREETER, TESTS, saved["url"])
        assert (await use(client, "test_flow", botId="drafted"))["passed"] == 1
        assert (await refused(client, "chat_drafted"))["code"] == "not_published"

        data_of(server.editor.post("/api/bots/drafted/versions/1/publish", json={}))
        assert (await use(client, "chat_drafted"))["response"] == "Name?"


async def test_saving_changes_nothing_that_is_live(server):
    bot, prompt_bot, other = server.create_bot(GREETER), server.create_bot(), chain(start(), end("Closed"))
    async with connect(server) as client:
        for arguments, code in [
            ({"botId": bot}, "already_exists"),
            ({"botId": bot, "baseVersion": 7}, "stale_version"),
            ({"botId": bot, "baseVersion": 1, "publish": True}, "invalid_request"),
            ({"botId": bot, "baseVersion": 1, "provider": "gemini"}, "forbidden"),
            ({"botId": bot, "baseVersion": 1, "tests": [{"name": "No turns"}]}, "invalid_tests"),
            ({"botId": prompt_bot, "baseVersion": 0}, "not_a_flow_bot"),
        ]:
            assert (await refused(client, "save_draft", flow=other, **arguments))["code"] == code
        saved = await use(client, "save_draft", botId=bot, flow=other, baseVersion=1)
    assert (saved["version"], saved["liveVersion"]) == (2, 1)
    assert server.talk(bot).say("Hi") == ["Name?"]


async def test_only_an_editor_builds_and_a_viewer_does_not_chat(server, chat_token, viewer_token):
    bot = server.create_bot(GREETER)
    async with connect(server, chat_token) as client:
        assert all(tool.name.startswith("chat_") for tool in (await client.list_tools()).tools)
        assert (await refused(client, "read_draft", botId=bot))["code"] == "forbidden"
    async with connect(server, viewer_token) as client:
        assert (await client.list_tools()).tools == []
        assert (await refused(client, f"chat_{bot}"))["code"] == "forbidden"


async def test_bad_calls_are_told_why(server):
    name = f"chat_{server.create_bot(GREETER)}"
    async with connect(server) as client:
        for tool_name, arguments, cause in [
            (name, {"text": "Hi"}, "unknown field `text`"),
            (name, {"sessionId": "a b"}, "`sessionId` must be"),
            (name, {"message": "x" * 40_000}, "40,000 characters"),
            ("list_steps", {"types": ["userInptu"]}, '"userInput"'),
            ("read_draft", {"botId": "no\0body"}, "No bot has"),
            ("save_draft", {"botId": "no spaces", "flow": GREETER}, "id"),
            ("save_draft", {"botId": "shapeless", "flow": {}}, "`nodes` and `edges`"),
            ("test_flow", {"flow": GREETER}, "no tests"),
        ]:
            assert cause in (await refused(client, tool_name, **arguments))["message"]
        with pytest.raises(MCPError, match="no tool"):
            await client.call_tool("chat_nobody", {})


def test_the_gate_stands_before_the_sdk(server):
    assert server.anonymous.post("/mcp", json=LISTING).status_code == 401
    assert server.admin.post("/mcp", json=LISTING).status_code == 401
    assert (
        server.editor.post("/mcp", json=LISTING, headers={"Origin": "https://example.com"}).status_code == 403
    )
    assert server.editor.get("/mcp").status_code == 405
    assert server.editor.post("/mcp", content=b"{").json()["error"]["code"] == -32700
    assert server.editor.post("/mcp", json=LISTING).json()["result"]["tools"]
