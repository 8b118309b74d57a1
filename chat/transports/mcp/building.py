"""An editor's tools, with which an agent drafts a flow. Nothing here changes what a live bot does."""

from collections.abc import Callable
from inspect import cleandoc
from typing import Annotated, Any, get_type_hints

from channels.db import database_sync_to_async
from django.conf import settings
from django.urls import reverse

from bots import directory, graphs, publishing, references
from bots.api.builder import PICKERS
from bots.api.serializers import BotSerializer, read_change
from bots.models import Bot
from bots.refusals import Refusal
from chat.testing import format, runner
from chat.testing.cast import Cast, stored_bots
from chat.transports.mcp.tools import Arguments, Client, Result, Tool, about
from flows import templates
from flows.engine.errors import did_you_mean
from flows.engine.values import JsonObject
from flows.steps import catalog

FLOW = about(
    '{"nodes": [{"id", "type", "data"}], "edges": [{"id", "source", "target", "sourceHandle"}]}. '
    "`type` is a step's, `data` holds its fields, and `sourceHandle` names the exit that an edge leaves by, "
    "if not the normal one. Fields take {{variable}} placeholders. Positions are optional."
)
TESTS = about("Flow tests; see describe_tests.")

TOOLS: dict[str, Tool] = {}

Function = Callable[[Any, Client], JsonObject]


def tool(title: str, *, read_only: bool = True) -> Callable[[Function], Function]:
    """Offers a function under its own name. Its docstring is what the agent reads."""

    def register(function: Function) -> Function:
        async def run(arguments: Arguments, client: Client) -> Result:
            # Tests may take a minute, so not on the threads that turns need.
            return Result(await database_sync_to_async(function, thread_sensitive=False)(arguments, client))

        name, description = function.__name__, cleandoc(function.__doc__ or "")
        TOOLS[name] = Tool(name, title, description, get_type_hints(function)["arguments"], run, read_only)
        return function

    return register


class StepsWanted(Arguments):
    types: Annotated[list[str], about("The steps to give in full.")] = []


@tool("List the steps")
def list_steps(arguments: StepsWanted, client: Client) -> JsonObject:
    """Lists the steps that a flow's nodes can be. With `types`, gives the JSON Schema of their fields."""
    steps = {entry["type"]: entry for entry in catalog.entries()}
    for name in arguments.types:
        if name not in steps:
            raise Refusal(404, "not_found", f'No step is called "{name[:100]}".{did_you_mean(name, steps)}')
    if arguments.types:
        return {"steps": [steps[name] for name in arguments.types]}
    brief = ("type", "category", "description", "exits")
    return {"steps": [{key: entry[key] for key in brief} for entry in steps.values()]}


@tool("List what a flow can use")
def list_references(arguments: Arguments, client: Client) -> JsonObject:
    """Lists the bots, tools, providers, knowledge bases, MCP servers and secrets that nodes can name."""
    return {key: references.rows(kind) for key, kind in PICKERS.items()}


@tool("Describe flow tests")
def describe_tests(arguments: Arguments, client: Client) -> JsonObject:
    """Gives the JSON Schema of a bot's flow tests, and an example of a flow with a test."""
    example = templates.all()[0]
    return {"schema": format.json_schema(), "example": {"flow": example.flow, "tests": example.tests[:1]}}


class BotWanted(Arguments):
    bot_id: str


@tool("Read a draft")
def read_draft(arguments: BotWanted, client: Client) -> JsonObject:
    """Gives a bot's settings, its newest flow, published or not, its tests, and the flow's `version`."""
    bot = _stored(arguments.bot_id)
    body = dict(BotSerializer(bot).data)
    return {"flow": body.pop("_visualFlow"), **body, "url": _link(bot, client)}


class Check(Arguments):
    flow: Annotated[JsonObject, FLOW]
    bot_id: Annotated[str | None, about("The stored bot whose provider the flow would use.")] = None


@tool("Check a flow")
def check_flow(arguments: Check, client: Client) -> JsonObject:
    """Finds a flow's errors and warnings, each with its node and its fix. Stores nothing."""
    graphs.check_size(arguments.flow)
    report = graphs.validate(arguments.flow)
    provider = (
        _stored(arguments.bot_id).provider if arguments.bot_id else report.start_settings.get("provider")
    )
    unknown = references.warnings(report.references, provider or "")
    errors, warnings = ([issue.as_json() for issue in found] for found in (report.errors, report.warnings))
    return {"valid": report.valid, "errors": errors, "warnings": warnings + unknown}


