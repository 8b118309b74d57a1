"""The checks that Django's middleware and DRF would make, for the transports mounted ahead of them."""

import io
from functools import cache, lru_cache
from typing import Any, TypeAlias
from urllib.parse import urlsplit

from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.http.cookie import parse_cookie
from django.http.request import split_domain_port, validate_host
from rest_framework.authentication import CSRFCheck

from bots import directory, throttle
from bots.access import Caller, caller_for_cookie, caller_for_token
from bots.models import Scope as Role
from bots.refusals import Refusal
from chat.runtime.access import SESSION_TOKEN_PREFIX, allows_origin
from chat.runtime.requests import Visitor

Scope: TypeAlias = dict[str, Any]


@cache
def largest_request() -> int:
    """Room for a preview's flow and a full set of variables, generously escaped."""
    return 2 * (settings.LIMITS.flow_bytes + settings.LIMITS.variable_bytes)


def too_large() -> Refusal:
    describe = settings.LIMITS.describe
    limits = (
        f"For a message {describe('message_characters')}, for variables {describe('variable_bytes')}, "
        f"and for a flow {describe('flow_bytes')}."
    )
    return Refusal(413, "too_large", f"The request is larger than {largest_request():,} bytes. {limits}")


class Gate:
    """Who is behind one connection."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        origin = self.header(b"origin")
        is_own = origin == settings.PUBLIC_URL or (origin and _netloc(origin) == self.header(b"host"))
        self.foreign_origin = None if is_own or not origin else origin
        scheme, _, secret = self.header(b"authorization").partition(" ")
        secret = secret.strip() if scheme.lower() == "bearer" else ""
        self.session_token = secret if secret.startswith(SESSION_TOKEN_PREFIX) else None
        self.token = None if self.session_token else secret

    def header(self, name: bytes) -> str:
        return self.headers.get(name, b"").decode("latin-1")

    def check_host(self) -> None:
        if not _is_allowed_host(self.header(b"host")):
            raise Refusal(400, "bad_host", "This host name is not the server's. Set LITEBOT_PUBLIC_URL.")

    async def caller(self) -> Caller | None:
        if self.token:
            if caller := await caller_for_token(self.token):
                return caller
            self._count()
            raise Refusal(401, "not_authenticated", "This token is unknown or has been revoked.")
        if b"cookie" not in self.headers or self.foreign_origin:
            return None
        login = parse_cookie(self.header(b"cookie")).get(settings.SESSION_COOKIE_NAME)
        caller = await caller_for_cookie(login) if login and self._passes_csrf() else None
        # A viewer may not chat as themselves, but may talk to a public bot like anyone else.
        return caller if caller and caller.scope == Role.EDITOR else None

    async def visitor(self) -> Visitor:
        """For each request or frame, so that a revoked token stops working and strangers are counted."""
        caller = await self.caller()
        if caller is None:
            self._count()
        return Visitor(caller, self.foreign_origin)

    async def cors_headers(self) -> list[tuple[bytes, bytes]]:
        """For a site that some bot allows. Whether it may use this bot is the runtime's to say."""
        if any(allows_origin(bot, self.foreign_origin) for bot in await directory.everyone()):
            return [(b"access-control-allow-origin", self.headers[b"origin"]), (b"vary", b"Origin")]
        return []

    def _count(self) -> None:
        peer = (self.scope.get("client") or [""])[0]
        forwarded = ",".join(v.decode("latin-1") for k, v in self.scope["headers"] if k == b"x-forwarded-for")
        throttle.admit(throttle.address(peer, forwarded))

    def _passes_csrf(self) -> bool:
        # A socket has no token to show; its origin has been checked.
        if self.scope["type"] != "http":
            return True
        request, check = ASGIRequest(self.scope, io.BytesIO()), CSRFCheck(lambda _: None)  # type: ignore[arg-type]
        check.process_request(request)
        return check.process_view(request, None, (), {}) is None  # type: ignore[arg-type]


@lru_cache(64)
def _is_allowed_host(host: str) -> bool:
    return validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)


def _netloc(origin: str) -> str | None:
    try:
        return urlsplit(origin).netloc
    except ValueError:
        return None
