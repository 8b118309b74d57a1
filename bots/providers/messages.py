"""Between the engine's messages and pydantic-ai's, within the rules that providers set for a conversation."""

import re
import uuid
import zlib
from itertools import groupby
from typing import Any

import msgspec
from pydantic_ai import messages as ai
from pydantic_ai.tools import ToolDefinition

from bots.providers.kinds import Kind
from flows.engine.calls import ModelCall, ModelMessage, ModelReply, ToolRequest
from flows.engine.values import Json

# A bot may speak first, or twice in a row. Providers refuse that, or carry on the bot's last sentence.
OPENING = ModelMessage("user", "(The conversation begins.)")
GO_ON = ModelMessage("user", "(Go on.)")

PORTABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def portable(name: str) -> str:
    """A tool's name in a form that every provider accepts. The checksum keeps "a.b" and "a b" apart."""
    if PORTABLE_NAME.fullmatch(name):
        return name
    return f"t{zlib.crc32(name.encode()):08x}_{re.sub(r'[^A-Za-z0-9_-]', '_', name)[-54:]}"


def write_tools(call: ModelCall) -> list[ToolDefinition]:
    return [
        ToolDefinition(
            name=portable(tool.name),
            description=tool.description or None,
            parameters_json_schema={"type": "object", "properties": {}, **tool.parameters},
            # Strict mode rewrites a schema, and the step checks the arguments against the one as written.
            strict=False,
        )
        for tool in call.tools
    ]


def write_conversation(system: str, call: ModelCall, kind: Kind) -> list[ai.ModelMessage]:
    said = [
        message
        for message in (*call.history, *call.messages)
        if message.text.strip() or message.tool_requests or message.role == "tool"
    ]
    if not said or (kind.alternates and said[0].role != "user"):
        said.insert(0, OPENING)
    if said[-1].role == "assistant":
        said.append(GO_ON)

    names = {request.id: portable(request.name) for message in said for request in message.tool_requests}
    conversation: list[ai.ModelMessage] = []
    if system.strip():
        conversation.append(ai.ModelRequest([ai.SystemPromptPart(system)]))
    for role, group in groupby(said, lambda message: message.role):
        run = list(group)
        if role == "tool":
            conversation.append(ai.ModelRequest([_result(message, names) for message in run]))
        else:
            write = _user_turn if role == "user" else _model_turn
            conversation += [write(run)] if kind.alternates else [write([message]) for message in run]
    return conversation


def _user_turn(run: list[ModelMessage]) -> ai.ModelMessage:
    texts = [message.text for message in run]
    return ai.ModelRequest([ai.UserPromptPart(texts if len(texts) > 1 else texts[0])])


def _result(message: ModelMessage, names: dict[str, str]) -> ai.ToolReturnPart:
    request_id = message.request_id or ""
    text = message.text if message.text.strip() else "(no result)"
    return ai.ToolReturnPart(names.get(request_id, "unknown"), text, request_id)


def _model_turn(run: list[ModelMessage]) -> ai.ModelMessage:
    requests = [request for message in run for request in message.tool_requests]
    extra: dict[str, Any] = (requests[0].extra if requests else None) or {}
    provider = extra.get("provider")
    parts: list[ai.ModelResponsePart] = [
        ai.ThinkingPart(**thought, provider_name=provider) for thought in extra.get("thoughts", [])
    ]
    if text := "\n\n".join(message.text for message in run if message.text.strip()):
        parts.append(ai.TextPart(text))
    parts += [_tool_call(request, provider) for request in requests]
    return ai.ModelResponse(parts, provider_name=provider, model_name=extra.get("model"))


def _tool_call(request: ToolRequest, provider: str | None) -> ai.ToolCallPart:
    arguments = request.arguments
    extra: dict[str, Any] = request.extra or {}
    return ai.ToolCallPart(
        portable(request.name),
        arguments if isinstance(arguments, dict | str) else msgspec.json.encode(arguments).decode(),
        request.id,
        provider_name=provider,
        provider_details=extra.get("details"),
    )


def read_reply(response: ai.ModelResponse, call: ModelCall) -> ModelReply:
    names = {portable(tool.name): tool.name for tool in call.tools}
    taken = {request.id for message in (*call.history, *call.messages) for request in message.tool_requests}
    requests: list[ToolRequest] = []
    for part in response.tool_calls:
        # Some servers number their calls afresh in each answer, or give them all one id.
        is_new = part.tool_call_id and part.tool_call_id not in taken
        request_id = part.tool_call_id if is_new else f"call_{uuid.uuid4().hex[:24]}"
        taken.add(request_id)
        name = names.get(part.tool_name, part.tool_name)
        extra = _extra(response, part, first=not requests)
        requests.append(ToolRequest(request_id, name, _arguments(part), extra))
    return ModelReply(
        text="".join(part.content for part in response.parts if isinstance(part, ai.TextPart)),
        tool_requests=requests,
        input_tokens=response.usage.input_tokens,
        output_tokens=response.usage.output_tokens,
    )


def _arguments(part: ai.ToolCallPart) -> Json:
    if not isinstance(part.args, str):
        return part.args or {}
    try:
        return msgspec.json.decode(part.args.strip() or "{}")
    except (ValueError, RecursionError):
        return part.args


def _extra(response: ai.ModelResponse, part: ai.ToolCallPart, *, first: bool) -> dict[str, Any] | None:
    """The signed reasoning behind a call, without which Gemini and Anthropic refuse the call's result."""
    thoughts = [
        {
            "content": thought.content,
            "id": thought.id,
            "signature": thought.signature,
            "provider_details": thought.provider_details,
        }
        for thought in response.parts
        if first and isinstance(thought, ai.ThinkingPart)
    ]
    if not thoughts and not part.provider_details:
        return None
    origin = {"provider": response.provider_name, "model": response.model_name}
    return msgspec.to_builtins(origin | {"thoughts": thoughts, "details": part.provider_details})
