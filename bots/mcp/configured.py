"""The servers in the deployer's file, which alone may be commands."""

from codecs import BOM_UTF8
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.core import checks
from django.core.exceptions import ImproperlyConfigured


class Address(msgspec.Struct, frozen=True):
    """Where a server is: a `url` to call, or a `command` to start."""

    url: str = ""
    headers: dict[str, str] = {}
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    disabled: bool = False

    def __post_init__(self) -> None:
        if bool(self.url) == bool(self.command):
            raise ValueError("A server needs either a `command` or a `url`")


class _File(msgspec.Struct, rename="camel"):
    mcp_servers: dict[str, Address]


def servers() -> dict[str, Address]:
    return _read(settings.MCP_SERVERS_FILE) if settings.MCP_SERVERS_FILE else {}


@cache
def _read(path: str) -> dict[str, Address]:
    try:
        file = msgspec.json.decode(Path(path).expanduser().read_bytes().removeprefix(BOM_UTF8), type=_File)
    except (OSError, ValueError) as error:
        raise ImproperlyConfigured(f"Cannot use the file in LITEBOT_MCP_SERVERS: {error}.") from None
    return {name: address for name, address in file.mcp_servers.items() if not address.disabled}


def check_file(**_: Any) -> list[checks.CheckMessage]:
    try:
        servers()
    except ImproperlyConfigured as error:
        hint = 'It holds {"mcpServers": {"NAME": {"command": "...", "args": []}}}.'
        return [checks.Error(str(error), hint=hint, id="mcp.E001")]
    return []
