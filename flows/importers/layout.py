"""Places on the canvas for a flow that has none: from top to bottom, with branches side by side."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from flows.engine.values import JsonObject

COLUMN = 304
ROW = 176
# The canvas widens a node by up to this much for each of its exits.
EXIT_WIDTH = 130


def lay_out(nodes: list[JsonObject], edges: list[JsonObject]) -> None:
    """Sets each node's `position`. The first node is the entry; what it cannot reach goes below the rest."""
    children: dict[str, dict[str, None]] = {node["id"]: {} for node in nodes}
    for edge in edges:
        children[edge["source"]][edge["target"]] = None
    exits = {node["id"]: len(node["data"].get("cases", ())) + 1 for node in nodes}
    places: dict[str, tuple[int, int]] = {}
    top = 0
    for order in _parts(children):
        placed = _place(order, children, exits, top)
        top = max(row for _, row in placed.values()) + 2
        places |= placed
    for node in nodes:
        column, row = places[node["id"]]
        node["position"] = {"x": column * COLUMN, "y": row * ROW}


def _parts(children: dict[str, dict[str, None]]) -> Iterator[list[str]]:
    """The nodes below each root, in an order in which only the edges that close a loop point backwards."""
    seen: set[str] = set()
    targets = {child for found in children.values() for child in found}
    for root in sorted(children, key=targets.__contains__):
        if root in seen:
            continue
        seen.add(root)
        finished, stack = [], [(root, reversed(children[root]))]
        while stack:
            child = next((child for child in stack[-1][1] if child not in seen), None)
            if child is None:
                finished.append(stack.pop()[0])
            else:
                seen.add(child)
                stack.append((child, reversed(children[child])))
        yield finished[::-1]


def _place(
    order: list[str], children: dict[str, dict[str, None]], exits: dict[str, int], top: int
) -> dict[str, tuple[int, int]]:
    rank = {node: number for number, node in enumerate(order)}
    below = {node: [child for child in children[node] if rank.get(child, -1) > rank[node]] for node in order}
    above: dict[str, list[str]] = defaultdict(list)
    rows = dict.fromkeys(order, top)
    for node in order:
        for child in below[node]:
            above[child].append(node)
            rows[child] = max(rows[child], rows[node] + 1)

    columns: dict[str, int] = {}
    # The first row of each column that no node, and no edge on its way down, has taken.
    free_from: dict[int, int] = defaultdict(int)
    for node in sorted(order, key=rows.__getitem__):
        span = math.ceil(exits[node] * EXIT_WIDTH / COLUMN)
        wanted = min((columns[parent] for parent in above[node]), default=0)
        columns[node] = column = next(
            at for at in count(wanted) if all(free_from[at + more] <= rows[node] for more in range(span))
        )
        for more in range(span):
            free_from[column + more] = rows[node] + 1
        free_from[column] = max([rows[node] + 1, *(rows[child] for child in below[node])])
    return {node: (columns[node], rows[node]) for node in order}
