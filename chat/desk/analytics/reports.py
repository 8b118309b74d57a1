"""Reading the counts: a bot's days, and the traffic on a version's nodes and edges."""

from collections.abc import Iterator
from datetime import timedelta

from django.utils import timezone

from bots.models import Bot
from chat.desk.analytics.rollup import StoredTraffic
from chat.desk.analytics.tally import NodeCounts, Traffic
from chat.desk.models import DayCounts
from flows.engine.graph import Graph, Node
from flows.engine.outcomes import NORMAL
from flows.engine.values import JsonObject
from flows.models import FlowVersion
from flows.steps import compile_flow
from flows.steps.trigger_flow import TriggerFlow


def days(bot: Bot, count: int) -> list[DayCounts]:
    """The last `count` days, oldest first, with those on which nothing happened."""
    first = timezone.now().date() - timedelta(days=count - 1)
    stored = {row.day: row for row in DayCounts.objects.filter(bot=bot, day__gte=first)}
    every_day = (first + timedelta(days=offset) for offset in range(count))
    return [stored.get(day) or DayCounts(bot=bot, day=day) for day in every_day]


def traffic(version: FlowVersion) -> JsonObject:
    counted = StoredTraffic()[version.pk]
    # A draft that has never run may not even compile.
    graph = compile_flow(version.graph) if counted.sessions else Graph()
    return {
        "sessions": counted.sessions,
        "nodes": {node.id: _node(node, counted.at(node.id)) for node in graph.listed},
        "edges": list(_edges(graph, counted)),
    }


def _node(node: Node, counts: NodeCounts) -> JsonObject:
    # Other steps wait too, and more than once, but not for the user.
    waits_for_user = node.step.asks or isinstance(node.step, TriggerFlow)
    return {
        "visits": counts.visits,
        "dropOffs": counts.drop_offs if waits_for_user else 0,
        "repeats": counts.repeats if node.step.asks else 0,
        "errors": counts.errors,
        "averageMs": round(counts.ms / max(counts.visits, 1), 2),
        "averageWaitSeconds": round(counts.wait_seconds / counts.waits, 2) if counts.waits else None,
    }


def _edges(graph: Graph, counted: Traffic) -> Iterator[JsonObject]:
    """Counted at both ends: a coordinator takes only some edges, and two exits may share a target."""
    for node in graph.listed:
        for name, targets in [*node.routes.items(), (NORMAL, node.offers)]:
            for target in targets:
                count = counted.at(target.id).arrived.get(node.id, 0)
                if targets is not node.offers:
                    count = min(count, counted.at(node.id).left.get(name, 0))
                yield {"source": node.id, "target": target.id, "exit": name or None, "count": count}
