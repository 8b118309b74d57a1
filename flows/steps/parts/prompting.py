"""Asking the bot's model for a line in the conversation."""

from flows.engine.bot import BotSettings
from flows.engine.calls import ModelCall, ModelReply
from flows.engine.config import Attempts, Routed, Seconds, field
from flows.engine.context import Context
from flows.engine.errors import StepError


class ModelAttempts(Attempts):
    timeout_seconds: Seconds = field(120, "Time-out", "Seconds to wait for each attempt.", advanced=True)


class CallingAModel(ModelAttempts, Routed):
    pass


def bot_with_model(context: Context) -> BotSettings:
    """A sub-flow's bot needs no provider of its own: the session's bot lends its."""
    return context.bot if context.bot.provider else context.turn.bot


def persona(bot: BotSettings) -> str:
    description = bot.description.strip().rstrip(".")
    return f"You are {bot.name}. {description}." if description else f"You are {bot.name}."


async def speak(context: Context, instruction: str, policy: Attempts) -> str:
    """One call with a step prompt and the conversation, streamed to the user. The caller says the text."""
    bot = bot_with_model(context)
    system = f"{persona(context.bot)}\n\nWrite your next message to the user, and nothing else. {instruction}"
    call = ModelCall(bot.provider, bot.model, system, await context.history())
    try:
        return (await context.call(call, ModelReply, policy, stream=True)).text
    except StepError as error:
        if error.code in ("timeout", "bad_model_output"):
            raise StepError("model_unavailable", error.message) from None
        raise
