"""Which hosts a flow may call."""

import re
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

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


def allow_list() -> set[tuple[str, int | None]]:
    return {_host_and_port(entry) for entry in settings.OUTBOUND_ALLOW}


def _host_and_port(entry: str) -> tuple[str, int | None]:
    split = _WITH_PORT.fullmatch(entry)
    try:
        return (canonical_host(split[1]), int(split[2])) if split else (canonical_host(entry), None)
    except ValueError:
        raise ImproperlyConfigured(
            f"LITEBOT_OUTBOUND_ALLOW holds {entry!r}, which is not a host or host:port. "
            "Write it like crm.internal,10.0.0.5:8080, with no scheme, path or wildcard."
        ) from None


def is_allow_listed(host: str, port: int) -> bool:
    try:
        name = canonical_host(host)
    except ValueError:
        return False
    return not allow_list().isdisjoint([(name, port), (name, None)])
