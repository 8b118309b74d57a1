import asyncio
import gzip
import json
import os
import signal
import sys
from dataclasses import replace

import pytest
from mcp import types
from mcp.server import Server

from bots import cache
from bots.database import in_database
from bots.mcp import client, configured
from bots.mcp.models import McpServer
from bots.outbound.models import Secret
from flows.engine.calls import McpCall
from flows.engine.errors import StepError
from tests.mcp import warehouse
from tests.support.api import Answer


async def call(name, key="key-1", **arguments):
    return await client.call(McpCall("warehouse", name, arguments), key)


async def failure(name, **arguments):
    with pytest.raises(StepError) as caught:
        await call(name, **arguments)
    return caught.value


async def shipping(remote, item):
    """A slow call that has reached the server."""
    task = asyncio.create_task(call("ship", item=item, seconds=30))
    async with asyncio.timeout(20):
        while item not in remote.shipped:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return task


async def test_a_listing_describes_each_tool(remote):
    tools = {tool.name: tool for tool in await client.list_tools("warehouse")}
    assert (tools["count"].description, tools["count"].parameters["required"]) == (
        "How many of an item there are.",
        ["item"],
    )
    assert tools["count"].idempotent and not tools["ship"].idempotent


async def test_every_page_of_tools_is_listed_and_remembered(store):
    async def page(context, parameters):
        number = int(parameters.cursor or 0)
        tool = types.Tool(name=f"tool{number}", input_schema={"type": "object"})
        return types.ListToolsResult(tools=[tool], next_cursor=str(number + 1) if number < 2 else None)

    remote = await in_database(store, make=lambda _: Server("paged", on_list_tools=page))
    assert [tool.name for tool in await client.list_tools("warehouse")] == ["tool0", "tool1", "tool2"]
    remote.requests.clear()
    assert len(await client.list_tools("warehouse")) == 3 and not remote.requests


async def test_a_result_is_what_the_tool_returned(remote):
    assert await call("count", item="tea") == {"tea": 9007199254740993}
    assert await call("count", item="result") == {"result": 9007199254740993}
    assert await call("ship", item="crème") == "Shipped crème"
    assert await call("repeat", text="007") == "007"


async def test_a_call_carries_its_own_idempotency_key_and_nothing_else_does(remote):
    await asyncio.gather(*(call("ship", key, item="tea") for key in "abc"))
    await call("ship", "d", item="jam")
    await client.list_tools("warehouse", fresh=True)
    keys = [headers["idempotency-key"] for headers in remote.requests if "idempotency-key" in headers]
    assert sorted(keys) == list("abcd")


async def test_a_url_may_redirect_within_its_server(store):
    remote = await in_database(store)
    await in_database(McpServer.objects.create, slug="slashed", url=remote.url + "/")
    assert await client.call(McpCall("slashed", "ship", {"item": "tea"}), "key-2") == "Shipped tea"
    assert remote.requests[-1]["idempotency-key"] == "key-2"


async def test_a_tool_that_fails_says_why(remote):
    error = await failure("count", item="unicorn")
    assert (error.code, error.uncertain) == ("tool_error", False) and "no unicorns" in error.message


async def test_an_unknown_tool_or_server_suggests_a_name(remote):
    error = await failure("shipp")
    assert error.code == "unknown_tool" and 'Did you mean "ship"?' in error.message
    with pytest.raises(StepError, match='Did you mean "warehouse"'):
        await client.list_tools("warehose")


async def test_a_slow_or_cancelled_call_holds_up_no_other(remote):
    slow = await shipping(remote, "piano")
    assert await call("ship", item="tea") == "Shipped tea"
    slow.cancel()
    assert await call("ship", item="jam") == "Shipped jam"
    assert len({each["mcp-session-id"] for each in remote.requests if "mcp-session-id" in each}) == remote.old


async def test_a_restart_between_calls_goes_unnoticed(remote):
    await call("ship", item="tea")
    await asyncio.to_thread(remote.stop)
    remote.start()
    assert await asyncio.gather(call("ship", item="jam"), call("ship", item="jam")) == ["Shipped jam"] * 2
    assert remote.shipped == ["tea", "jam", "jam"]


