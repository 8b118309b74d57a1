from collections.abc import Iterator

from flows.engine.calls import ModelCall, ModelMessage
from flows.engine.config import Text, field
from flows.engine.context import Context
from flows.engine.step import Need
from flows.steps.parts.prompting import bot_with_model
from flows.steps.parts.thinking import Exchange, Thinking, ThinkingConfig, conversation


class LlmConfig(ThinkingConfig):
    system_prompt: Text = field("", "System prompt", "How the model should behave.", control="templateArea")
    provider: str = field("", "Provider", "Empty for the bot's.", control="provider")
    model: str = field("", "Model", "Empty for the bot's, or for another provider's default.")
    use_history: bool = field(False, "Send the conversation", "The model also sees the earlier messages.")


class Llm(Thinking[LlmConfig]):
    """Makes one call to a model."""

    type = "llm"
    label = "LLM"
    icon = "sparkles"
    summary = ("systemPrompt", "prompt")

    async def open(self, context: Context, prompt: str) -> Exchange:
        config, bot = self.config, bot_with_model(context)
        provider = config.provider or bot.provider
        model = config.model or (bot.model if provider == bot.provider else "")
        history = await conversation(context, prompt) if config.use_history else []
        system = config.system_prompt.text(context.lookup)
        return Exchange(ModelCall(provider, model, system, history, [ModelMessage("user", prompt)]))

    def needs(self) -> Iterator[Need]:
        yield Need("provider", self.config.provider)
