"""What a step hands back. It says how it came out; the engine decides what runs next."""

from typing import Literal, TypeAlias

from msgspec import UNSET, Struct

from flows.engine.events import Reply
from flows.engine.state import Ending, Speech, WaitKind
from flows.engine.values import Json, JsonObject

NORMAL = ""
ERROR = "error"


class Next(Struct):
    """Leave by an exit. Without `input`, the envelope's stays as it is."""

    exit: str = NORMAL
    input: JsonObject | None = None
    # Whether a bare Output should say the new `input.text`. None leaves what it would say as it is.
    sayable: bool | None = False
    # Take only the edges to these nodes, each with its own input. If empty, go to where the edges meet.
    only: dict[str, JsonObject] | None = None


class Wait(Struct):
    """Stop until `resume` is called with a signal; with `TimedOut`, once `seconds` have passed."""

    kind: WaitKind
    seconds: float | None = None
    title: str = ""
    group: str = ""
    # Replaces the envelope's, so that a large result is not stored again with every wait.
    input: JsonObject | None = None
    # What is repeated to a user who missed it.
    question: Speech | None = None
    # A reply that is known already, so that nobody is asked.
    reply: Reply | None = None
    # Any JSON. It is `context.memory` when the step resumes.
    memory: Json = None


class Enter(Struct):
    """Run a frame, from `node` or its graph's entry, and resume with `Returned`."""

    kind: Literal["subFlow", "tool"]
    bot: str
    version: int
    input: JsonObject
    node: str | None = None
    memory: Json = None


class Finish(Struct):
    """Finish the branch. In a sub-flow or a model's tool, `input` is what that returns."""

    input: JsonObject | None = None
    sayable: bool | None = False
    ending: Ending | None = None
    output: Json = UNSET


class Revise(Struct):
    """Go back to the question that set `variable`, and answer it with `text`."""

    variable: str
    text: str


Outcome: TypeAlias = Next | Wait | Enter | Finish | Revise
