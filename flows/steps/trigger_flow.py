from collections.abc import Iterator

from flows.engine.config import REQUIRED, Saving, field
from flows.engine.context import Context
from flows.engine.errors import StepError
from flows.engine.events import Returned, Signal
from flows.engine.outcomes import Enter, Next, Outcome
from flows.engine.step import ANYTHING, Category, Step


class TriggerFlowConfig(Saving):
    bot_id: str = field(REQUIRED, "Flow bot", "Its live version runs.", control="flowBot")


class TriggerFlow(Step[TriggerFlowConfig]):
    """Runs another bot's flow with the same variables, and goes on with its result."""

    type = "triggerFlow"
    label = "Trigger Flow"
    category = Category.CONTROL
    icon = "workflow"
    summary = ("botId",)
    has_effect = True

    async def run(self, context: Context) -> Outcome:
        limits = context.turn.ports.limits
        if context.sub_flow_depth >= limits.sub_flow_depth:
            raise StepError(
                "too_large", f"Sub-flows are nested too deeply: {limits.describe('sub_flow_depth')}."
            )
        bot = await context.find_bot(self.config.bot_id)
        if not bot.is_flow or bot.version is None:
            raise StepError("unknown_bot", f'"{bot.id}" is a prompt bot. Run it with an Agent.')
        return Enter("subFlow", bot.id, bot.version, context.input)

    async def resume(self, context: Context, signal: Signal) -> Outcome:
        assert isinstance(signal, Returned)
        self.save(context, signal.input)
        return Next(
            input=signal.input, sayable=bool(signal.unsaid) and signal.unsaid == signal.input.get("text")
        )

    def writes(self) -> Iterator[str]:
        yield from super().writes()
        yield ANYTHING
