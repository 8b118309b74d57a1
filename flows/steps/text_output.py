from flows.engine.config import REQUIRED, Routed, Text, field
from flows.engine.context import Context
from flows.engine.errors import StepError
from flows.engine.outcomes import Next, Outcome
from flows.engine.step import Category, Step


class TextOutputConfig(Routed):
    text: Text = field(REQUIRED, "Text", control="templateArea")


class TextOutput(Step[TextOutputConfig]):
    """Says a text, and passes it on as `input.text`."""

    type = "textOutput"
    label = "Text Output"
    category = Category.DATA
    icon = "type"
    summary = ("text",)

    async def run(self, context: Context) -> Outcome:
        text = self.config.text.text(context.lookup)
        limits = context.turn.ports.limits
        # In a loop, a text that holds `{{input.text}}` twice would double until memory ran out.
        if len(text) > limits.response_bytes:
            raise StepError("too_large", f"The text is too long: {limits.describe('response_bytes')}.")
        context.say(text)
        return Next(input={"text": text})
