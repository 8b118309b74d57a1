"""The validator's verdict on a graph, as the server's refusals and warnings."""

from typing import NamedTuple

import msgspec
from django.conf import settings

from bots import references
from bots.models import Bot
from bots.refusals import Refusal
from bots.scripts import sandbox
from flows import steps
from flows.engine.values import Json, JsonObject

# A run can do without these: it begins at the first node, and finishes where the edges do.
TOLERATED = ("no_start", "no_end")


class _Setting(NamedTuple):
    kind: str
    name: str
    node_id: None = None
    label: str = ""


def check_size(graph: Json) -> None:
    size = len(msgspec.json.encode(graph))
    if size > settings.LIMITS.flow_bytes:
        limit = settings.LIMITS.describe("flow_bytes")
        raise Refusal(413, "too_large", f"The flow has {size:,} bytes: {limit}.")


def validate(graph: Json) -> steps.Report:
    return steps.validate(graph, sandbox)


def require_valid(graph: Json, tolerated: tuple[str, ...] = TOLERATED) -> steps.Report:
    report = validate(graph)
    errors = [issue for issue in report.errors if issue.code not in tolerated]
    if errors:
        others = f" ({len(errors) - 1} more in `issues`.)" if len(errors) > 1 else ""
        message = f"The flow has errors. {errors[0].message}{others}"
        raise Refusal(400, "invalid_flow", message, issues=[issue.as_json() for issue in errors])
    return report


def warnings(bot: Bot, report: steps.Report | None = None) -> list[JsonObject]:
    """What to tell whoever saved `bot`. `report` is that of its newest graph, if already made."""
    uses: list[references.Use] = [
        *(_Setting("knowledgeBase", name) for name in bot.knowledge_bases),
        *(_Setting("mcpServer", name) for name in bot.mcp_servers),
    ]
    issues = []
    if bot.is_flow and bot.flow.latest:
        report = report or validate(bot.flow.latest.graph)
        issues = [issue.as_json() for issue in (*report.errors, *report.warnings)]
        uses += report.references
    if not bot.is_flow or bot.assist:
        uses.append(_Setting("provider", ""))
    named = {use.name for use in uses if use.kind == "tool"}
    uses += [_Setting("tool", name) for name in bot.tools if name not in named]
    return issues + references.warnings(uses, bot.provider)
