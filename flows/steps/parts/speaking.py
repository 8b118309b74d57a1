"""What Start and Message have in common."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal, TypeVar

from flows.engine.config import Text, field
from flows.engine.context import Context
from flows.engine.events import Signal
from flows.engine.outcomes import NORMAL, Next, Outcome, Wait
from flows.engine.placeholders import Template
from flows.engine.state import Failure, Speech, WaitKind
from flows.engine.step import Category, Need, Step
from flows.engine.values import JsonObject
from flows.steps.parts.prompting import ModelAttempts, speak
from flows.steps.user_input import UserInput


class Speaks(ModelAttempts):
    message_content: Text = field("", "Message", "Said as written.", control="templateArea")
    content: Text = field(
        "",
        "Instruction for the model",
        "The model writes the message from this, and the bot then waits for a reply.",
        control="templateArea",
        names=("content", "message"),
    )
    mode: Literal["generate", "verbatim"] | None = field(
        None, "Mode", "Overrides whether the model writes the message.", advanced=True
    )
    wait_for_reply: bool | None = field(
        None, "Wait for a reply", "Overrides whether the turn ends after this message.", advanced=True
    )

    @cached_property
    def text(self) -> Template:
        prefers_content = self.mode == "generate" and self.content
        return self.content if prefers_content else self.message_content or self.content

    @cached_property
    def generates(self) -> bool:
        return bool(self.text) and (self.mode == "generate" if self.mode else self.text is self.content)

    @property
    def waits(self) -> bool:
        by_default = bool(self.content) and self.text is self.content
        return by_default if self.wait_for_reply is None else self.wait_for_reply


S = TypeVar("S", bound=Speaks)


class Speaking(Step[S]):
    category = Category.CONVERSATION
    summary = ("messageContent", "content")

    def link(self) -> None:
        # A User Input with no question of its own takes the reply to this message, so it does the waiting.
        following = (target.step for target in self.node.targets(NORMAL) if self.config.text)
        self.question = next(
            (s for s in following if isinstance(s, UserInput) and not s.config.question), None
        )
        if self.question:
            self.question.put_by[self.node.id] = self.config.text
        self.waits = self.breaks_loops = self.config.waits and self.question is None
        self.asks = self.waits or self.question is not None

    async def run(self, context: Context) -> Outcome:
        config = self.config
        if self.question and await self.question.known_reply(context):
            return self._onward(context)
        text = config.text.text(context.lookup)
        if config.generates:
            text = await speak(context, text, config)
        context.say(text)
        if self.waits:
            return Wait(WaitKind.REPLY, input=None if self.is_entry else {}, question=Speech(text))
        return self._onward(context)

    async def resume(self, context: Context, signal: Signal) -> Outcome:
        return self._onward(context)

    def _onward(self, context: Context) -> Next:
        kept: JsonObject = context.input if self.is_entry else {}
        return Next(input=kept | {"text": context.turn.state.message})

    def resumes_after(self, failure: Failure) -> bool:
        return failure.code == "model_unavailable"

    def needs(self) -> Iterator[Need]:
        if self.config.generates:
            yield Need("provider", "")
