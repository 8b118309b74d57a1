"""Anyone may have a flow validated, so the checks that grow faster than the flow work to a budget."""

from collections.abc import Iterable

from flows.engine.graph import Graph, Node
from flows.engine.reach import Successors, search


class Exhausted(Exception):
    pass


class Effort:
    """Counted in looks at a node or an edge. A flow drawn by hand needs a few thousand."""

    def __init__(self) -> None:
        self.left = 1_000_000

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise Exhausted

    def search(self, roots: Iterable[int], successors: Successors) -> dict[int, int | None]:
        found = search(roots, successors)
        self.spend(sum(1 + len(successors(node)) for node in found))
        return found

    def reach(self, graph: Graph, fork: Node) -> dict[int, int]:
        if graph.looping >> fork.index & 1:
            self.spend(len(graph.listed) + sum(map(len, graph.successors)))
        return graph.reach(fork)
