"""An anonymous caller's address, and how often it may call. Each process counts for itself."""

import math
import threading
import time
from collections import OrderedDict
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from django.conf import settings
from django.http import HttpRequest

from bots.refusals import Refusal

MOST_ADDRESSES = 50_000


class _Window:
    __slots__ = ("closes", "count")

    def __init__(self, closes: float) -> None:
        self.closes = closes
        self.count = 0


class Tally:
    """Counts what each address does, in a window of `seconds` that opens at its first time."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        # In the order they close, so the first is always the one to forget.
        self._windows: OrderedDict[str, _Window] = OrderedDict()
        self._lock = threading.Lock()

    def count(self, address: str, most: int) -> int:
        """Counts one more. Returns 0 if that makes no more than `most`, else the seconds to wait."""
        key, windows, now = _subscriber(address), self._windows, time.monotonic()
        with self._lock:
            window = windows.get(key)
            if window is None or window.closes <= now:
                window = windows[key] = _Window(now + self._seconds)
                windows.move_to_end(key)
                while len(windows) > MOST_ADDRESSES or next(iter(windows.values())).closes <= now:
                    windows.popitem(last=False)
            if window.count >= most:
                return math.ceil(window.closes - now)
            window.count += 1
        return 0

    def take_back(self, address: str) -> None:
        with self._lock:
            if window := self._windows.get(_subscriber(address)):
                window.count -= 1


_requests = Tally(seconds=60)


def address_of(request: HttpRequest) -> str:
    return address(request.META.get("REMOTE_ADDR", ""), request.headers.get("X-Forwarded-For", ""))


def address(peer: str, forwarded_for: str) -> str:
    """The rightmost address outside the trusted proxies. A caller can write anything left of that."""
    if not (forwarded_for and settings.TRUSTED_PROXIES):
        return peer
    proxies = _networks(tuple(settings.TRUSTED_PROXIES))
    nearest = peer
    for hop in (peer, *reversed(forwarded_for.split(","))):
        parsed = _parse(hop.strip()[:64])
        if parsed is None:
            break
        nearest = str(parsed)
        if not any(parsed in network for network in proxies):
            break
    return nearest


def admit(address: str) -> None:
    """Counts one request, and refuses it if the address has used up its minute."""
    if seconds := _requests.count(address, settings.LIMITS.requests_per_minute):
        limit = settings.LIMITS.describe("requests_per_minute")
        message = f"Too many requests in a minute: {limit}. Try again in {seconds} s."
        raise Refusal(429, "rate_limited", message, retryAfter=seconds)


@lru_cache(1)
def _networks(proxies: tuple[str, ...]) -> list[IPv4Network | IPv6Network]:
    return [ip_network(proxy.strip(), strict=False) for proxy in proxies]


@lru_cache(4096)
def _parse(text: str) -> IPv4Address | IPv6Address | None:
    # Some proxies add the port: 192.0.2.7:4711 or [2001:db8::7]:4711.
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        parsed = ip_address(text)
    except ValueError:
        return None
    return getattr(parsed, "ipv4_mapped", None) or parsed


@lru_cache(4096)
def _subscriber(address: str) -> str:
    """One IPv6 subscriber holds a whole /64, and could otherwise take a new address for each request."""
    parsed = _parse(address)
    if isinstance(parsed, IPv6Address):
        return str(IPv6Network((int(parsed), 64), strict=False))
    return str(parsed or address)
