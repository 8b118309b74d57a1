"""The contract that every step follows, built in or from a plug-in."""

import builtins
from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar, get_args

from msgspec import UNSET

from flows.engine.config import Config, Routed, Saving, VariablePath
from flows.engine.events import Signal
from flows.engine.outcomes import NORMAL, Next, Outcome
from flows.engine.placeholders import Parameters, Path, Template
from flows.engine.scripts import Snippet
from flows.engine.state import Failure
from flows.engine.values import Json

if TYPE_CHECKING:
    from flows.engine.context import Context
    from flows.engine.graph import Node

C = TypeVar("C", bound=Config, covariant=True)

# Among a step's writes: it may set any variable.
ANYTHING = "*"
_REFERENCE_CONTROLS = {"tool", "provider", "bot", "flowBot", "promptBot", "knowledgeBase", "mcpServer"}

# Every step by its type. Declaring one adds it.
CATALOG: dict[str, "type[Step[Any]]"] = {}


class Category(StrEnum):
    CONVERSATION = "Conversation"
    AI = "AI"
    DATA = "Data"
    INTEGRATION = "Integration"
    LOGIC = "Logic"
    CONTROL = "Control"


class Need(NamedTuple):
    """Something outside the flow that a step names."""

    kind: str
    name: str


class Step(Generic[C]):
    """A step never saves, sends or chooses the next node. Its docstring is its description."""

    type: ClassVar[str]
    label: ClassVar[str]
    category: ClassVar[Category]
    icon: ClassVar[str] = "puzzle"
    aliases: ClassVar[tuple[str, ...]] = ()
    # The fields that the canvas shows on the node, best first.
    summary: ClassVar[tuple[str, ...]] = ()
    config_class: ClassVar[builtins.type[Config]]

    exits: ClassVar[tuple[str, ...]] = ()
    # A list field whose values are further exits.
    exits_from: ClassVar[str | None] = None
    exit_aliases: ClassVar[dict[str, str]] = {}
    # The exits that an edge with no handle serves, where they have no edge of their own.
    plain_edge_serves: ClassVar[tuple[str, ...]] = (NORMAL,)
    # The exits that must have an edge.
    required_exits: ClassVar[tuple[str, ...]] = ()
    # The exits by which the step leaves without having set its variables.
    exits_without_writes: ClassVar[tuple[str, ...]] = ()

    is_entry: ClassVar[bool] = False
    # The branch finishes here, so edges from it are never followed.
    is_terminal: ClassVar[bool] = False
    # A flow needs at least one such step.
    is_end: ClassVar[bool] = False
    # An edge from a step that `takes_tools` to one that `is_tool` offers it and is not followed.
    takes_tools: ClassVar[bool] = False
    is_tool: ClassVar[bool] = False

    # These may depend on the config. A step that `asks` waits for its turn to speak to the user.
    asks: bool = False
    # A loop must pass a step that can leave it, or that waits for a person or a stored timer.
    breaks_loops: bool = False
    has_effect: bool = False

    def __init_subclass__(cls, *, listed: bool = True) -> None:
        super().__init_subclass__()
        for base in cls.__dict__.get("__orig_bases__", ()):
            for argument in get_args(base):
                if isinstance(argument, builtins.type) and issubclass(argument, Config):
                    cls.config_class = argument
        if listed and "type" in cls.__dict__:
            if cls.type in CATALOG:
                raise ValueError(f'{cls.__qualname__}: there is already a step of type "{cls.type}".')
            CATALOG[cls.type] = cls

    def __init__(self, config: C, node: "Node") -> None:
        self.config = config
        self.node = node

    def link(self) -> None:
        """Called once the whole graph is wired, to look at neighbours. Raise ValueError to object."""

    async def run(self, context: "Context") -> Outcome:
        raise NotImplementedError

    async def resume(self, context: "Context", signal: Signal) -> Outcome:
        """Goes on after a `Wait` or an `Enter`."""
        raise NotImplementedError

    def save(self, context: "Context", result: Json) -> None:
        if isinstance(self.config, Saving) and self.config.save_result_as:
            context.set(self.config.save_result_as, result)

    def continues_after(self, failure: Failure) -> bool:
        """Whether, with no error route and no `onError`, the run goes on all the same."""
        return False

    def resumes_after(self, failure: Failure) -> bool:
        """Whether, if the failure stops the run, the next message tries this step again."""
        return failure.code == "unknown_tool"

    def without_result(self, context: "Context", failure: Failure) -> Next:
        """How the run goes on after a failure."""
        self.save(context, UNSET)
        return Next(input=context.input | {"error": failure.as_json()}, sayable=None)

    def exit_names(self) -> tuple[str, ...]:
        return self.exits

    @classmethod
    def has_normal_exit(cls) -> bool:
        return NORMAL in cls.plain_edge_serves and not cls.is_terminal

    @classmethod
    def branches(cls) -> bool:
        return NORMAL not in cls.plain_edge_serves or cls.exits_from is not None

    @classmethod
    def has_error_route(cls) -> bool:
        return issubclass(cls.config_class, Routed)

    # What validation wants to know. The answers follow from the config's field types and controls.

    def paths(self) -> Iterator[Path]:
        for _, _, value in self.config.walk():
            if isinstance(value, Template | Parameters):
                yield from value.paths
            elif isinstance(value, VariablePath) and value:
                yield value

    def reads(self) -> Iterator[Path]:
        """The paths that should hold something by the time the step runs."""
        return self.paths()

    def writes(self) -> Iterator[str]:
        return (str(value) for _, control, value in self.config.walk() if control == "variable" and value)

    def needs(self) -> Iterator[Need]:
        for _, control, value in self.config.walk():
            if control in _REFERENCE_CONTROLS and value:
                yield Need(control, str(value))

    def snippets(self) -> Iterator[tuple[str, Snippet]]:
        """The JavaScript that must compile, with the field that holds it."""
        for name, control, value in self.config.walk():
            if value and (control == "script" or control == "expression" or control == "pattern"):
                yield name, Snippet(control, str(value))  # type: ignore[arg-type]
