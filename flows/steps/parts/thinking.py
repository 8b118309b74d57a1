"""What LLM and Agent have in common: calling a model until it has no more use for tools."""

from typing import TypeVar

from msgspec import convert, to_builtins

from flows.engine.calls import (
    McpCall,
    ModelCall,
    ModelMessage,
    ModelReply,
    Record,
    ToolCall,
    ToolRequest,
    ToolSpec,
)
from flows.engine.config import Calling, Saving, Schema, Text, field
from flows.engine.context import Context
from flows.engine.errors import StepError
from flows.engine.events import Returned, Signal
from flows.engine.outcomes import NORMAL, Enter, Next, Outcome
from flows.engine.step import Category, Step
from flows.engine.values import JsonObject, as_text
from flows.steps.model_tool import ModelTool
from flows.steps.output import Output
from flows.steps.parts import schemas
from flows.steps.parts.prompting import CallingAModel

# What the model sent itself, and what is also in `text` or `context`. Headers may hold cookies.
_NOT_HANDED_BACK = {"arguments", "chunks", "headers"}


class ThinkingConfig(Saving, CallingAModel):
    prompt: Text = field("{{input.text}}", "Prompt", "What the model is asked.", control="templateArea")
    speak: bool = field(False, "Say the answer", "A step just before an Output without text does so anyway.")
    output_schema: Schema | None = field(
        None,
        "Output schema",
        "Makes the model answer in JSON of this shape.",
        control="schema",
        advanced=True,
    )
    temperature: float | None = field(None, "Temperature", advanced=True, ge=0, le=2)
    max_tokens: int | None = field(None, "Most tokens", "Cuts the answer off there.", advanced=True, gt=0)


class Handler(Record):
    """What runs when the model calls a tool: a node, an MCP server's tool, or a registered one."""

    name: str
    node: str | None = None
    server: str | None = None
    effect: bool = True


class Exchange(Record):
    """The step's talk with its model so far. It is stored while a drawn tool runs, which may take days."""

    call: ModelCall
    handlers: dict[str, Handler] = {}
    unanswered: list[ToolRequest] = []
    rounds: int = 0

    def offer(self, spec: ToolSpec, handler: Handler) -> None:
        if spec.name not in self.handlers:
            self.call.tools.append(spec)
            self.handlers[spec.name] = handler

    def answer(self, text: str) -> None:
        self.call.messages.append(ModelMessage("tool", text, request_id=self.unanswered.pop(0).id))


T = TypeVar("T", bound=ThinkingConfig)


class Thinking(Step[T]):
    category = Category.AI
    takes_tools = True

    async def open(self, context: Context, prompt: str) -> Exchange:
        """The first call, with the tools that are not drawn."""
        raise NotImplementedError

    async def run(self, context: Context) -> Outcome:
        config = self.config
        exchange = await self.open(context, config.prompt.text(context.lookup))
        exchange.call.schema = exchange.call.schema or config.output_schema
        exchange.call.temperature, exchange.call.max_tokens = config.temperature, config.max_tokens
        for node in self.node.offers:
            assert isinstance(node.step, ModelTool)
            spec = await node.step.spec(context)
            # A drawn tool takes the place of the bot's own of that name: it may hold an approval.
            exchange.call.tools = [tool for tool in exchange.call.tools if tool.name != spec.name]
            exchange.handlers.pop(spec.name, None)
            exchange.offer(spec, Handler(spec.name, node=node.id))
        return await self._go_on(context, exchange)

    async def resume(self, context: Context, signal: Signal) -> Outcome:
        assert isinstance(signal, Returned)
        exchange = convert(context.memory, Exchange)
        exchange.answer(_handed_back(signal.input))
        return await self._go_on(context, exchange)

    async def _go_on(self, context: Context, exchange: Exchange) -> Outcome:
        speaks, limits = self.speaks(context), context.turn.ports.limits
        while True:
            while exchange.unanswered:
                if drawn := await self._answer_next(context, exchange):
                    return drawn
            reply = await context.call(exchange.call, ModelReply, self.config, stream=speaks)
            if not reply.tool_requests:
                return await self.conclude(context, reply.text, exchange.call.schema)
            if exchange.rounds >= limits.tool_rounds:
                raise StepError("step_limit", f"Too many rounds of tools: {limits.describe('tool_rounds')}.")
            if speaks:
                context.say(reply.text)
            exchange.rounds += 1
            exchange.unanswered = list(reply.tool_requests)
            exchange.call.messages.append(ModelMessage("assistant", reply.text, reply.tool_requests))

    async def _answer_next(self, context: Context, exchange: Exchange) -> Enter | None:
        request = exchange.unanswered[0]
        handler, arguments = exchange.handlers.get(request.name), request.arguments
        if handler is None:
            exchange.answer(
                f'Error: there is no tool "{request.name}". Use one of: {list(exchange.handlers)}'
            )
        elif not isinstance(arguments, dict):
            exchange.answer("Error: the arguments must be a JSON object.")
        elif handler.node is None:
            exchange.answer(await self._call_tool(context, handler, arguments))
        else:
            spec = next(tool for tool in exchange.call.tools if tool.name == request.name)
            if problem := await schemas.mismatch(context, arguments, spec.parameters):
                exchange.answer(f"Error: bad arguments. {problem}")
                return None
            frame, given = context.frame, {"arguments": arguments}
            return Enter("tool", frame.bot, frame.version, given, handler.node, to_builtins(exchange))
        return None

    async def _call_tool(self, context: Context, handler: Handler, arguments: JsonObject) -> str:
        name, server = handler.name, handler.server
        call = McpCall(server, name, arguments) if server else ToolCall(name, arguments)
        try:
            return as_text(await context.call(call, object, Calling(), effect=handler.effect))
        except StepError as error:
            # Told that an effect failed, the model would try it again, though it may have taken place.
            if error.uncertain:
                raise
            return f"Error: {error.message}"

    def speaks(self, context: Context) -> bool:
        if self.config.speak or self.config.output_schema or context.sub_flow_depth:
            return self.config.speak
        following = (target.step for target in self.node.targets(NORMAL))
        return any(isinstance(step, Output) and not step.config.text for step in following)

    async def conclude(self, context: Context, text: str, schema: JsonObject | None) -> Next:
        value = None if schema is None else await schemas.parse(context, text, schema)
        self.save(context, text if schema is None else value)
        if speaks := self.speaks(context):
            context.say(text)
        return Next(input={"text": text, "json": value}, sayable=not speaks)


async def conversation(context: Context, prompt: str) -> list[ModelMessage]:
    """The history to send before `prompt`, without the user's latest message if the prompt holds it."""
    history = await context.history()
    is_repeated = history and history[-1].role == "user" and history[-1].text in prompt
    return history[:-1] if is_repeated else history


def _handed_back(returned: JsonObject) -> str:
    """A drawn tool's `input` for the model, without what the model sent or what only repeats `text`."""
    text = as_text(returned.get("text"))
    rest = {k: v for k, v in returned.items() if k not in _NOT_HANDED_BACK and as_text(v) not in ("", text)}
    return as_text(({"text": text} if text else {}) | rest) if rest else text or "Done."