async def test_a_call_that_a_crash_cuts_off_is_uncertain_and_not_sent_again(remote):
    slow = await shipping(remote, "piano")
    await asyncio.to_thread(remote.stop)
    with pytest.raises(StepError) as caught:
        await slow
    assert (caught.value.code, caught.value.uncertain) == ("connection_failed", True)

    error = await failure("ship", item="tea")
    assert (error.code, error.uncertain, error.permanent) == ("connection_failed", False, False)

    remote.start()
    await call("ship", item="jam")
    assert remote.shipped == ["piano", "jam"]


async def test_a_result_past_the_limit_is_refused_and_the_next_call_works(remote, settings):
    settings.LIMITS = replace(settings.LIMITS, response_bytes=2_000_000)
    assert len(await call("repeat", text="x", times=1_500_000)) == 1_500_000
    error = await failure("repeat", text="x", times=2_100_000)
    assert error.code == "too_large" and "LITEBOT_MAX_RESPONSE_BYTES" in error.message
    assert await call("repeat", text="x") == "x"


async def test_a_compressed_answer_counts_as_what_it_unpacks_to(transactional_db, api, settings):
    settings.OUTBOUND_ALLOW = [api.address]
    headers = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    url = api.on("/mcp", Answer(gzip.compress(b" " * 6_000_000), headers=headers))
    await McpServer.objects.acreate(slug="warehouse", url=url)
    assert (await failure("repeat")).code == "too_large"


async def test_a_refused_sign_in_points_at_the_headers(remote):
    remote.refusal = 401
    error = await failure("ship", item="tea")
    assert "401" in error.message and "headers" in error.message and error.permanent


async def test_a_private_address_needs_allowing(remote, settings):
    settings.OUTBOUND_ALLOW = []
    assert (await failure("ship", item="tea")).code == "address_not_allowed"
    assert not remote.requests


async def test_credentials_are_sent_and_hidden_when_echoed(store):
    secret = await in_database(Secret.objects.create, name="door", value="first-value", hosts=["127.0.0.1"])
    headers = {"Authorization": "Bearer {{secret.door}}", "X-Api-Key": "written-in-the-header"}
    remote = await in_database(store, headers)
    assert await call("repeat", text="first-value written-in-the-header") == "[secret] [secret]"
    assert remote.requests[-1]["authorization"] == "Bearer first-value"

    secret.value = "second-value"
    await in_database(secret.save)
    await call("repeat", text="x")
    assert remote.requests[-1]["authorization"] == "Bearer second-value"


async def test_a_secret_for_another_host_is_not_sent(store):
    await in_database(Secret.objects.create, name="door", value="value", hosts=["shop.example"])
    remote = await in_database(store, {"Authorization": "{{secret.door}}"})
    assert (await failure("ship", item="tea")).code == "secret_not_allowed"
    assert not remote.requests


@pytest.fixture
def configure(settings, tmp_path, transactional_db):
    def write(**entry):
        settings.MCP_SERVERS_FILE = str(file := tmp_path / "servers.json")
        file.write_text(json.dumps({"mcpServers": {"warehouse": entry}}), encoding="utf-8-sig")
        cache.drop()

    return write


async def test_a_command_is_started_once_and_again_after_it_dies(configure, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ours")
    configure(type="stdio", command=sys.executable, args=[warehouse.__file__], env={"AISLE": "7"})
    first = json.loads(await call("process"))
    assert first["environment"]["AISLE"] == "7" and "OPENAI_API_KEY" not in first["environment"]
    assert json.loads(await call("process"))["id"] == first["id"]

    os.kill(first["id"], signal.SIGKILL)
    assert (await failure("crash")).uncertain
    assert await call("ship", item="tea") == "Shipped tea"


async def test_a_command_that_does_not_exist_is_named(configure, tmp_path):
    configure(command=str(tmp_path / "absent"))
    error = await failure("ship", item="tea")
    assert error.code == "connection_failed" and "No such file" in error.message


def test_a_bad_file_is_reported_at_start(configure):
    configure(args=["no command"])
    (problem,) = configured.check_file()
    assert "LITEBOT_MCP_SERVERS" in problem.msg and "`command`" in problem.msg
