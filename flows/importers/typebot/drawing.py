"""The flow as it is being drawn. Each block gets a pen, which adds its nodes one after the other."""

from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import json

from flows.engine.limits import Limits
from flows.engine.outcomes import NORMAL
from flows.engine.scripts import Scripts, Snippet
from flows.engine.values import Json, JsonObject
from flows.exports import ExportError
from flows.importers.typebot import javascript
from flows.importers.typebot.source import Block, Export, Part, Place
from flows.importers.typebot.variables import INLINE_CODE, PLACEHOLDER, Names, Variables, identifier

# What a node takes besides its data: its id, position and edge.
_BYTES_AROUND_A_NODE = 150


@dataclass(eq=False)
class Node:
    id: str
    type: str
    data: JsonObject
    pen: "Pen"
    # Where each exit leads.
    exits: dict[str, "Node"] = field(default_factory=dict)
    # For a question: what to ask if no message comes before it, and what to show below either.
    prompt: str = ""
    details: str = ""


class Exit(NamedTuple):
    node: Node
    name: str = NORMAL


class Drawing:
    def __init__(self, export: Export, scripts: Scripts, limits: Limits) -> None:
        self.export = export
        self.scripts = scripts
        self.limits = limits
        self.variables = Variables(export)
        self.nodes: dict[str, Node] = {}
        self.notes: dict[str, None] = {}
        self.pens: dict[int, Pen] = {}
        # Exits that lead to a block, which may not have been drawn yet.
        self.loose: list[tuple[Exit, Place]] = []
        # By Typebot's block type, the jumps that are come back from: each one's case, and where it goes on.
        self.returns: dict[str, dict[str, Place]] = {"Jump": {}, "Typebot link": {}}
        # Where a conversation goes instead of ending, if a link may be waiting for it.
        self.before_end: Node | None = None
        self.secrets = Names(frozenset(self.variables.secrets.values()))
        self.secret_for: dict[tuple[str, str], str] = {}
        self.helpers: dict[str, str] = {}
        self._ids = Names()
        self._ends: dict[str, Node] = {}
        self._size = 0

    def pen_for(self, block: Block) -> "Pen":
        self.pens[block.number] = Pen(self, block)
        return self.pens[block.number]

    def pen_for_start(self, title: str = "Start") -> "Pen":
        return Pen(self, Block(-1, "", "start", title, Part({})))

    def helper(self, title: str) -> str:
        """A variable that the imported flow needs for itself."""
        if title not in self.helpers:
            self.helpers[title] = self.variables.fresh(title)
        return self.helpers[title]

    def take_room(self, size: int) -> None:
        self._size += size
        if self._size > self.limits.flow_bytes:
            raise ExportError(f"As a flow, this bot is too large: {self.limits.describe('flow_bytes')}.")

    def add(self, pen: "Pen", step: str, data: JsonObject) -> Node:
        self.take_room(len(json.encode(data)) + _BYTES_AROUND_A_NODE)
        node_id = self._ids.claim(identifier(pen.block.group, "group").lower())
        self.nodes[node_id] = Node(node_id, step, data, pen)
        return self.nodes[node_id]

    def end_after(self, node: Node) -> Node:
        """Each group ends at an End of its own, which keeps edges short."""
        group = node.pen.block.group
        if group not in self._ends:
            self._ends[group] = self.add(node.pen, "end", {"label": "End"})
        return self._ends[group]

    def connect(self) -> None:
        for (node, name), place in self.loose:
            node.exits[name] = self._entry(place) or self.before_end or self.end_after(node)
        if not self._ends:
            # Typebot allows a bot that loops for ever, but a flow needs an End.
            self.end_after(next(reversed(self.nodes.values())))

    def _entry(self, place: Place) -> Node | None:
        """The first node at a block, or beyond it if it needed none."""
        passed: dict[int, Pen] = {}
        while place is not None and place not in passed and not self.pens[place].entry:
            passed[place] = self.pens[place]
            place = passed[place].passes_to
        for pen in passed.values():
            pen.passes_to = None if place in passed else place
        return None if place is None else self.pens[place].entry

    def flow(self) -> JsonObject:
        nodes = self.nodes.values()
        edges = [(node.id, name, target.id) for node in nodes for name, target in node.exits.items()]
        return {
            "nodes": [{"id": n.id, "type": n.type, "position": {}, "data": n.data} for n in nodes],
            "edges": [
                {
                    "id": f"e{number}",
                    "source": source,
                    **({"sourceHandle": name} if name else {}),
                    "target": to,
                }
                for number, (source, name, to) in enumerate(edges, 1)
            ],
        }


