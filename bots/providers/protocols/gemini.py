"""The Gemini API."""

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
    return GoogleModel(name, provider=provider)
