from flows.engine.config import Config
from flows.engine.context import Context
from flows.engine.outcomes import Next, Outcome
from flows.engine.step import Category, Step


class Once(Step[Config]):
    """Splits on whether this is the session's first run."""

    type = "once"
    label = "Once"
    category = Category.CONTROL
    icon = "repeat-1"
    exits = plain_edge_serves = ("first_run", "already_ran")

    async def run(self, context: Context) -> Outcome:
        return Next("already_ran" if context.has_finished_a_run else "first_run")
