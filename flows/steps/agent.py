import re
from typing import Literal, Self

from msgspec.structs import replace
from pydantic import model_validator

from flows.engine.bot import BotSettings
from flows.engine.calls import McpListing, ModelCall, ModelMessage, ToolSpec
from flows.engine.compiler import compile_graph
from flows.engine.config import REQUIRED, Calling, field
from flows.engine.context import Context
from flows.engine.errors import StepError
from flows.engine.graph import Node
from flows.engine.outcomes import NORMAL, Next
from flows.engine.state import Failure
from flows.engine.values import JsonObject, as_text
from flows.steps.input import Input
from flows.steps.output import Output
from flows.steps.parts import schemas
from flows.steps.parts.passages import look_up, quoted
from flows.steps.parts.prompting import bot_with_model, persona
from flows.steps.parts.thinking import Exchange, Handler, Thinking, ThinkingConfig, conversation

_KNOWLEDGE = "These passages from your knowledge may help. Where you use one, name its source."
_DELEGATING = """You coordinate these specialists:
{specialists}

In "tasks", write a complete brief for each specialist whose help you need. If you need none, leave "tasks" \
empty and answer the user yourself in "text"."""


class AgentConfig(ThinkingConfig):
    bot_id: str = field(REQUIRED, "Agent", "A prompt bot: its prompt, model and tools.", control="promptBot")
    use_knowledge: bool = field(False, "Use Agent Knowledge", "Searches the agent's knowledge bases.")
    use_mcp_servers: bool = field(False, "Use Agent MCP Servers", "Offers the tools of its MCP servers.")
    delegate: Literal["all", "choose"] = field(
        "all", "Delegate to", "With `choose`, the agent picks among the next nodes and briefs each."
    )
    use_history: bool = field(
        True, "Send the conversation", "The model also sees the earlier messages.", advanced=True
    )

    @model_validator(mode="after")
    def _has_one_schema(self) -> Self:
        if self.delegate == "choose" and self.output_schema:
            raise ValueError("an agent that chooses cannot also have an output schema")
        return self


class Agent(Thinking[AgentConfig]):
    """Runs a prompt bot with its tools and, if you like, its knowledge and MCP servers."""

    type = "agent"
    label = "Agent"
    icon = "bot"
    summary = ("botId", "prompt")
    has_effect = True

    async def agent(self, context: Context) -> BotSettings:
        bot = await context.find_bot(self.config.bot_id)
        if bot.is_flow:
            raise StepError("unknown_bot", f'"{bot.id}" is a flow bot. Run it with Trigger Flow.')
        return bot

    def instructions(self, context: Context, bot: BotSettings) -> list[str]:
        return [bot.system_prompt or persona(bot)]

    async def open(self, context: Context, prompt: str) -> Exchange:
        config, bot = self.config, await self.agent(context)
        history = await conversation(context, prompt) if config.use_history else []
        system = self.instructions(context, bot)
        if config.use_knowledge and bot.knowledge_bases:
            system += await _knowledge(context, bot, prompt, history)
        lender = bot if bot.provider else bot_with_model(context)
        messages = [ModelMessage("user", prompt)] if prompt.strip() else []
        call = ModelCall(lender.provider, lender.model, "", history, messages)
        if self._chooses:
            system.append(_DELEGATING.format(specialists=await self._specialists(context)))
            call.schema = self._choice_schema()
        call.system = "\n\n".join(system)

        exchange = Exchange(call)
        for name in bot.tools:
            spec = await context.turn.ports.tool(name)
            exchange.offer(spec, Handler(name, effect=not spec.idempotent))
        for server in bot.mcp_servers if config.use_mcp_servers else ():
            for spec in await context.call(McpListing(server), list[ToolSpec], Calling()):
                shown = _free_name(spec.name, server, exchange)
                exchange.offer(replace(spec, name=shown), Handler(spec.name, server=server))
        return exchange

    @property
    def _chooses(self) -> bool:
        return self.config.delegate == "choose" and bool(self.node.targets(NORMAL))

    async def _specialists(self, context: Context) -> str:
        async def describe(node: Node) -> str:
            bot = (
                await context.turn.ports.bot(node.step.config.bot_id)
                if isinstance(node.step, Agent)
                else None
            )
            about = (bot.name, bot.description) if bot else ()
            return f'- "{node.id}": ' + ". ".join(filter(None, (node.step.config.label, *about)))

        return "\n".join([await describe(node) for node in self.node.targets(NORMAL)])

    def _choice_schema(self) -> JsonObject:
        names = [node.id for node in self.node.targets(NORMAL)]
        task = schemas.strict_object(specialist={"type": "string", "enum": names}, brief={"type": "string"})
        return schemas.strict_object(tasks={"type": "array", "items": task}, text={"type": "string"})

    def speaks(self, context: Context) -> bool:
        return not self._chooses and super().speaks(context)

    async def conclude(self, context: Context, text: str, schema: JsonObject | None) -> Next:
        if not self._chooses or schema is None:
            return await super().conclude(context, text, schema)
        choice = await schemas.parse(context, text, schema)
        briefs: dict[str, list[str]] = {}
        for task in choice["tasks"]:
            briefs.setdefault(task["specialist"], []).append(task["brief"])
        self.save(context, choice["text"])
        is_last_word = not briefs and not context.graph.meeting(self.node, self.node.targets(NORMAL))
        if says := self.config.speak or is_last_word:
            context.say(choice["text"])
        only = {node: {"text": "\n\n".join(parts)} for node, parts in briefs.items()}
        return Next(input={"text": choice["text"], "json": choice}, sayable=not says, only=only)


async def _knowledge(
    context: Context, bot: BotSettings, prompt: str, history: list[ModelMessage]
) -> list[str]:
    passages = await look_up(context, bot.knowledge_bases, prompt, Calling())
    before = next((message.text for message in reversed(history) if message.role == "user"), None)
    if not passages and before:
        # A follow-up such as "and on Sundays?" means little alone.
        passages = await look_up(context, bot.knowledge_bases, f"{before} {prompt}", Calling())
    return [_KNOWLEDGE, quoted(passages)] if passages else []


def _free_name(name: str, server: str, exchange: Exchange) -> str:
    """An MCP tool's name as every provider accepts it, and as no other tool has it."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", name)[-64:]
    return re.sub(r"[^A-Za-z0-9_-]", "_", f"{server}_{name}")[-64:] if name in exchange.handlers else name


class PromptBot(Agent, listed=False):
    """The session's own bot, talked to alone."""

    type = "promptBot"

    async def agent(self, context: Context) -> BotSettings:
        return context.turn.bot

    def resumes_after(self, failure: Failure) -> bool:
        """The next message is a new question, not a reason to answer the old one."""
        return False

    def instructions(self, context: Context, bot: BotSettings) -> list[str]:
        parts = [
            *super().instructions(context, bot),
            f"Today is {context.now:%A, %Y-%m-%d} ({bot.time_zone}).",
        ]
        if context.variables:
            known = as_text(context.variables)[: context.turn.ports.limits.history_characters]
            parts.append(f"Session context: {known}")
        return parts


PROMPT_GRAPH = compile_graph(
    {
        "nodes": [
            {"id": "input", "type": "input"},
            {
                "id": "agent",
                "type": "promptBot",
                "data": {"botId": "self", "useKnowledge": True, "useMcpServers": True},
            },
            {"id": "output", "type": "output"},
        ],
        "edges": [{"source": "input", "target": "agent"}, {"source": "agent", "target": "output"}],
    },
    [Input, PromptBot, Output],
)
