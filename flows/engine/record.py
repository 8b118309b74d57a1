"""What a turn leaves behind: its messages, its trace, and what it takes to undo it."""

from typing import Literal, TypeAlias

from msgspec import UNSET, Raw

from flows.engine.calls import Record
from flows.engine.events import Event, Tagged
from flows.engine.state import Failure, KnownAnswer, Recording, Status
from flows.engine.values import Json, JsonObject


class Message(Record):
    seq: int
    role: Literal["user", "bot", "operator"]
    text: str
    options: list[JsonObject] = []
    expects: JsonObject | None = None


class Visit(Record, gc=False):
    """One step of a trace. It holds what changed, not the envelope."""

    node: str
    previous: str | None = None
    # At a join, the nodes that the other branches came from.
    also_from: list[str] | None = None
    # Set only where they are not the turn's own, as inside a sub-flow.
    bot: str | None = None
    version: int | None = None
    # A step that waits is visited twice: `waiting`, then `resumed`. One that asks again is both.
    resumed: bool = False
    waiting: bool = False
    exit: str | None = None
    error: Failure | None = None
    input: JsonObject | None = None
    wrote: JsonObject | None = None
    removed: list[str] | None = None
    calls: list[Recording] | None = None
    logs: list[str] | None = None
    ms: float = 0


class Snapshot(Record):
    """A visit with the whole envelope after it, for a caller who asked for a trace. Never stored."""

    visit: Visit
    step_type: str
    input: JsonObject
    variables: JsonObject


class Overwrite(Tagged, tag="write"):
    name: str
    old: Json = UNSET


class Given(Tagged, tag="given"):
    """The caller set these variables, so no undoing touches them."""

    names: list[str]


class Mark(Tagged, tag="mark"):
    """An answer, and the run's root frame as it stood when the answer came."""

    id: int
    answer: KnownAnswer
    variable: str
    label: str
    frame: Raw


class RunBegan(Tagged, tag="run"):
    pass


Undo: TypeAlias = Overwrite | Given | Mark | RunBegan


class Notice(Record):
    """Something that an operator should look at."""

    kind: Literal["unknown", "failed", "escalation"]
    id: int
    bot: int | None
    node_id: str | None
    message: str


class Summary(Record):
    """How a turn came out."""

    bot: str
    status: Status = Status.RUNNING
    error: Failure | None = None
    output: Json = UNSET
    hangup: bool = False
    escalate: bool = False
    switched: bool = False


class TurnRecord(Record):
    # The turn's place in the transcript, which is also the number of the message that began it.
    seq: int
    at: float
    event: Event
    summary: Summary
    # The version that the turn's run was on when the turn began, or that its first run began on.
    version: int | None = None
    messages: list[Message] = []
    visits: list[Visit] = []
    undo: list[Undo] = []
