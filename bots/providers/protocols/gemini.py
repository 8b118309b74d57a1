"""The Gemini API."""

from typing import Any

import httpx2
from google.genai import Client
from google.genai.types import HttpOptions
from pydantic_ai.models import Model
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import GoogleProvider

from bots.providers.endpoints import Endpoint


def connect(endpoint: Endpoint, http: httpx2.AsyncClient) -> GoogleProvider:
    options = HttpOptions(base_url=endpoint.url, api_version="v1beta", httpx_async_client=http)
    return GoogleProvider(client=Client(vertexai=False, api_key=endpoint.key, http_options=options))


def model(name: str, provider: GoogleProvider) -> Model:
    return _Gemini(name, provider=provider)


class _Gemini(GoogleModel):
    async def _build_content_and_config(self, *arguments: Any, **options: Any) -> Any:
        """The SDK spends 0.2 ms on converting each message. Plain text needs none, so it goes around that."""
        contents: Any
        config: Any
        contents, config = await super()._build_content_and_config(*arguments, **options)
        if any(part.keys() != {"text"} for content in contents for part in content["parts"]):
            return contents, config
        config["http_options"]["extra_body"] = {"contents": contents}
        return contents[-1:], config