class Trial(Arguments):
    bot_id: Annotated[str | None, about("A stored bot, which supplies whatever is left out.")] = None
    flow: Annotated[JsonObject | None, FLOW] = None
    tests: Annotated[list[JsonObject] | None, TESTS] = None


@tool("Test a flow")
def test_flow(arguments: Trial, client: Client) -> JsonObject:
    """Plays flow tests, and reports failures, transcripts and coverage. Calls and stores nothing."""
    if arguments.bot_id is None and arguments.flow is None:
        raise Refusal(400, "invalid_request", "Give a `flow`, or the `botId` of a stored one.")
    body = dict(BotSerializer(_stored(arguments.bot_id)).data) if arguments.bot_id else _new_bot("Draft")
    body |= _given(_visualFlow=arguments.flow, tests=arguments.tests)
    if not (tests := runner.readable(body.get("tests", []))):
        raise Refusal(400, "invalid_tests", "There are no tests to run. Give some as `tests`.")
    return runner.run(Cast.of(*directory.draft(body), stored_bots()), tests).as_json()


class Draft(Arguments):
    bot_id: Annotated[str, about("A slug. A new one makes a new bot.")]
    flow: Annotated[JsonObject, FLOW]
    tests: Annotated[list[JsonObject] | None, TESTS] = None
    base_version: Annotated[int | None, about("For a stored bot: the `version` that you read or saved.")] = (
        None
    )
    name: Annotated[str | None, about("Of a new bot.")] = None
    description: Annotated[str | None, about("Of a new bot.")] = None
    provider: Annotated[str | None, about("Of a new bot, if its steps use a model.")] = None
    model: Annotated[str | None, about("Of a new bot. Leave it out for the provider's default.")] = None


@tool("Save a draft", read_only=False)
def save_draft(arguments: Draft, client: Client) -> JsonObject:
    """Saves a flow as a bot's newest version without publishing it. `tests` replaces the bot's tests.

    Give the user the `url` of the result, where they can review the flow and publish it.
    """
    stored = _find(arguments.bot_id)
    own = _given(**{name: getattr(arguments, name) for name in ("name", "description", "provider", "model")})
    if stored:
        _check_editable(stored, arguments, own)
    body = {} if stored else _new_bot(arguments.bot_id) | own | {"id": arguments.bot_id}
    body |= _given(_visualFlow=arguments.flow, tests=arguments.tests, baseVersion=arguments.base_version)
    author = client.visitor.caller.name if client.visitor.caller else ""
    bot, report = publishing.save(stored, read_change(body | {"publish": False}, stored), author)
    saved = BotSerializer(bot).data
    result = {"botId": bot.slug, "version": saved["version"], "liveVersion": saved["liveVersion"]}
    return result | {"issues": graphs.warnings(bot, report), "url": _link(bot, client)}


def _check_editable(bot: Bot, draft: Draft, own: JsonObject) -> None:
    """A bot's settings have no drafts: a change to them would be live at once."""
    if not bot.is_flow:
        message = f'"{bot.slug}" is a prompt bot, which a flow would replace. Choose another `botId`.'
        raise Refusal(409, "not_a_flow_bot", message)
    if draft.base_version is None:
        message = f'"{bot.slug}" exists. To change it, read it and send its `version` as `baseVersion`.'
        raise Refusal(409, "already_exists", message)
    for name, value in own.items():
        if value != getattr(bot, name):
            message = f"A stored bot's `{name}` is changed in the admin, since the change is live at once."
            raise Refusal(403, "forbidden", message)


def _stored(bot_id: str) -> Bot:
    if bot := _find(bot_id):
        return bot
    raise Refusal(404, "not_found", f'No bot has the id "{bot_id[:100]}". list_references lists them.')


def _find(bot_id: str) -> Bot | None:
    # PostgreSQL refuses to compare text that has a NUL in it.
    return Bot.objects.active().filter(slug=bot_id).first() if bot_id.isprintable() else None


def _new_bot(name: str) -> JsonObject:
    return {"name": name, "metadata": {"isVisualBuilder": True}}


def _given(**values: object) -> JsonObject:
    return {name: value for name, value in values.items() if value is not None}


def _link(bot: Bot, client: Client) -> str | None:
    return client.origin + reverse("builder", args=[bot.slug]) if settings.VISUAL_EDITOR else None
