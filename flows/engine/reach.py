"""Loops and reachability, on nodes numbered from 0. A set of nodes is a bit mask."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

Successors: TypeAlias = Callable[[int], Sequence[int]]
Search: TypeAlias = Callable[[Iterable[int], Successors], dict[int, int | None]]


def components(roots: Iterable[int], successors: Successors) -> Iterator[list[int]]:
    """The strongly connected components, each after all that it leads to (Tarjan's algorithm)."""
    low: dict[int, int] = {}
    stack: list[int] = []
    finished = 1 << 62
    for root in roots:
        if root in low:
            continue
        low[root] = 0
        stack.append(root)
        trail = [(root, 0, iter(successors(root)))]
        while trail:
            node, depth, pending = trail[-1]
            for target in pending:
                if target not in low:
                    low[target] = len(stack)
                    trail.append((target, len(stack), iter(successors(target))))
                    stack.append(target)
                    break
                low[node] = min(low[node], low[target])
            else:
                trail.pop()
                if low[node] == depth:
                    component = stack[depth:]
                    del stack[depth:]
                    low.update(dict.fromkeys(component, finished))
                    yield component
                else:
                    low[trail[-1][0]] = min(low[trail[-1][0]], low[node])


def closure(roots: Iterable[int], successors: Successors) -> dict[int, int]:
    """For each node that `roots` lead to, the nodes that it can reach, itself included."""
    reach: dict[int, int] = {}
    for component in components(roots, successors):
        mask = 0
        for node in component:
            mask |= 1 << node
            for target in successors(node):
                mask |= reach.get(target, 0)
        reach.update(dict.fromkeys(component, mask))
    return reach


def search(roots: Iterable[int], successors: Successors) -> dict[int, int | None]:
    """Every node that `roots` lead to, nearest first, with the node that it was reached from."""
    came_from: dict[int, int | None] = dict.fromkeys(roots)
    queue = deque(came_from)
    while queue:
        node = queue.popleft()
        for target in successors(node):
            if target not in came_from:
                came_from[target] = node
                queue.append(target)
    return came_from


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def path_to(node: int, came_from: dict[int, int | None]) -> list[int]:
    path = [node]
    while (earlier := came_from[path[-1]]) is not None:
        path.append(earlier)
    return path[::-1]
