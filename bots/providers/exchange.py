"""One request to a model and its answer, through pydantic-ai's direct API."""

import os
from collections.abc import Callable
from functools import lru_cache, partial
from importlib import import_module

import httpx2
from django.conf import settings
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import ModelResponse, PartDeltaEvent, PartStartEvent, TextPart, TextPartDelta
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.settings import ModelSettings

from bots.outbound.bodies import limit_body
from bots.outbound.transport import guarded_transport
from bots.providers import failures, messages, structured
from bots.providers.endpoints import Endpoint
from flows.engine.calls import ModelCall, ModelReply
from flows.engine.errors import StepError

# The pool looks at every idle connection twice for each request, so it keeps few.
POOL = httpx2.Limits(max_connections=None, max_keepalive_connections=32, keepalive_expiry=30)
# A stream wraps every few characters in an event. This many times the limit holds any model's longest answer.
STREAM_FRAMING = 10


class Connection:
    """Slow to make, since it imports an SDK and reads certificates: make it off the event loop."""

    def __init__(self, endpoint: Endpoint) -> None:
        protocol = import_module(f"bots.providers.protocols.{endpoint.kind.protocol}")
        self.endpoint = endpoint
        try:
            self.provider = protocol.connect(endpoint, _http_client(endpoint))
        except (ValueError, httpx2.InvalidURL) as error:
            raise failures.explain(error, endpoint, "") from None
        self.model: Callable[[str], Model] = lru_cache(64)(lambda name: protocol.model(name, self.provider))
        # The first profile loads pydantic-ai's table of every model.
        self.model(endpoint.default_model or "any").profile  # noqa: B018

    async def complete(self, call: ModelCall, key: str, on_text: Callable[[str], None] | None) -> ModelReply:
        name = call.model or self.endpoint.default_model
        if not name:
            message = f'The provider "{self.endpoint.name}" has no default model. Set the bot\'s model.'
            raise StepError("model_unavailable", message, permanent=True)
        # A wrapped answer is not the text that the caller gets, so it cannot be passed on piece by piece.
        wrapped = structured.is_wrapped(call.schema)
        try:
            response = await self._request(self.model(name), call, key, None if wrapped else on_text)
        # The SDKs do not validate what a server sends, so a strange answer can raise anything.
        except Exception as error:
            raise failures.explain(error, self.endpoint, name) from None
        reply = messages.read_reply(response, call)
        _check_size(len(reply.text.encode(errors="replace")))
        failures.check_finished(response, reply, call)
        if wrapped:
            reply.text = structured.unwrap(reply.text)
            if on_text and reply.text:
                on_text(reply.text)
        return reply

    async def _request(
        self, model: Model, call: ModelCall, key: str, on_text: Callable[[str], None] | None
    ) -> ModelResponse:
        options = _options(model, call, key)
        parameters = ModelRequestParameters(function_tools=messages.write_tools(call))
        system = call.system
        if call.schema is not None:
            parameters = structured.ask_natively(model, options, parameters, call.schema)
            system = f"{system}\n\n{structured.instruction(call.schema)}".lstrip()
        conversation = messages.write_conversation(system, call, self.endpoint.kind)
        if on_text is None:
            return await model_request(
                model, conversation, model_settings=options, model_request_parameters=parameters
            )
        async with model_request_stream(
            model, conversation, model_settings=options, model_request_parameters=parameters
        ) as stream:
            await _relay(stream, on_text)
        return stream.get()


def _http_client(endpoint: Endpoint) -> httpx2.AsyncClient:
    if endpoint.trusted:
        client = httpx2.AsyncClient(limits=POOL, timeout=None)
    else:
        client = httpx2.AsyncClient(transport=guarded_transport(), timeout=None)
        client.event_hooks["request"].append(partial(_drop_deployers_headers, endpoint))
    client.event_hooks["response"].append(_limit_size)
    return client


async def _limit_size(response: httpx2.Response) -> None:
    is_stream = response.headers.get("content-type", "").startswith("text/event-stream")
    limit_body(response, _too_large, times=STREAM_FRAMING if is_stream else 1)


async def _drop_deployers_headers(endpoint: Endpoint, request: httpx2.Request) -> None:
    """The SDKs add these from the environment, where they were set for the deployer's own providers."""
    lines = "\n".join(os.environ.get(f"{sdk}_CUSTOM_HEADERS", "") for sdk in ("OPENAI", "ANTHROPIC"))
    for name in (
        "OpenAI-Organization",
        "OpenAI-Project",
        *(line.split(":")[0] for line in lines.split("\n")),
    ):
        request.headers.pop(name.strip(), None)
    # One of them may have taken the place of this provider's own key.
    if endpoint.kind.protocol == "anthropic":
        request.headers["X-Api-Key"] = endpoint.key
    elif endpoint.kind.protocol == "openai" and endpoint.key:
        request.headers["Authorization"] = f"Bearer {endpoint.key}"


def _options(model: Model, call: ModelCall, key: str) -> ModelSettings:
    options = ModelSettings(extra_headers={"Idempotency-Key": key})
    if call.temperature is not None:
        options["temperature"] = call.temperature
    if call.max_tokens is not None:
        options["max_tokens"] = call.max_tokens
    if call.tools and model.profile.get("openai_chat_function_tools_require_reasoning_off"):
        options["thinking"] = False
    return options


async def _relay(stream: StreamedResponse, on_text: Callable[[str], None]) -> None:
    size = 0
    async for event in stream:
        match event:
            case (
                PartDeltaEvent(delta=TextPartDelta(content_delta=text))
                | PartStartEvent(part=TextPart(content=text))
            ) if text:
                size += len(text)
                _check_size(size)
                on_text(text)


def _check_size(size: int) -> None:
    if size > settings.LIMITS.response_bytes:
        raise _too_large()


def _too_large() -> StepError:
    message = f"The model's answer is too large: {settings.LIMITS.describe('response_bytes')}."
    return StepError("too_large", message, permanent=True)
