from typing import Self

from pydantic import model_validator

from flows.engine.config import Routed
from flows.steps.parts.speaking import Speaking, Speaks


class MessageConfig(Speaks, Routed):
    @model_validator(mode="after")
    def _has_text(self) -> Self:
        if not self.text:
            raise ValueError("write a message, or an instruction for the model")
        return self


class Message(Speaking[MessageConfig]):
    """Says something: your words, or the model's."""

    type = "message"
    label = "Message"
    icon = "message-square"
    aliases = ("messageNode",)