class Pen:
    def __init__(self, drawing: Drawing, block: Block) -> None:
        self.drawing = drawing
        self.export = drawing.export
        self.variables = drawing.variables
        self.block = block
        self.options = block.options
        self.entry: Node | None = None
        # For a block without nodes, where its visitors go instead.
        self.passes_to: Place = None
        self._has_left = False
        # The exits that the next node will be connected to.
        self.open: list[Exit] = []

    def add(self, step: str, **fields: Json) -> Node:
        """Fields that are None or empty text are left out."""
        data = {
            key: value
            for key, value in ({"label": self.block.group} | fields).items()
            if value not in (None, "")
        }
        node = self.drawing.add(self, step, data)
        for source, name in self.open:
            source.exits[name] = node
        self.entry = self.entry or node
        self.open = [Exit(node)]
        return node

    def go(self, place: Place) -> None:
        """Leads the open exits to a block."""
        if not self.entry and not self._has_left:
            self.passes_to, self._has_left = place, True
        self.drawing.loose += [(exit, place) for exit in self.open]
        self.open = []

    def branch(self, node: Node, exit: str) -> None:
        """Goes on drawing from this exit."""
        self.open = [Exit(node, exit)]

    def variable(self, key: str = "variableId", source: Part | None = None) -> str | None:
        return self.variables.names.get((source or self.options).text(key))

    def template(self, text: str, *, secrets: bool = False) -> str:
        """Typebot's text as LiteBot's. Code inside it is worked out by a node that is added now."""

        def placeholder(title: str) -> str:
            key = self.variables.find(title)
            if key is None:
                self.approximated(f'no variable is called "{title[:60]}", so that placeholder is left empty.')
                return ""
            if key not in self.variables.secrets:
                return f"{{{{{self.variables.names[key]}}}}}"
            return f"{{{{secret.{self.variables.secrets[key]}}}}}" if secrets else ""

        return "".join(
            self._computed(piece) if number % 2 else PLACEHOLDER.sub(lambda m: placeholder(m[1]), piece)
            for number, piece in enumerate(INLINE_CODE.split(text))
        )

    def _computed(self, code: str) -> str:
        name, script = self.variables.fresh("computed"), javascript.Script(self.variables)
        script.assign(name, code, on_error=f"{javascript.stored(name)} = null;")
        if javascript.missing_feature(code) or not self.compiles(str(script)):
            self.approximated("code inside its text cannot run in the sandbox, and is left empty.")
            return ""
        self.add("code", script=str(script))
        return f"{{{{{name}}}}}"

    def compiles(self, script: str) -> bool:
        # Counted, so that the limit also bounds the work spent on code that is then left out.
        self.drawing.take_room(_BYTES_AROUND_A_NODE)
        return self.drawing.scripts.check([Snippet("script", script)]) == [None]

    def approximated(self, how: str) -> None:
        self._note("Approximated", how)

    def left_out(self, why: str) -> None:
        self._note("Left out", why)

    def stand_in(self, why: str) -> None:
        """Leaves the block out, and marks its place on the canvas with a node that does nothing."""
        self.left_out(why)
        self.add("code", **self.stand_in_data())

    def stand_in_data(self) -> JsonObject:
        kind = self.block.type
        return {
            "label": f"To do: {kind}",
            "script": f'// Typebot\'s "{kind}" block stood here. Replace this node.',
        }

    def _note(self, verdict: str, text: str) -> None:
        block = self.block
        self.drawing.notes[
            f'{verdict}: "{block.type}" block ({block.id}) in group "{block.group}": {text}'
        ] = None
