"""What a step can ask of the outside world, and what comes back.

Every call goes through one port and is recorded with its result, which is all that crash recovery, flow
tests and replay need.
"""

from typing import Literal

from msgspec import Struct

from flows.engine.placeholders import SecretText
from flows.engine.values import Json, JsonObject


class Record(Struct, rename="camel", omit_defaults=True):
    """Plain data that is stored or sent as JSON."""


class ToolSpec(Record):
    name: str
    description: str
    parameters: JsonObject
    idempotent: bool = False


class ToolRequest(Record):
    """A model's wish to call a tool. `arguments` is the raw text where that was not JSON."""

    id: str
    name: str
    arguments: Json
    # Whatever the provider wants back with the call, such as Gemini's thought signature.
    extra: JsonObject | None = None


class ModelMessage(Record):
    role: Literal["user", "assistant", "tool"]
    text: str = ""
    tool_requests: list[ToolRequest] = []
    # On a `tool` message: the id of the request that it answers.
    request_id: str | None = None


class ModelReply(Record):
    text: str = ""
    tool_requests: list[ToolRequest] = []
    input_tokens: int = 0
    output_tokens: int = 0


class HttpResponse(Record):
    status: int
    headers: dict[str, str] = {}
    text: str = ""
    # Parsed where the response is JSON, else the text.
    body: Json = ""


class Passage(Record):
    text: str
    document: str
    page: int | None
    score: float


class Call(Record, tag_field="kind"):
    @property
    def subject(self) -> str:
        """What is called, in a few words."""
        raise NotImplementedError


class ToolCall(Call, tag="tool"):
    """Answered with the tool's JSON result."""

    name: str
    arguments: JsonObject

    @property
    def subject(self) -> str:
        return self.name


class McpListing(Call, tag="mcpTools"):
    """Answered with a list of `ToolSpec`."""

    server: str

    @property
    def subject(self) -> str:
        return self.server


class McpCall(Call, tag="mcp"):
    """Answered with the tool's structured result, or else its text."""

    server: str
    name: str
    arguments: JsonObject

    @property
    def subject(self) -> str:
        return f"{self.server}/{self.name}"


class HttpCall(Call, tag="http"):
    """Answered with an `HttpResponse`. A `body` of None is no body, text goes as it is, the rest as JSON."""

    method: str
    url: str | SecretText
    headers: dict[str, str | SecretText] = {}
    body: Json = None
    accept_status: list[int] = []

    @property
    def subject(self) -> str:
        return f"{self.method} {self.url}"


class SearchCall(Call, tag="search"):
    """Answered with a list of `Passage`, the best first."""

    knowledge_bases: list[str]
    query: str
    top_k: int

    @property
    def subject(self) -> str:
        return ", ".join(self.knowledge_bases)


class ModelCall(Call, tag="model"):
    """Answered with a `ModelReply`. An empty `model` means the provider's default."""

    provider: str
    model: str
    system: str
    # The conversation so far, which precedes `messages`. It is not stored again with each call.
    history: list[ModelMessage] = []
    messages: list[ModelMessage] = []
    tools: list[ToolSpec] = []
    schema: JsonObject | None = None
    temperature: float | None = None
    max_tokens: int | None = None

    @property
    def subject(self) -> str:
        return f"{self.provider}/{self.model}" if self.model else self.provider
