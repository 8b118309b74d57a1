"""The one validator. It serves the canvas, the builder's routes, saving and the command line."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from flows.engine.graph import Graph
from flows.engine.issues import Issue, Reference
from flows.engine.scripts import Scripts
from flows.engine.validation import dataflow, loops, schemas, shape
from flows.engine.values import JsonObject

_MOST_FROM_A_CHECK = 1000


@dataclass(frozen=True)
class Report:
    errors: list[Issue]
    warnings: list[Issue]
    references: list[Reference]
    # For the builder's completion: `{node id: {"writes": [variables]}}`.
    nodes: JsonObject
    # The bot settings that the entry node holds.
    start_settings: JsonObject

    @property
    def valid(self) -> bool:
        return not self.errors


def check(graph: Graph, scripts: Scripts) -> Report:
    errors = _first(
        graph.problems,
        shape.errors(graph),
        _syntax_errors(graph, scripts),
        schemas.errors(graph),
        loops.errors(graph),
    )
    if not graph.nodes:
        return Report(errors, [], [], {}, {})
    needs = [(node, need) for node in graph.listed for need in dict.fromkeys(node.step.needs())]
    return Report(
        errors,
        _first(shape.warnings(graph), dataflow.warnings(graph)),
        [Reference(need.kind, need.name, node.id, node.label) for node, need in needs],
        {node.id: {"writes": list(node.step.writes())} for node in graph.listed},
        graph.entry.step.config.bot_settings(),
    )


def _first(*checks: Iterable[Issue]) -> list[Issue]:
    return [issue for issues in checks for issue in islice(issues, _MOST_FROM_A_CHECK)]


def _syntax_errors(graph: Graph, scripts: Scripts) -> Iterator[Issue]:
    found = [(node, field, snippet) for node in graph.listed for field, snippet in node.step.snippets()]
    problems = scripts.check([snippet for _, _, snippet in found]) if found else []
    for (node, field, snippet), problem in zip(found, problems, strict=True):
        if problem:
            yield node.issue("bad_config", f"the {snippet.kind} does not compile. {problem}", field)
