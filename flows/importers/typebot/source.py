"""A Typebot export, read without trusting its shape, and the same whichever version wrote it."""

import math
from dataclasses import dataclass
from typing import TypeAlias

from flows.engine.values import Json, JsonObject

BUBBLES = ("text", "image", "video", "audio", "embed")


class Part:
    """A JSON object in which whatever is missing, or of the wrong type, reads as empty."""

    def __init__(self, source: Json) -> None:
        self.source: JsonObject = source if isinstance(source, dict) else {}

    def part(self, key: str) -> "Part":
        return Part(self.source.get(key))

    def parts(self, key: str) -> "list[Part]":
        rows = self.source.get(key)
        return [Part(row) for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []

    def text(self, key: str) -> str:
        value = self.source.get(key)
        return str(value) if type(value) in (str, int, float) else ""

    def title(self, key: str, most: int = 100) -> str:
        """A text as one short, printable line."""
        return " ".join("".join(c if c.isprintable() else " " for c in self.text(key)[:most]).split())

    def flag(self, key: str) -> bool:
        return self.source.get(key) is True

    def number(self, key: str) -> int | float | None:
        try:
            number = float(self.text(key))
        except ValueError:
            return None
        if not math.isfinite(number):
            return None
        return int(number) if number.is_integer() else number


# A block's number in the export. None is the end of the conversation.
Place: TypeAlias = int | None


@dataclass
class Block:
    number: int
    id: str
    type: str
    group: str
    source: Part
    # Where the conversation goes on, unless the block sends it elsewhere.
    onward: Place = None

    @property
    def options(self) -> Part:
        return self.source.part("options")


def is_export(content: Json) -> bool:
    root = _root(content).source
    is_ours = "formatVersion" in root or "nodes" in root or "_visualFlow" in root
    return not is_ours and (isinstance(root.get("groups"), list) or {"blocks", "edges"} <= root.keys())


def _root(content: Json) -> Part:
    """Typebot's API wraps what its editor exports bare."""
    outer = Part(content)
    return outer.part("typebot") if outer.part("typebot").source else outer


class Export:
    def __init__(self, content: Json) -> None:
        self.root = root = _root(content)
        self.name = root.title("name", 200) or "Imported from Typebot"
        # The first versions called a group a block, and a block a step.
        self._group, self._block = ("group", "block") if "groups" in root.source else ("block", "step")
        self._edges = {edge.text("id"): edge.part("to") for edge in root.parts("edges") if edge.text("id")}
        self._requests = {request.text("id"): request for request in root.parts("webhooks")}
        self._places: dict[tuple[str, str], int] = {}
        self.blocks: list[Block] = []

        last = set()
        for count, group in enumerate(root.parts(f"{self._group}s"), 1):
            title = group.title("title") or f"Group {count}"
            for source in group.parts(f"{self._block}s"):
                block = Block(len(self.blocks), source.text("id"), source.title("type"), title, source)
                self._places.setdefault((group.text("id"), ""), block.number)
                self._places.setdefault((group.text("id"), block.id), block.number)
                self.blocks.append(block)
            last.add(len(self.blocks) - 1)
        self.has_returns = any(block.type == "Return" for block in self.blocks)
        for block in self.blocks:
            if block.number in last:
                block.onward = self.target(block.source, None)
            else:
                # Typebot passes over an edge that was left on a bubble in the middle of a group.
                following = block.number + 1
                block.onward = following if block.type in BUBBLES else self.target(block.source, following)

    @property
    def start(self) -> Place:
        for event in self.root.parts("events"):
            if event.text("type") == "start":
                return self.target(event, None)
        first = 0 if self.blocks else None
        return next((block.number for block in self.blocks if block.type == "start"), first)

    def place(self, reference: Part) -> Place:
        """The block that an edge or a jump names, or else the first of its group."""
        group = reference.text(f"{self._group}Id")
        return self._places.get((group, reference.text(f"{self._block}Id")), self._places.get((group, "")))

    def target(self, source: Part, otherwise: Place) -> Place:
        """Where the edge of a block, an item or an event leads."""
        edge = self._edges.get(source.text("outgoingEdgeId"))
        return otherwise if edge is None else self.place(edge)

    def request_of(self, block: Block) -> Part:
        """Before version 4, a block held only the id of its request."""
        inline = block.options.part("webhook")
        return inline if inline.source else self._requests.get(block.source.text("webhookId"), inline)
