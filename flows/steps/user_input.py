import zlib
from contextlib import suppress
from functools import cached_property

from msgspec import UNSET, json

from flows import answers
from flows.answers import Unclear, Understood
from flows.engine import repair
from flows.engine.config import Config
from flows.engine.context import Context
from flows.engine.errors import StepError
from flows.engine.events import Reply, Signal
from flows.engine.outcomes import Next, Outcome, Revise, Wait
from flows.engine.placeholders import Template
from flows.engine.reach import search
from flows.engine.state import Failure, KnownAnswer, Speech, WaitKind
from flows.engine.step import Category, Step
from flows.engine.values import Json, JsonObject
from flows.steps.parts import assisting
from flows.steps.parts.prompting import CallingAModel, bot_with_model, speak
from flows.steps.parts.questions import QuestionConfig


class UserInput(Step[QuestionConfig]):
    """Asks a question, checks the answer and keeps it in a variable."""

    type = "userInput"
    label = "User Input"
    category = Category.CONVERSATION
    icon = "message-circle-question"
    aliases = ("userInputNode",)
    summary = ("question", "saveAsVariable")
    exits = exits_without_writes = ("invalid", "timeout")
    asks = breaks_loops = True

    @cached_property
    def put_by(self) -> dict[str, Template]:
        """The messages that stand for this step's question, by node."""
        return {}

    def link(self) -> None:
        # Versions are compiled off the event loop, which is the place to import a reader's library.
        answers.prepare(self.config.kind, "en-US")

    async def run(self, context: Context) -> Outcome:
        config, options = self.config, self.config.offered(context)
        question = Speech(config.question.text(context.lookup), options, config.expects)
        memory = {"asked": self._fingerprint(context, question.text, options)}
        if config.retry_message:
            memory["again"] = config.retry_message.text(context.lookup)

        if reply := await self.known_reply(context):
            question.text = question.text or self._plain_question(context)
        elif config.question or not self._adopt_last_message(context, question):
            question.text = question.text if question.text.strip() else await self._own_question(context)
            context.say(question)
        self._forget_known(context, memory["asked"])
        return self._wait(question, memory, reply)

    async def resume(self, context: Context, signal: Signal) -> Outcome:
        if not isinstance(signal, Reply):
            return Next("timeout", {"text": "", "value": None})
        if signal.value is not UNSET:
            return self._accept(context, signal.text, signal.value)
        question = context.question
        reading = await self.config.read(context, signal.text, question.options)
        is_assisted = context.turn.bot.assist and not signal.proposed
        if is_assisted and assisting.could_help(context, self, signal.text, reading):
            helped = await assisting.interpret(context, self, signal.text, reading)
            if isinstance(helped, Revise):
                return helped
            if helped is None:
                context.say(question)
                return self._wait(question, context.memory)
            reading = helped
        if isinstance(reading, Unclear):
            return self._ask_again(context, signal.text, reading)
        if signal.proposed:
            context.say(context.sentence("changed", label=self.name, answer=signal.text))
        return self._accept(context, signal.text, reading.value)

    @property
    def name(self) -> str:
        """What the user would call this answer."""
        return self.config.label or self.config.save_as_variable.replace("_", " ")

    async def known_reply(self, context: Context) -> Reply | None:
        """An answer from earlier: one that outlived a correction, or that a model found in a message."""
        run = context.turn.run
        if not (run.known or run.proposed) or await self.is_confirmation(context):
            return None
        options = self.config.offered(context)
        if words := run.proposed.get(self.config.save_as_variable):
            reading = await self.config.read(context, words, options)
            return Reply(words, reading.value) if isinstance(reading, Understood) else None
        # By now the `input` that such a message was filled from is gone, so its words cannot be compared.
        if any(path[0] == "input" for message in self.put_by.values() for path in message.paths):
            return None
        asked = self._fingerprint(context, self.config.question.text(context.lookup), options)
        known = self._known(context, asked)
        return Reply(known.text, known.value) if known else None

    async def is_confirmation(self, context: Context) -> bool:
        """Whether only the user's own, fresh answer will do."""
        if self.config.kind == "yesNo":
            return True
        if not self.config.options.source:
            return False
        nodes, leads_to = context.graph.listed, context.graph.leads_to
        ahead = search(
            leads_to[self.node.index], lambda n: () if isinstance(nodes[n].step, UserInput) else leads_to[n]
        )
        # What follows the end of a sub-flow cannot be seen from here, and may be an effect.
        if context.parent and not all(leads_to[n] for n in [*ahead, self.node.index]):
            return True
        return any([await _has_effect(context, nodes[n].step) for n in ahead])

    def _known(self, context: Context, asked: str) -> KnownAnswer | None:
        return next((k for k in context.turn.run.known if (k.node, k.asked) == (self.node.id, asked)), None)

    def _forget_known(self, context: Context, asked: str) -> None:
        run = context.turn.run
        run.proposed.pop(self.config.save_as_variable, None)
        if run.known and (known := self._known(context, asked)):
            run.known.remove(known)

    def _fingerprint(self, context: Context, question: str, options: list[JsonObject]) -> str:
        for message in self.put_by.values():
            question += message.text(context.lookup)
        return f"{zlib.crc32(json.encode([self.config.save_as_variable, question, options])):x}"

    def _adopt_last_message(self, context: Context, question: Speech) -> bool:
        """Makes the message that was just said the question, with this step's options."""
        said = context.turn.record.messages
        if context.branch.previous not in self.put_by or "error" in context.input:
            return False
        if not said or said[-1].role != "bot":
            return False
        question.text, said[-1].options, said[-1].expects = said[-1].text, question.options, question.expects
        return True

    async def _own_question(self, context: Context) -> str:
        if not bot_with_model(context).provider:
            return self._plain_question(context)
        wanted = self.config.label or self.config.save_as_variable
        return await speak(
            context, f"Ask the user for this, in one short question: {wanted}", CallingAModel()
        )

    def _plain_question(self, context: Context) -> str:
        is_named = self.config.label or self.config.save_as_variable != "userResponse"
        return context.sentence("ask", label=self.name) if is_named else context.sentence("askUnlabelled")

    def _wait(self, question: Speech, memory: Json, reply: Reply | None = None) -> Wait:
        seconds = self.config.timeout_seconds
        return Wait(WaitKind.REPLY, seconds, input={}, question=question, reply=reply, memory=memory)

    def _accept(self, context: Context, text: str, value: Json) -> Next:
        config, asked = self.config, context.memory["asked"]
        # Whoever comes back to this question has all their attempts again.
        context.memory.pop("attempts", None)
        repair.mark(
            context, KnownAnswer(self.node.id, asked, text, value), config.save_as_variable, config.label
        )
        context.set(config.save_as_variable, value)
        return Next(input={"text": text.strip(), "value": value})

    def _ask_again(self, context: Context, text: str, reading: Unclear) -> Outcome:
        question, attempts = context.question, context.memory.get("attempts", 0) + 1
        if attempts > self.config.retry_count and self.node.targets("invalid"):
            return Next("invalid", {"text": text.strip(), "value": None})
        reason = context.sentence(reading.reason, **reading.details)
        words = context.memory.get("again") or f"{reason} {question.text}"
        context.say(Speech(words, question.options, question.expects))
        return self._wait(question, context.memory | {"attempts": attempts})

    def resumes_after(self, failure: Failure) -> bool:
        return failure.code == "model_unavailable"


async def _has_effect(context: Context, step: Step[Config]) -> bool:
    """A node does not know whether its tool is marked as safe to repeat."""
    tools = [need.name for need in step.needs() if need.kind == "tool"] if step.has_effect else []
    with suppress(StepError):
        if tools:
            return not all([(await context.turn.ports.tool(name)).idempotent for name in tools])
    return step.has_effect
