"""Where a session stands between turns, as plain JSON.

A run is a tree. A frame is one pass through a graph, and holds the branches that run side by side in it.
A branch that entered a sub-flow, or a tool that a model called, holds that frame as its child.
"""

from enum import StrEnum
from typing import Literal

from msgspec import UNSET

from flows.engine.calls import Record
from flows.engine.events import Signal
from flows.engine.values import Json, JsonObject

FORMAT = 1


class Status(StrEnum):
    READY = "ready"
    RUNNING = "running"
    WAITING = "waiting"
    PAUSED = "paused"
    HANDOFF = "handoff"
    ENDED = "ended"
    FAILED = "failed"


class Phase(StrEnum):
    READY = "ready"
    WAITING = "waiting"
    INSIDE = "inside"
    JOINING = "joining"
    FAILED = "failed"
    DONE = "done"


class WaitKind(StrEnum):
    REPLY = "reply"
    SLEEP = "sleep"
    APPROVAL = "approval"
    HANDOFF = "handoff"
    EFFECT = "effect"


class Speech(Record):
    text: str
    options: list[JsonObject] = []
    expects: JsonObject | None = None


class Failure(Record):
    code: str
    message: str
    node_id: str | None = None
    # The next message tries the step again, instead of starting a new run.
    resumable: bool = False
    # An effect may have taken place all the same.
    uncertain: bool = False

    def as_json(self) -> JsonObject:
        return {"code": self.code, "message": self.message, "nodeId": self.node_id}


class Recording(Record):
    """One outside call. It is stored before it is made, with `outcome` still "pending"."""

    request: JsonObject
    key: str
    outcome: Literal["pending", "held", "done"]
    effect: bool = False
    result: Json = None
    error: Failure | None = None
    ms: float = 0


class OpenWait(Record):
    id: int
    kind: WaitKind
    seconds: float | None = None
    due: float | None = None
    title: str = ""
    group: str = ""
    question: Speech | None = None
    # The transcript's last number when the question had been put; 0 until that turn ends.
    seq: int = 0


class Write(Record):
    """A variable as one of several branches sees it. Of two writes, that with the later `order` wins."""

    order: list[int]
    value: Json = UNSET


class Fork(Record):
    """A fork that a branch came through, and has not passed again."""

    id: int
    node: str
    exit: str
    order: list[int]
    # The edges of the fork that this branch stands for: its own, and those it has merged with.
    arms: list[int]
    # The other edges whose steps it has already come to.
    met: list[int] = []


class Branch(Record):
    node: str
    input: JsonObject
    phase: Phase = Phase.READY
    previous: str | None = None
    # Where the branches that have just merged into this one came from.
    also_from: list[str] = []
    # Text that a model, script or sub-flow wrote and nobody has said: what a bare Output says.
    unsaid: str = ""

    order: list[int] = []
    forks: list[Fork] = []
    writes: dict[str, Write] = {}
    held: list[Speech] = []

    # The step under way.
    wait: OpenWait | None = None
    child: "Frame | None" = None
    signal: Signal | None = None
    memory: Json = None
    journal: list[Recording] = []
    failure: Failure | None = None


class Ending(Record):
    text: str = ""
    type: Literal["complete", "hangup", "escalate", "transfer"] = "complete"
    transfer_to: str = ""


class Result(Record):
    """How a branch finished."""

    order: list[int]
    input: JsonObject = {}
    unsaid: str = ""
    ending: Ending | None = None
    output: Json = UNSET


class Frame(Record):
    bot: str
    version: int
    branches: list[Branch]
    kind: Literal["run", "subFlow", "tool"] = "run"
    # What finished branches left: their writes, and the first result of each sort.
    writes: dict[str, Write] = {}
    results: dict[str, Result] = {}

    def walk(self) -> list[tuple["Frame", Branch]]:
        """Every branch in or below this frame, in order."""
        found = []
        for branch in self.branches:
            found.append((self, branch))
            if branch.child:
                found += branch.child.walk()
        return found

    def waiting(self) -> list[tuple[Branch, OpenWait]]:
        found = []
        for branch in self.branches:
            if branch.child:
                found += branch.child.waiting()
            elif branch.wait and branch.phase is Phase.WAITING:
                found.append((branch, branch.wait))
        return found


class KnownAnswer(Record):
    """An answer that outlived a correction. It is used if `node` asks the same as it did."""

    node: str
    asked: str
    text: str
    value: Json


class Run(Record):
    frame: Frame
    # Spent since the run last waited for a person or a stored timer.
    steps: int = 0
    model_calls: int = 0
    recoveries: int = 0
    # An aborted run is kept until the next message, for an operator to retry.
    aborted: bool = False
    failed_at: int = 0
    # The answers that can still be changed: the id of each one's mark, and the turn that holds it.
    marks: list[tuple[int, int]] = []
    known: list[KnownAnswer] = []
    # Words for later questions, by variable, that a model found in an earlier message.
    proposed: dict[str, str] = {}


class State(Record):
    format: int
    # Every bot that the session has had; the current one is last.
    bots: list[str]
    seed: int
    status: Status = Status.READY
    # The last number given to a turn or a message.
    seq: int = 0
    counter: int = 0
    message: str = ""
    run: Run | None = None
    run_began: int = 0
    ending: Ending | None = None
    # The bots whose flow has run to its finish in this session.
    finished: list[str] = []
    confirm_effects: bool = False
    scripts_run: dict[str, int] = {}

    def next_id(self) -> int:
        self.counter += 1
        return self.counter

    def waiting(self) -> list[tuple[Branch, OpenWait]]:
        """The open waits, in the order of their branches."""
        if self.run is None or self.run.aborted:
            return []
        return self.run.frame.waiting()

    def waiting_for(self, kind: WaitKind) -> tuple[Branch, OpenWait] | None:
        for found in self.waiting():
            if found[1].kind is kind:
                return found
        return None

    @property
    def escalated(self) -> bool:
        return self.ending is not None and self.ending.type == "escalate"
