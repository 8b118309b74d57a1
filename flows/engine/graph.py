"""A flow, compiled: parsed steps and the edges at each exit."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flows.engine.issues import Issue
from flows.engine.outcomes import ERROR
from flows.engine.reach import Search, closure, components, search
from flows.engine.values import JsonObject

if TYPE_CHECKING:
    from flows.engine.step import Step

# Each fork in a loop has a table of its own, with an entry for every node.
_MOST_REMEMBERED = 50_000


class Node:
    step: "Step[Any]"

    def __init__(self, graph: "Graph", node_id: str, data: JsonObject) -> None:
        self.graph = graph
        self.id = node_id
        self.index = len(graph.nodes)
        self.data = data
        label = data.get("label")
        self.label = label.strip()[:200] if isinstance(label, str) and label.strip() else node_id
        self.routes: dict[str, list[Node]] = {}
        # The tools that this node's model may call.
        self.offers: list[Node] = []

    def targets(self, exit_name: str) -> Sequence["Node"]:
        return self.routes.get(exit_name, ())

    def normal_targets(self) -> list["Node"]:
        """Where it can lead without failing."""
        return [target for name, targets in self.routes.items() if name != ERROR for target in targets]

    def issue(self, code: str, message: str, field: str | None = None) -> Issue:
        return Issue(code, f'Node "{self.label}": {message}', self.id, field)


class Graph:
    """Versions never change, so one Graph serves every session on its version."""

    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        # What compiling found wrong. A graph with problems can be validated, and never runs.
        self.problems: list[Issue] = []
        self._reach: dict[int | None, dict[int, int]] = {}

    @cached_property
    def listed(self) -> list[Node]:
        return list(self.nodes.values())

    @cached_property
    def entry(self) -> Node:
        return next((node for node in self.listed if node.step.is_entry), self.listed[0])

    @cached_property
    def successors(self) -> list[list[int]]:
        """Where a branch can go from each node, error routes included."""
        return [[t.index for targets in node.routes.values() for t in targets] for node in self.listed]

    @cached_property
    def leads_to(self) -> list[list[int]]:
        """As `successors`, with the tools that a model may call."""
        return [self.successors[node.index] + [tool.index for tool in node.offers] for node in self.listed]

    @cached_property
    def looping(self) -> int:
        """The mask of the nodes that lie on a loop."""
        found = components(range(len(self.listed)), self.successors.__getitem__)
        return sum(1 << n for group in found for n in group if len(group) > 1 or n in self.successors[n])

    def describe(self, path: Sequence[int]) -> str:
        """A path for a message, with its middle left out if it is long."""
        shown = [*path[:4], None, *path[-4:]] if len(path) > 9 else path
        return " → ".join("…" if index is None else f'"{self.listed[index].label}"' for index in shown)

    def reach(self, fork: Node) -> dict[int, int]:
        """What each node after `fork` can reach without passing it. Coming back to it is not passing it."""
        key = fork.index if self.looping >> fork.index & 1 else None
        if key not in self._reach:
            if len(self._reach) * len(self.listed) > _MOST_REMEMBERED:
                self._reach.clear()
            roots = range(len(self.listed)) if key is None else [key, *self.successors[key]]
            self._reach[key] = closure(roots, lambda node: () if node == key else self.successors[node])
        return self._reach[key]

    def meeting(self, fork: Node, targets: Sequence[Node], search: Search = search) -> Node | None:
        """The nearest step after the targets of a fork that all of them lead to."""
        reach, shared = self.reach(fork), -1
        for target in targets:
            shared &= reach[target.index]
        if len(targets) == 1:
            shared &= ~(1 << targets[0].index)
        beyond = search([targets[0].index], lambda at: () if shared >> at & 1 else self.successors[at])
        found = [node for node in beyond if shared >> node & 1]
        return self.listed[max(found, key=lambda node: reach[node].bit_count())] if found else None
