from typing import Literal, Self

from pydantic import model_validator

from flows.engine.config import Config, Text, field
from flows.engine.context import Context
from flows.engine.outcomes import Finish, Outcome
from flows.engine.state import Ending
from flows.engine.step import Category, Step


class EndConfig(Config):
    content: Text = field(
        "",
        "Message",
        "Said as written.",
        control="templateArea",
        names=("content", "messageContent", "message"),
    )
    end_type: Literal["complete", "hangup", "escalate", "transfer"] = field(
        "complete", "Then", "`escalate` puts the conversation in the inbox; `transfer` starts another bot."
    )
    transfer_to_bot_id: str = field("", "Transfer to", control="bot", show_if={"endType": ["transfer"]})

    @model_validator(mode="after")
    def _has_a_destination(self) -> Self:
        if self.end_type == "transfer" and not self.transfer_to_bot_id:
            raise ValueError('a transfer needs "transferToBotId"')
        return self


class End(Step[EndConfig]):
    """Ends the conversation. In a sub-flow, it only returns."""

    type = "end"
    label = "End"
    category = Category.CONVERSATION
    icon = "flag"
    aliases = ("endNode",)
    summary = ("content", "endType")
    is_terminal = is_end = True

    async def run(self, context: Context) -> Outcome:
        config = self.config
        if config.end_type == "transfer":
            await context.find_bot(config.transfer_to_bot_id)
        text = config.content.text(context.lookup)
        context.say(text)
        return Finish(ending=Ending(text, config.end_type, config.transfer_to_bot_id))
