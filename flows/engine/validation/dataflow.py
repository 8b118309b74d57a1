"""Variables that are read on some path before anything has set them."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from flows.engine.errors import did_you_mean
from flows.engine.graph import Graph, Node
from flows.engine.issues import Issue
from flows.engine.outcomes import ERROR
from flows.engine.reach import members, path_to, search
from flows.engine.step import ANYTHING
from flows.engine.validation.effort import Effort, Exhausted
from flows.engine.values import RESERVED_NAMES

# Finding a path and a near name costs a search each, so only this many warnings get them.
_MOST_EXPLAINED = 25
_MOST_FOLLOWED = 10_000


def warnings(graph: Graph) -> Iterator[Issue]:
    # These are advice, which a flow that is too tangled to follow goes without.
    with suppress(Exhausted):
        yield from _warnings(graph, Effort())


def _warnings(graph: Graph, effort: Effort) -> Iterator[Issue]:
    reads = [list(dict.fromkeys(_variables_read(node))) for node in graph.listed]
    followed = islice(dict.fromkeys(name for names in reads for name in names), _MOST_FOLLOWED)
    bits = {name: 1 << n for n, name in enumerate(followed)}
    if not bits:
        return
    written = [list(node.step.writes()) for node in graph.listed]
    sets = [-1 if ANYTHING in names else sum({bits.get(name, 0) for name in names}) for names in written]
    at_joins = _set_by_other_branches(graph, sets, effort)

    def onward(index: int, unset: int) -> Iterator[tuple[int, int]]:
        """Where a node leads, with the variables that may still be unset there."""
        node = graph.listed[index]
        for name, targets in node.routes.items():
            failed = name == ERROR or name in node.step.exits_without_writes
            for target in targets:
                yield target.index, unset & ~(0 if failed else sets[index]) & ~at_joins[target.index]
        for tool in node.offers:
            yield tool.index, unset

    unset_at = {graph.entry.index: sum(bits.values())}
    queue = deque(unset_at)
    while queue:
        index = queue.popleft()
        effort.spend(1 + len(graph.leads_to[index]))
        for target, unset in onward(index, unset_at[index]):
            if unset & ~unset_at.get(target, 0):
                unset_at[target] = unset_at.get(target, 0) | unset
                queue.append(target)

    known = dict.fromkeys(variable for names in written for variable in names)

    def explain(node: Node, name: str) -> str:
        if name not in known:
            return f"but nothing sets it.{did_you_mean(name, known)} Set it, or pass it in `variables`."
        came_from = search(
            [graph.entry.index], lambda at: [to for to, unset in onward(at, bits[name]) if unset]
        )
        return f"before anything sets it, on the path {graph.describe(path_to(node.index, came_from))}."

    found = (
        (n, name)
        for n in graph.listed
        for name in reads[n.index]
        if unset_at.get(n.index, 0) & bits.get(name, 0)
    )
    for number, (node, name) in enumerate(found):
        reason = explain(node, name) if number < _MOST_EXPLAINED else "before anything sets it."
        yield node.issue("unset_variable", f'reads the variable "{name}" {reason}')


def _variables_read(node: Node) -> Iterator[str]:
    for path in node.step.reads():
        if path[0] == "session_storage" and len(path) > 1:
            yield path[1]
        elif path[0] not in RESERVED_NAMES:
            yield path[0]


def _set_by_other_branches(graph: Graph, sets: list[int], effort: Effort) -> list[int]:
    """For each node, what branches that meet there bring along."""
    brought = [0] * len(sets)
    for fork in graph.listed:
        for targets in fork.routes.values():
            if len(targets) < 2:
                continue
            reach, before = effort.reach(graph, fork), 0
            if meeting := graph.meeting(fork, targets, effort.search):
                for target in targets:
                    before |= reach[target.index] & ~reach[meeting.index]
                effort.spend(before.bit_count())
                for index in members(before):
                    brought[meeting.index] |= sets[index]
    return brought
