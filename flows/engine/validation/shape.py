"""Where a flow begins and ends, and what in it can never be used."""

from collections.abc import Iterator

from flows.engine.compiler import Broken
from flows.engine.errors import did_you_mean
from flows.engine.graph import Graph
from flows.engine.issues import Issue
from flows.engine.outcomes import ERROR
from flows.engine.reach import search

# The canvas writes it on every node.
_CANVAS_FIELDS = {"nodeType"}
_MOST_UNKNOWN_FIELDS = 10


def errors(graph: Graph) -> Iterator[Issue]:
    entries = [node for node in graph.listed if node.step.is_entry]
    if not entries:
        yield Issue("no_start", "The flow has no Start or Input node. Add one.")
    for node in entries[1:]:
        yield node.issue("many_starts", f'the flow already begins at "{entries[0].label}". Keep one.')
    if not any(node.step.is_end for node in graph.listed):
        yield Issue("no_end", "The flow has no End or Output node. Add one.")


def warnings(graph: Graph) -> Iterator[Issue]:
    reached = search([graph.entry.index], graph.leads_to.__getitem__)
    reached_normally = {t.index for node in graph.listed for t in [*node.normal_targets(), *node.offers]}
    for node in graph.listed:
        if node.index not in reached:
            yield node.issue("unreachable", "no path leads here from the start. Connect it, or delete it.")
        elif node.index not in reached_normally and node is not graph.entry:
            yield node.issue("dead_end", "only an error route leads here. For a fallback, that is fine.")
        elif not node.step.is_terminal and node.routes.keys() <= {ERROR}:
            yield node.issue("dead_end", "nothing follows it, so its branch finishes here. Connect it.")

        if not isinstance(node.step, Broken):
            known = node.step.config.spellings()
            unknown = [name for name in node.data if name not in known and name not in _CANVAS_FIELDS]
            for name in unknown[:_MOST_UNKNOWN_FIELDS]:
                message = f'"{name[:100]}" is no field of this step, and does nothing.'
                yield node.issue("unknown_field", message + did_you_mean(name, known), name[:100])
