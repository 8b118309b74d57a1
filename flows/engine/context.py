"""All that a step can see and do."""

import zlib
from collections.abc import Iterator
from datetime import datetime
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from msgspec import UNSET, convert

from flows.engine import wording
from flows.engine.bot import BotSettings
from flows.engine.calling import call_once
from flows.engine.calls import Call, ModelMessage
from flows.engine.config import Attempts
from flows.engine.errors import StepError
from flows.engine.placeholders import Path
from flows.engine.scripts import Envelope, ScriptResult
from flows.engine.state import Branch, Frame, Speech, Write
from flows.engine.turn import Turn
from flows.engine.values import Json, JsonObject, dig
from flows.engine.variables import overlaid

T = TypeVar("T")


class Context:
    """One branch of the run, in its frame."""

    def __init__(self, turn: Turn, frame: Frame, branch: Branch, parent: "Context | None") -> None:
        self.turn = turn
        self.frame = frame
        self.branch = branch
        self.parent = parent
        self.graph = turn.graphs[frame.version]
        # No earlier branch is still running, so what this one says is heard at once.
        self.has_the_floor = False
        # What the step under way has done. Its writes take effect only if it does not raise.
        self.pending: JsonObject = {}
        self.logs: list[str] = []
        self.calls_made = 0

    # Reading

    @property
    def input(self) -> JsonObject:
        return self.branch.input

    @property
    def memory(self) -> Json:
        """What the step left for itself when it began to wait."""
        return self.branch.memory

    @property
    def question(self) -> Speech:
        """While a step resumes with a reply: what the user was replying to."""
        assert self.branch.wait and self.branch.wait.question
        return self.branch.wait.question

    @property
    def bot(self) -> BotSettings:
        """The bot whose flow this is: inside a sub-flow, not the session's."""
        return self.turn.bots[self.frame.bot]

    @property
    def now(self) -> datetime:
        """When the turn began, in the time zone of the session's bot."""
        return datetime.fromtimestamp(self.turn.record.at, ZoneInfo(self.turn.bot.time_zone))

    @property
    def sys(self) -> JsonObject:
        now = self.now
        return {
            "message": self.turn.state.message,
            "sessionId": self.turn.session_id,
            "now": now.isoformat(timespec="seconds"),
            "today": now.date().isoformat(),
        }

    @property
    def variables(self) -> JsonObject:
        """The variables as this branch sees them."""
        values = self.parent.variables if self.parent else self.turn.variables.values
        writes = self.branch.writes
        return overlaid(values, {name: write.value for name, write in writes.items()}) if writes else values

    @property
    def has_finished_a_run(self) -> bool:
        return self.frame.bot in self.turn.state.finished

    @property
    def sub_flow_depth(self) -> int:
        return sum(place.frame.kind == "subFlow" for place in self.lineage())

    def lineage(self) -> Iterator["Context"]:
        """This branch, then each that it runs inside."""
        place: Context | None = self
        while place:
            yield place
            place = place.parent

    def lookup(self, path: Path) -> Json:
        """What `{{path}}` stands for; None if nothing."""
        match path[0]:
            case "input":
                return dig(self.branch.input, path[1:])
            case "session_storage":
                return dig(self.variables, path[1:])
            case "sys":
                return dig(self.sys, path[1:])
        return dig(self.variables, path)

    def sentence(self, key: str, **details: str) -> str:
        return wording.sentence(self.turn.bot, key, **details)

    async def history(self) -> list[ModelMessage]:
        """As much of the end of the conversation as the history limit allows."""
        messages = [*await self.turn.ports.history(), *self.turn.record.messages]
        room = self.turn.ports.limits.history_characters
        recent: list[ModelMessage] = []
        for message in reversed(messages):
            room -= len(message.text)
            if room < 0 and recent:
                break
            recent.append(ModelMessage("user" if message.role == "user" else "assistant", message.text))
        return recent[::-1]

    async def find_bot(self, bot_id: str) -> BotSettings:
        bot = await self.turn.ports.bot(bot_id)
        if bot is None:
            raise StepError("unknown_bot", f'No bot has the id "{bot_id}".')
        if bot.is_flow and bot.version is None:
            raise StepError("not_published", f'The bot "{bot_id}" has only drafts. Publish one.')
        return bot

    # Acting

    def set(self, name: str, value: Json) -> None:
        self.pending[name] = value

    def unset(self, name: str) -> None:
        self.pending[name] = UNSET

    def say(self, speech: str | Speech) -> None:
        speech = Speech(speech) if isinstance(speech, str) else speech
        # A step that is catching up with its journal has said this before.
        if not speech.text.strip() or self.calls_made < len(self.branch.journal):
            return
        if self.has_the_floor:
            self.turn.say(speech)
        else:
            self.branch.held.append(speech)

    async def call(
        self, call: Call, returns: type[T], policy: Attempts, *, effect: bool = False, stream: bool = False
    ) -> T:
        """Calls outside. An `effect` is never sent twice; with `stream`, the user sees the text grow."""
        position, self.calls_made = self.calls_made, self.calls_made + 1
        on_text = self.turn.ports.on_text if stream and self.has_the_floor else None
        result: Any = await call_once(self.turn, self.branch, position, call, policy, effect, on_text)
        return result if returns is object else convert(result, returns)

    async def sleep(self, seconds: float) -> None:
        """A pause inside the turn."""
        await self.turn.begin_call()
        try:
            await self.turn.ports.sleep(seconds)
        finally:
            self.turn.calls_in_flight -= 1

    async def run_script(self, script: str) -> ScriptResult:
        return await self.turn.ports.scripts.run(script, self._envelope(), **self._script_options())

    async def evaluate(self, expression: str) -> bool:
        return await self.turn.ports.scripts.evaluate(expression, self._envelope(), **self._script_options())

    async def matches(self, pattern: str, text: str, *, whole: bool, ignore_case: bool = False) -> bool:
        return await self.turn.ports.scripts.matches(pattern, text, whole=whole, ignore_case=ignore_case)

    def _envelope(self) -> Envelope:
        return Envelope(self.input, self.variables, self.sys)

    def _script_options(self) -> JsonObject:
        # From the node's own count, so that neither timing nor an edit elsewhere changes its numbers.
        state, place = self.turn.state, f"{self.frame.bot} {self.branch.node}"
        state.scripts_run[place] = count = state.scripts_run.get(place, 0) + 1
        seed = zlib.crc32(f"{state.seed} {place} {count}".encode())
        return {"now": self.turn.record.at, "seed": seed, "logs": self.logs}

    # For the engine

    def merge(self, writes: JsonObject) -> None:
        """Stores what several branches wrote. If that is too much together, the run fails at its end."""
        try:
            self.turn.variables.check(writes, self.turn.ports.limits)
        except StepError:
            self.branch.writes |= {name: Write(self.branch.order, value) for name, value in writes.items()}
        else:
            self.store(writes)

    def store(self, writes: JsonObject) -> None:
        """Writes variables as far out as no other branch could notice."""
        place: Context | None = self
        while (
            place is not None
            and len(place.frame.branches) == 1
            and not (place.frame.writes or place.branch.writes)
        ):
            place = place.parent
        if place is None:
            self.turn.write(writes)
        else:
            place.branch.writes |= {name: Write(place.branch.order, value) for name, value in writes.items()}
