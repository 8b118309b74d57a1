from flows.engine.config import Entry
from flows.engine.context import Context
from flows.engine.outcomes import Next, Outcome
from flows.engine.step import Category, Step


class Input(Step[Entry]):
    """Begins a workflow with the user's message, and the request's `input`."""

    type = "input"
    label = "Input"
    category = Category.CONTROL
    icon = "log-in"
    is_entry = True

    async def run(self, context: Context) -> Outcome:
        return Next()
