"""Anthropic's Messages API."""

import httpx2
from anthropic import AsyncAnthropic
from pydantic_ai.models import Model
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from bots.providers.endpoints import Endpoint


def connect(endpoint: Endpoint, http: httpx2.AsyncClient) -> AnthropicProvider:
    client = AsyncAnthropic(
        base_url=endpoint.url, api_key=endpoint.key, http_client=http, max_retries=0, timeout=None
    )
    return AnthropicProvider(anthropic_client=client)


def model(name: str, provider: AnthropicProvider) -> Model:
    return AnthropicModel(name, provider=provider)
