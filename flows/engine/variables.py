"""A session's variables, and how those of parallel branches merge."""

from collections.abc import Iterable

from msgspec import UNSET, json

from flows.engine.errors import StepError
from flows.engine.limits import Limits
from flows.engine.state import Frame, Write
from flows.engine.values import RESERVED_NAMES, Json, JsonObject, nests_deeper

MAX_NAME_LENGTH = 200

_encode = json.Encoder().encode


def check_name(name: str) -> str:
    if name in RESERVED_NAMES:
        raise ValueError(f'no variable may be called "{name}"')
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise ValueError(f"a variable's name is 1 to {MAX_NAME_LENGTH} printable characters")
    return name


class Variables:
    """Values are replaced, never changed in place, so a shallow copy is a snapshot."""

    __slots__ = ("_changes", "encoded", "size", "values")

    def __init__(self, stored: Iterable[tuple[str, bytes]] = ()) -> None:
        self.encoded = dict(stored)
        self.values: JsonObject = {}
        self.size = 0
        for name, text in self.encoded.items():
            self.values[name] = json.decode(text)
            self.size += len(name) + len(text)
        self._changes: dict[str, bytes | None] = {}

    def check(self, writes: JsonObject, limits: Limits) -> None:
        """Raises unless all of `writes` fit."""
        growth = 0
        for name in writes:
            if (value := writes[name]) is UNSET:
                growth -= len(self.encoded.get(name, b""))
                continue
            text = _encode(value)
            old = self.encoded.get(name)
            growth += len(text) + (len(name) if old is None else -len(old))
            if len(text) > 2 * limits.json_depth and nests_deeper(value, limits.json_depth):
                message = f'The variable "{name}" is nested too deeply: {limits.describe("json_depth")}.'
                raise StepError("too_large", message, permanent=True)
        if growth > 0 and self.size + growth > limits.variable_bytes:
            size = f"The session's variables would take {self.size + growth:,} bytes"
            raise StepError("too_large", f"{size}: {limits.describe('variable_bytes')}.", permanent=True)

    def put(self, name: str, value: Json) -> bool:
        """Sets a variable, or removes it if `value` is UNSET. Returns whether that changed anything."""
        old = self.encoded.get(name)
        text = None if value is UNSET else _encode(value)
        if text == old:
            return False
        if old is not None:
            self.size -= len(name) + len(old)
        if text is None:
            del self.values[name], self.encoded[name]
        else:
            self.values[name], self.encoded[name] = value, text
            self.size += len(name) + len(text)
        self._changes[name] = text
        return True

    def take_changes(self) -> dict[str, bytes | None]:
        """What has been set, or with None removed, since the store last asked."""
        changes, self._changes = self._changes, {}
        return changes


def merge_writes(into: dict[str, Write], others: dict[str, Write]) -> None:
    for name, write in others.items():
        if name not in into or write.order >= into[name].order:
            into[name] = write


def unmerged_writes(frame: Frame) -> JsonObject:
    """What the frame's branches have written and not yet merged, as if they all met now."""
    writes = dict(frame.writes)
    for branch in frame.branches:
        merge_writes(writes, branch.writes)
        if branch.child:
            below = unmerged_writes(branch.child)
            merge_writes(writes, {name: Write(branch.order, value) for name, value in below.items()})
    return {name: write.value for name, write in writes.items()}


def overlaid(values: JsonObject, writes: JsonObject) -> JsonObject:
    return {name: value for name, value in (values | writes).items() if value is not UNSET}
