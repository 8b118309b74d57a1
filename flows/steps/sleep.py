from datetime import datetime
from typing import Self

from pydantic import model_validator

from flows.engine.config import TEN_YEARS, Routed, Text, field
from flows.engine.context import Context
from flows.engine.errors import StepError
from flows.engine.events import Signal
from flows.engine.outcomes import Next, Outcome, Wait
from flows.engine.state import WaitKind
from flows.engine.step import Category, Step

LONGEST_IN_A_TURN = 5


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        raise ValueError(f'"{text[:100]}" is no ISO 8601 time, such as 2027-03-01T09:00') from None


class SleepConfig(Routed):
    seconds: float | None = field(None, "Seconds", ge=0, le=TEN_YEARS)
    until: Text = field(
        "", "Or until", "An ISO 8601 time; without an offset, in the bot's time zone.", control="template"
    )

    @model_validator(mode="after")
    def _has_one_length(self) -> Self:
        if (self.seconds is None) != bool(self.until):
            raise ValueError('give either "seconds" or "until"')
        if self.until and not self.until.paths:
            _moment(self.until.source)
        return self


class Sleep(Step[SleepConfig]):
    """Pauses the run. More than five seconds are stored, and survive a restart."""

    type = "sleep"
    label = "Sleep"
    category = Category.CONTROL
    icon = "clock"
    summary = ("seconds", "until")

    def link(self) -> None:
        self.breaks_loops = self.config.seconds is None or self.config.seconds > LONGEST_IN_A_TURN

    async def run(self, context: Context) -> Outcome:
        seconds = self._remaining(context) if self.config.seconds is None else self.config.seconds
        if seconds > LONGEST_IN_A_TURN:
            return Wait(WaitKind.SLEEP, seconds)
        if seconds > 0:
            await context.sleep(seconds)
        return Next()

    async def resume(self, context: Context, signal: Signal) -> Outcome:
        return Next()

    def _remaining(self, context: Context) -> float:
        try:
            until = _moment(self.config.until.text(context.lookup))
            until = until.replace(tzinfo=until.tzinfo or context.now.tzinfo)
            return min(until.timestamp() - context.turn.ports.now(), TEN_YEARS)
        except (ValueError, OverflowError) as error:
            raise StepError("bad_time", f"{error}.") from None
