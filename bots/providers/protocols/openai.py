"""Chat completions: OpenAI, Ollama and every compatible server."""

import httpx2
from openai import AsyncOpenAI
from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles import ModelProfile, merge_profile
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import Provider
from pydantic_ai.providers.ollama import OllamaProvider
from pydantic_ai.providers.openai import OpenAIProvider

from bots.providers.endpoints import Endpoint
from bots.providers.kinds import KINDS


class _Compatible(OpenAIProvider):
    @staticmethod
    def model_profile(model_name: str) -> ModelProfile | None:
        # Many servers know only the older name for the token limit.
        older = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=False)
        return merge_profile(OpenAIProvider.model_profile(model_name), older)


def connect(endpoint: Endpoint, http: httpx2.AsyncClient) -> Provider[AsyncOpenAI]:
    is_ollama = endpoint.kind is KINDS["ollama"]
    # Ollama's address is usually given without the path at which it speaks this protocol.
    url = endpoint.url.rstrip("/").removesuffix("/v1") + "/v1" if is_ollama else endpoint.url
    # Given no key, the SDK would send OPENAI_API_KEY to this server.
    key = endpoint.key or "none"
    client = AsyncOpenAI(base_url=url, api_key=key, http_client=http, max_retries=0, timeout=None)
    client.chat.completions  # noqa: B018  Reading it imports half of the SDK, which must not wait for the loop.
    provider = (
        OllamaProvider if is_ollama else OpenAIProvider if endpoint.kind is KINDS["openai"] else _Compatible
    )
    return provider(openai_client=client)


def model(name: str, provider: Provider[AsyncOpenAI]) -> Model:
    profile = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=True)
    return OpenAIChatModel(name, provider=provider, profile=profile)
