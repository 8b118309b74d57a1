"""Which hosts a flow may call."""

import re
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from django.conf import settings

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# `is_global` passes these on some or all versions of Python. The single address is Azure's host agent.
_SPECIAL = [
    ip_network(network)
    for network in (
        "192.0.0.0/24",
        "192.88.99.0/24",
        "168.63.129.16/32",
        "2001::/23",
        "2002::/16",
        "3fff::/20",
    )
]
_HOST_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")
_WITH_PORT = re.compile(r"(\[.*\]|[^:]*):([0-9]{1,5})")


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in net for net in _SPECIAL)


@lru_cache(1024)
def canonical_host(host: str) -> str:
    """The one spelling by which hosts are compared. Raises ValueError for anything but a name or address."""
    host = host.strip().lower().removesuffix(".")
    if ":" in host:
        return str(ip_address(host.removeprefix("[").removesuffix("]")))
    name = host.encode("idna").decode()
    if not _HOST_NAME.fullmatch(name):
        raise ValueError(f"{host!r} is not a host name")
    return name


def allow_entry(entry: str) -> tuple[str, int | None]:
    """The host and port of an entry of LITEBOT_OUTBOUND_ALLOW. Raises ValueError for a malformed one."""
    split = _WITH_PORT.fullmatch(entry.strip())
    return (canonical_host(split[1]), int(split[2])) if split else (canonical_host(entry), None)


def is_allow_listed(host: str, port: int) -> bool:
    for entry in settings.OUTBOUND_ALLOW:
        with suppress(ValueError):
            name, only_port = allow_entry(entry)
            if name == canonical_host(host) and only_port in (None, port):
                return True
    return False
