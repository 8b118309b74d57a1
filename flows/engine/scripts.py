"""The port to the JavaScript sandbox, where scripts, expressions and patterns run."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from flows.engine.values import JsonObject


class Snippet(NamedTuple):
    kind: Literal["script", "expression", "pattern"]
    source: str


class Envelope(NamedTuple):
    """What a script sees as `UO_Data`."""

    input: JsonObject
    session_storage: JsonObject
    sys: JsonObject


class ScriptResult(NamedTuple):
    input: JsonObject
    # Only the variables that the script changed or removed.
    written: JsonObject
    removed: list[str]
    # Whether it set or removed `input.text`, even if that came out the same, as "OK" does in capitals.
    wrote_text: bool


class Scripts(Protocol):
    """Failures are `StepError`s.

    `Date` starts at `now` and `Math.random` follows `seed`, so that a replay takes the same path. Lines
    from `console.log` are appended to `logs`, also when the script then raises.
    """

    async def run(
        self, script: str, envelope: Envelope, *, now: float, seed: int, logs: list[str]
    ) -> ScriptResult: ...

    async def evaluate(
        self, expression: str, envelope: Envelope, *, now: float, seed: int, logs: list[str]
    ) -> bool: ...

    async def matches(self, pattern: str, text: str, *, whole: bool, ignore_case: bool) -> bool: ...

    def check(self, snippets: Sequence[Snippet]) -> list[str | None]:
        """Compiles and runs nothing. For each snippet None, or its syntax error with a line number."""
        ...
