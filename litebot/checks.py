"""Settings that can be read but would not work as meant."""

import ipaddress
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core import checks

SHORTEST_KEY = 32


def check_settings(**_: Any) -> list[checks.CheckMessage]:
    return [*_secret_key(), *_proxies(), *_several_processes()]


def _secret_key() -> Iterator[checks.CheckMessage]:
    if len(settings.SECRET_KEY) < SHORTEST_KEY:
        yield checks.Error(
            f"The secret key has fewer than {SHORTEST_KEY} characters.",
            hint="Set LITEBOT_SECRET_KEY to the output of: openssl rand -hex 32",
            id="litebot.E001",
        )


def _proxies() -> Iterator[checks.CheckMessage]:
    for proxy in settings.TRUSTED_PROXIES:
        try:
            ipaddress.ip_network(proxy, strict=False)
        except ValueError:
            yield checks.Error(
                f"LITEBOT_TRUSTED_PROXIES holds {proxy!r}, which is not an IP address or network.",
                hint="Write it like 127.0.0.1,10.0.0.0/8.",
                id="litebot.E002",
            )
    if settings.PUBLIC_URL.startswith("https:") and not settings.TRUSTED_PROXIES:
        yield checks.Warning(
            "Behind a proxy that is not trusted, all visitors share one address and so one rate limit.",
            hint="Set LITEBOT_TRUSTED_PROXIES to the proxy's address.",
            id="litebot.W001",
        )


def _several_processes() -> Iterator[checks.CheckMessage]:
    if settings.REDIS_URL and "sqlite" in settings.DATABASES["default"]["ENGINE"]:
        yield checks.Warning(
            "REDIS_URL is set but DATABASE_URL is not, so each data folder has a database of its own.",
            hint="Set DATABASE_URL to the PostgreSQL database that the processes share.",
            id="litebot.W002",
        )
