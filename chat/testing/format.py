"""Flow tests as they are written: the JSON in a bot's `tests`. The docstrings go into the JSON Schema."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import UNSET, Meta, Struct

from flows.engine.config import TEN_YEARS
from flows.engine.errors import did_you_mean
from flows.engine.values import Json, JsonObject

MOST_TESTS = 500
MOST_TURNS = 500
ACTIONS = ("user", "open", "wait", "approve", "reject", "operator", "release", "retry")

CallKind: TypeAlias = Literal["tool", "http", "mcp", "mcpTools", "search", "model"]
RestingStatus: TypeAlias = Literal["waiting", "ready", "paused", "handoff", "ended", "failed"]


class FormatError(ValueError):
    """The tests cannot be read. The message names the test and the place."""


class _Written(Struct, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    pass


def _check_year(moment: datetime | None) -> None:
    if moment and not 1970 < moment.year < 3000:
        raise ValueError("A time must lie between the years 1970 and 3000")


class Contains(_Written):
    """Stands for any text that has this in it."""

    contains: str


class CallError(_Written):
    """How a call fails. `uncertain`: the other side may have acted, as after a time-out."""

    code: str
    message: str = ""
    uncertain: bool | None = None


class ToolCallRequest(_Written):
    """A tool that the model asks for."""

    name: str
    arguments: Json = {}


class CannedCall(_Written):
    """An outside call, picked by any of `node`, `tool` and `kind`, and what comes of it."""

    node: str | None = None
    tool: str | None = None
    kind: CallKind | None = None
    request: JsonObject = msgspec.field(default_factory=dict, name="with")
    result: Json = UNSET
    error: str | CallError | None = None
    status: Annotated[int, Meta(ge=100, le=599)] = 200
    headers: dict[str, str] = {}
    text: str | None = None
    tool_calls: list[ToolCallRequest] = []
    idempotent: bool = False

    def __post_init__(self) -> None:
        if not (self.node or self.tool or self.kind):
            raise ValueError("A call needs `node`, `tool` or `kind`, to say which is meant")
        if self.error is not None and self.result is not UNSET:
            raise ValueError("A call has a `result` or an `error`, not both")


class ScriptedTurn(_Written):
    """One thing that happens, and what should come of it. What it does not mention is not checked."""

    user: str | None = None
    open: bool = False
    wait: bool | Annotated[float, Meta(ge=0, le=TEN_YEARS)] = False
    approve: bool | str = False
    reject: bool | str = False
    operator: str | None = None
    release: bool = False
    retry: bool = False

    at: datetime | None = None
    restart: bool = False
    late: bool = False
    input: JsonObject = {}
    given: JsonObject = {}
    by: str = ""
    comment: str = ""

    calls: list[CannedCall] = []
    bot: str | list[str | Contains] | None = None
    contains: str | list[str] = []
    options: list[str] | None = None
    variables: JsonObject = {}
    path: list[str] = []
    output: Json = UNSET
    status: RestingStatus | None = None
    error: str | None = None

    def __post_init__(self) -> None:
        found = [
            name for name in ACTIONS if (value := getattr(self, name)) is not None and value is not False
        ]
        if len(found) != 1:
            has = f", and this has {' and '.join(found)}" if found else ""
            raise ValueError(f"A turn has exactly one of {', '.join(ACTIONS)}{has}")
        _check_year(self.at)


class FlowTest(_Written, kw_only=True):
    """A conversation with the bot, in a new session. Nothing outside is called."""

    name: Annotated[str, Meta(min_length=1, max_length=200)]
    description: str = ""
    now: datetime | None = None
    seed: int = 0
    stand_ins: list[str] = []
    mocks: list[CannedCall] = []
    turns: Annotated[list[ScriptedTurn], Meta(min_length=1, max_length=MOST_TURNS)]

    def __post_init__(self) -> None:
        _check_year(self.now)


_FIELDS = {name for kind in _Written.__subclasses__() for name in kind.__struct_encode_fields__}


def read(tests: Json) -> list[FlowTest]:
    if not isinstance(tests, list):
        raise FormatError("`tests` must be a list.")
    if len(tests) > MOST_TESTS:
        raise FormatError(f"There are {len(tests):,} tests, and a bot may have {MOST_TESTS}.")
    return [_read_one(number, test) for number, test in enumerate(tests, 1)]


def _read_one(number: int, test: Json) -> FlowTest:
    try:
        return msgspec.convert(_with_times(test), FlowTest)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$.")
    if re.fullmatch(r"(turns\[\d+\]\.at|now)`", path):
        problem = 'Expected a date and time such as "2027-03-01T09:00", or "2027-03-01T09:00+01:00"'
    name = test.get("name") if isinstance(test, dict) else None
    places = [f'Test "{name[:100]}"' if name and isinstance(name, str) else f"Test {number}"]
    turn, field = re.fullmatch(r"(?:turns\[(\d+)\]\.?)?(.*?)`?", path, re.DOTALL).groups()  # type: ignore[union-attr]
    places += [f"turn {int(turn) + 1}"] if turn else []
    places += [f"`{field}`"] if field else []
    unknown = re.search(r"unknown field `(.*)`", problem)
    hint = did_you_mean(unknown[1], _FIELDS - {unknown[1]}) if unknown else ""
    raise FormatError(f"{', '.join(places)}: {problem[:300]}.{hint}")


def _with_times(test: Json) -> Json:
    """msgspec reads only RFC 3339, and people leave out the seconds, or the time."""

    def with_time(part: Json, field: str) -> Json:
        if isinstance(part, dict) and isinstance(part.get(field), str):
            with suppress(ValueError):
                return part | {field: datetime.fromisoformat(part[field].strip().upper())}
        return part

    if isinstance(test, dict) and isinstance(test.get("turns"), list):
        test = test | {"turns": [with_time(turn, "at") for turn in test["turns"]]}
    return with_time(test, "now")


def json_schema() -> JsonObject:
    """For a bot's list of tests. Its references point into its own `$defs`."""
    return msgspec.json.schema(Annotated[list[FlowTest], Meta(max_length=MOST_TESTS)])
