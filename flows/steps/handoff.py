from flows.engine.config import Routed, Seconds, field
from flows.engine.context import Context
from flows.engine.events import Signal, TimedOut
from flows.engine.outcomes import NORMAL, Next, Outcome, Wait
from flows.engine.state import WaitKind
from flows.engine.step import Category, Step


class HandoffConfig(Routed):
    group: str = field("", "Group", "Who may take it. Empty for any editor.", control="group")
    timeout_seconds: Seconds | None = field(
        None, "Time-out", "Seconds without an operator's reply until the `timeout` exit is taken."
    )


class Handoff(Step[HandoffConfig]):
    """Gives the conversation to a person, and goes on when they hand it back."""

    type = "handoff"
    label = "Handoff"
    category = Category.CONVERSATION
    icon = "headset"
    summary = ("group",)
    exits = ("timeout",)
    breaks_loops = True

    async def run(self, context: Context) -> Outcome:
        config = self.config
        return Wait(WaitKind.HANDOFF, config.timeout_seconds, config.label or "Handoff", config.group)

    async def resume(self, context: Context, signal: Signal) -> Outcome:
        return Next("timeout" if isinstance(signal, TimedOut) else NORMAL)
