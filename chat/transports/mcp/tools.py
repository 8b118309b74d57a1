"""What a tool is, without the SDK's types."""

from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, NamedTuple

from msgspec import Meta, Struct, json

from chat.runtime.requests import Visitor
from flows.engine.values import JsonObject


class Client(NamedTuple):
    visitor: Visitor
    # This server's address, for links.
    origin: str


class Arguments(Struct, rename="camel", forbid_unknown_fields=True):
    pass


class Result(NamedTuple):
    data: JsonObject
    # For a model to read. With none, it reads `data`.
    texts: tuple[str, ...] = ()
    failed: bool = False


class Tool(NamedTuple):
    name: str
    title: str
    description: str
    arguments: type[Arguments]
    run: Callable[[Any, Client], Awaitable[Result]]
    read_only: bool = False


def about(description: str) -> Meta:
    return Meta(description=description)


@cache
def input_schema(arguments: type[Arguments]) -> JsonObject:
    """Clients want the object itself at the top, not a reference to it."""
    return json.schema_components([arguments])[1][arguments.__name__]
