"""Forks and joins.

Two branches meet at a step that both can reach from the fork where they parted without passing that fork
again. It runs once, when neither can still get there that way.

Each branch has an `order`, a list of numbers that depends only on the path that it took. Speech, questions
and variable writes follow that order, which is why timing decides none of them.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from flows.engine.graph import Graph, Node
from flows.engine.limits import Limits
from flows.engine.state import Branch, Failure, Fork, Frame, Phase
from flows.engine.values import JsonObject, as_text
from flows.engine.variables import merge_writes

# Sorts after every edge of a fork.
_AFTERWARDS = 1_000_000


def split(
    frame: Frame, branch: Branch, node: Node, exit_name: str, fork_id: int, only: dict[str, JsonObject] | None
) -> None:
    """Replaces a branch with one for each edge at an exit."""
    _leave_speech(frame, branch)
    frame.branches = [other for other in frame.branches if other is not branch]
    for arm, target in enumerate(node.targets(exit_name)):
        if only is None or target.id in only:
            forks = [*map(replace, branch.forks), Fork(fork_id, node.id, exit_name, branch.order, [arm])]
            child = Branch(
                target.id,
                branch.input if only is None else only[target.id],
                previous=node.id,
                unsaid=branch.unsaid if only is None else "",
                order=[*branch.order, arm],
                forks=forks,
                writes=dict(branch.writes),
            )
            frame.branches.append(child)
            arrive(frame, child, node.graph)


def arrive(frame: Frame, branch: Branch, graph: Graph) -> None:
    """Holds a branch at a step where others may meet it, and puts it behind them in order."""
    node = graph.nodes[branch.node]
    for fork in branch.forks:
        if rivals := _rivals(fork, node):
            later = len(graph.nodes) - graph.reach(graph.nodes[fork.node])[node.index].bit_count()
            order = [*fork.order, max(*rivals, *fork.arms), _AFTERWARDS + later, node.index]
            _leave_speech(frame, branch)
            branch.phase, branch.order = Phase.JOINING, max(branch.order, order)


def release_joins(frame: Frame, graph: Graph, limits: Limits) -> None:
    """Merges every group of branches for which nobody else can still come."""
    while group := next((g for g in _groups(frame) if not _is_awaiting(g, frame, graph)), None):
        merged = _merge(group, graph, limits)
        members = set(map(id, group))
        frame.branches = [*(branch for branch in frame.branches if id(branch) not in members), merged]
    frame.branches.sort(key=lambda branch: (branch.order, branch.phase is not Phase.DONE))


def _leave_speech(frame: Frame, branch: Branch) -> None:
    """What a branch has said keeps its place in the order when the branch itself moves."""
    if branch.held:
        frame.branches.append(Branch(branch.node, {}, Phase.DONE, order=branch.order, held=branch.held))
        branch.held = []


def _rivals(fork: Fork, node: Node) -> list[int]:
    """The other edges of a fork that lead to `node`."""
    origin = node.graph.nodes[fork.node]
    reach = node.graph.reach(origin)
    arms = enumerate(origin.targets(fork.exit))
    own, wanted = set(fork.arms), 1 << node.index
    return [arm for arm, target in arms if reach[target.index] & wanted and arm not in own]


def _parting(one: Branch, other: Branch) -> Fork | None:
    theirs = {fork.id: fork.arms for fork in other.forks}
    for fork in reversed(one.forks):
        if fork.id in theirs and set(fork.arms).isdisjoint(theirs[fork.id]):
            return fork
    return None


def _groups(frame: Frame) -> Iterator[list[Branch]]:
    """The branches that are held at a step, grouped with those that they have met there."""
    rest = [branch for branch in frame.branches if branch.phase is Phase.JOINING]
    while rest:
        group = [rest.pop(0)]
        for member in group:
            apart: list[Branch] = []
            for other in rest:
                (group if other.node == member.node and _parting(member, other) else apart).append(other)
            rest = apart
        yield group


def _is_awaiting(group: Sequence[Branch], frame: Frame, graph: Graph) -> bool:
    here = graph.nodes[group[0].node].index
    for other in frame.branches:
        if other.phase is Phase.DONE or (other.phase is Phase.JOINING and other.node == group[0].node):
            continue
        there = graph.nodes[other.node].index
        for fork in filter(None, (_parting(member, other) for member in group)):
            reach = graph.reach(graph.nodes[fork.node])
            # Two that are held at different steps of one loop would wait for each other for ever.
            gives_way = other.phase is Phase.JOINING and reach[here] >> there & 1 and here < there
            if reach[there] >> here & 1 and not gives_way:
                return True
    return False


def _merge(group: list[Branch], graph: Graph, limits: Limits) -> Branch:
    group.sort(key=lambda branch: [min(fork.arms) for fork in branch.forks])
    first, node = group[0], graph.nodes[group[0].node]
    merged = replace(first, phase=Phase.READY, order=max(branch.order for branch in group), writes={})
    merged.also_from = [branch.previous for branch in group[1:] if branch.previous]
    forks: dict[int, Fork] = {}
    for branch in group:
        merge_writes(merged.writes, branch.writes)
        for fork in branch.forks:
            known = forks.setdefault(fork.id, fork)
            if known is not fork:
                known.arms, known.met = known.arms + fork.arms, known.met + fork.met

    is_meeting = len(group) > 1
    merged.forks = []
    for _, fork in sorted(forks.items()):
        fork.arms = sorted(set(fork.arms))
        rivals = _rivals(fork, node)
        is_meeting |= not set(rivals) <= set(fork.met)
        fork.met = sorted({*fork.met, *rivals})
        if len(fork.arms) < len(graph.nodes[fork.node].targets(fork.exit)):
            merged.forks.append(fork)
    if not is_meeting:
        return merged

    text = _joined([as_text(branch.input.get("text")) for branch in group], limits)
    arrivals = {str(branch.previous): _shallow(branch.input) for branch in group}
    merged.input = (first.input if len(group) == 1 else {}) | {"text": text, "branches": arrivals}
    merged.unsaid = _joined([branch.unsaid for branch in group], limits)
    if len(text) > limits.response_bytes:
        message = f'Node "{node.label}": the joined texts are too long: {limits.describe("response_bytes")}.'
        merged.phase, merged.failure = Phase.FAILED, Failure("too_large", message, node.id)
    return merged


def _joined(texts: list[str], limits: Limits) -> str:
    # Text that branches only pass along would double at every join, so long repeats count once.
    is_long = sum(map(len, texts)) > limits.message_characters
    return "\n\n".join(filter(None, dict.fromkeys(texts) if is_long else texts))


def _shallow(arrival: JsonObject) -> JsonObject:
    """An input with the `branches` of the last join but of none before it, which would also double."""
    inner = arrival.get("branches")
    if not isinstance(inner, dict) or not all(isinstance(found, dict) for found in inner.values()):
        return arrival
    pruned = {node: {k: v for k, v in found.items() if k != "branches"} for node, found in inner.items()}
    return arrival | {"branches": pruned}
