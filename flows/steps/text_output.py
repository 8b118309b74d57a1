from flows.engine.config import REQUIRED, Routed, Text, field
from flows.engine.context import Context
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
        context.say(text)
        return Next(input={"text": text})
