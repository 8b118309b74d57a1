from flows.engine.config import Config
from flows.engine.context import Context
from flows.engine.outcomes import Finish, Outcome
from flows.engine.step import Category, Step


class CatchUp(Step[Config]):
    """Hands `input` back to the model that called the Tool, which then goes on."""

    type = "catchUp"
    label = "Catch Up"
    category = Category.AI
    icon = "undo-2"
    is_terminal = True

    async def run(self, context: Context) -> Outcome:
        return Finish()
