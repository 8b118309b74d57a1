"""Loops that could never stop, and loops in which branches could not tell when to meet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from flows.engine.graph import Graph, Node
from flows.engine.issues import Issue
from flows.engine.reach import components, members, path_to, search
from flows.engine.validation.effort import Effort, Exhausted


def errors(graph: Graph) -> Iterator[Issue]:
    yield from _cycles(graph)
    if not graph.looping:
        return
    effort = Effort()
    for node in graph.listed:
        try:
            for targets in node.routes.values():
                if len(targets) > 1 and (issue := _fork_issue(graph, node, targets, effort)):
                    yield issue
        except Exhausted:
            message = "the flow has too many branches in loops to check. Move some into a sub-flow."
            yield node.issue("too_complex", message)
            return


def _cycles(graph: Graph) -> Iterator[Issue]:
    def onward(index: int) -> Sequence[int]:
        return () if graph.listed[index].step.breaks_loops else graph.leads_to[index]

    for group in components(range(len(graph.listed)), onward):
        first = min(group)
        if len(group) > 1 or first in onward(first):
            inside = defaultdict(tuple, {index: tuple(onward(index)) for index in group})
            route = graph.describe([first, *path_to(first, search(onward(first), inside.__getitem__))])
            advice = "A loop must pass a Condition, a Switch, a question or a Sleep of more than 5 s."
            yield Issue("cycle", f"Cycle detected: {route}. {advice}", graph.listed[first].id)


def _fork_issue(graph: Graph, fork: Node, targets: Sequence[Node], effort: Effort) -> Issue | None:
    reach = effort.reach(graph, fork)
    # Only steps in a loop can be trouble or, if the fork itself is in one, any.
    suspect = -1 if graph.looping >> fork.index & 1 else graph.looping
    seen = shared = 0
    for target in targets:
        shared |= seen & reach[target.index]
        seen |= reach[target.index]
    starts = [target.index for target in targets if reach[target.index] & shared & suspect]
    if len(starts) > 2:
        before = effort.search(starts, lambda index: () if shared >> index & 1 else graph.successors[index])
        if sum(shared >> index & 1 for index in before) == 1:
            # All of them first meet at one step, so what holds for one pair holds for all together.
            return _pair_issue(graph, fork, starts, shared, effort)
    for one, other in combinations(starts, 2):
        effort.spend(1)
        both = reach[one] & reach[other]
        if both & suspect and (issue := _pair_issue(graph, fork, [one, other], both, effort)):
            return issue
    return None


def _pair_issue(graph: Graph, fork: Node, starts: list[int], shared: int, effort: Effort) -> Issue | None:
    """What is wrong with branches of a fork, which can each reach the nodes in `shared`."""
    reach = graph.reach(fork)

    def until(stops: int) -> dict[int, int | None]:
        return effort.search(starts, lambda index: () if stops >> index & 1 else graph.successors[index])

    back = 1 << fork.index
    first_meetings = [index for index in until(shared | back) if shared >> index & 1]
    if any(reach[start] & back for start in starts):
        # A step where both must meet lies on every way back, so also on the shortest.
        on_the_way = first_meetings if len(first_meetings) == 1 else path_to(fork.index, until(back))
        candidates = (step for step in on_the_way if shared >> step & 1)
        if not any(step == fork.index or fork.index not in until(1 << step | back) for step in candidates):
            message = "a branch can come back here before it has met the others. Let them meet first."
            return fork.issue("loop_over_fork", message)

    meetings = sum(1 << index for index in first_meetings)
    for one in first_meetings:
        for other in members(reach[one] & meetings):
            effort.spend(1)
            if other != one and reach[other] >> one & 1:
                steps = " and ".join(f'"{graph.listed[index].label}"' for index in (one, other))
                message = f"its branches enter one loop at both {steps}. Lead them to the same step."
                return fork.issue("joins_in_one_loop", message)
    return None
