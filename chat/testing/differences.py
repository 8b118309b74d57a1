"""How two takes of a turn differ, and which node is to blame."""

from collections import defaultdict
from itertools import zip_longest
from operator import attrgetter

from msgspec import UNSET

from chat.testing.cast import Cast
from chat.testing.expectations import quote
from chat.testing.rerun import Rerun, Take
from chat.testing.watched import Scene
from flows.engine.graph import Graph
from flows.engine.record import Message, Visit
from flows.engine.values import Json


def difference(before: Take, after: Take) -> str | None:
    """The first thing that a user or an outside system would notice. A new variable is not one."""
    if spoken := spoken_difference(before, after):
        return spoken
    if after.stale:
        return str(after.stale)
    if before.unused != after.unused:
        if dropped := next((made for made in after.unused if made not in before.unused), None):
            request = dropped.recording.request
            return f"It no longer calls {request.get('name') or request.get('url') or request['kind']}."
        return "It makes a call that the live version does not."
    if [r.summary for r in before.scene.records] != [r.summary for r in after.scene.records]:
        old, new = _ending(before.scene), _ending(after.scene)
        for what in old:
            if old[what] != new[what]:
                return f"The {what} is {quote(new[what])}, not {quote(old[what])}."
    written = _writes(after.scene)
    for name, values in _writes(before.scene).items():
        if name not in written:
            return f'It no longer sets "{name}".'
        if written[name] != values:
            now, was = (", then ".join(map(quote, each)) for each in (written[name], values))
            return f'It sets "{name}" to {now}, not {was}.'
    return None


def spoken_difference(before: Take, after: Take) -> str | None:
    for old, new in zip_longest(before.scene.replies, after.scene.replies):
        if new is None:
            return None if after.stale else f"It no longer says {quote(old.text)}."
        if old is None:
            return f"It also says {quote(new.text)}."
        if old.text != new.text:
            return f"It says {quote(new.text)}, not {quote(old.text)}."
        if old.options != new.options:
            return f"It offers other options with {quote(new.text)}."
    return None


def _ending(scene: Scene) -> dict[str, Json]:
    summary = scene.records[-1].summary if scene.records else None
    return {
        "status": summary and summary.status.value,
        "error": summary and summary.error and summary.error.code,
        "output": summary.output if summary and summary.output is not UNSET else None,
        "bot": summary and summary.bot,
        "ending": summary
        and ("hangup" if summary.hangup else "escalate" if summary.escalate else "complete"),
    }


def _writes(scene: Scene) -> dict[str, list[Json]]:
    """By node, since the order of parallel steps is up to their timing."""
    values = defaultdict(list)
    writers = (visit for record in scene.records for visit in record.visits if visit.wrote)
    for visit in sorted(writers, key=attrgetter("node")):
        for name, value in (visit.wrote or {}).items():
            values[name].append(value)
    return values


def culprit(before: Scene, live: Cast, live_graph: Graph, draft: Rerun, number: int) -> str | None:
    """The node of the draft at which a turn first goes otherwise."""
    after = draft.takes[number].scene
    old, new = next(
        ((a, b) for a, b in zip_longest(before.replies, after.replies) if not (a and b and _is_alike(a, b))),
        (None, None),
    )
    speakers = (old and before.speakers.get(old.text), new and after.speakers.get(new.text))
    last = draft.last_own_node(up_to=draft.scenes[number - 1]) if number else None
    for was, now in zip_longest(before.visits_of(live), after.visits_of(draft.cast)):
        if was is None or now is None or was.node != now.node:
            if now and now.node not in live_graph.nodes:
                return now.node
            # A wait has ended in only one of them, or else an edge from the node before leads elsewhere.
            visit = now or was
            return visit.node if visit.resumed else visit.previous or last or visit.node
        if was is speakers[0] or now is speakers[1] or _conduct(was) != _conduct(now):
            return now.node
        last = now.node
    return last


def is_edited(node_id: str, live: Graph, draft: Graph) -> bool:
    def content(graph: Graph) -> object:
        node = graph.nodes.get(node_id)
        return node and (node.data, {name: [t.id for t in targets] for name, targets in node.routes.items()})

    return content(live) != content(draft)


def _is_alike(one: Message, other: Message) -> bool:
    return (one.text, one.options) == (other.text, other.options)


def _conduct(visit: Visit) -> tuple[object, ...]:
    return visit.exit, visit.waiting, visit.wrote, visit.error and visit.error.code, len(visit.calls or ())
