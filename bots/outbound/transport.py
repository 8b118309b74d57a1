"""Connections that reach only public and allow-listed addresses. Importing this module imports httpx2."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator
from functools import cache
from ipaddress import ip_address
from typing import Any, Self

import httpcore2
import httpx2

from bots.outbound.addresses import is_allow_listed, is_public
from flows.engine.errors import StepError

# Many servers drop an idle connection at five seconds, and a request sent just then has an unknown outcome.
KEEP_ALIVE_SECONDS = 4
# How long one of a host's addresses gets while there are others to try.
ADDRESS_SECONDS = 3

Origin = tuple[bytes, bytes, int]


class _GuardedNetwork(httpcore2.AnyIOBackend):
    """Connects to the very address that it checked, so a name cannot resolve to another in between."""

    async def connect_tcp(
        self, host: str, port: int, timeout: float | None = None, *args: Any, **options: Any
    ) -> httpcore2.AsyncNetworkStream:
        *others, last = await permitted_addresses(host, port)
        for address in others:
            try:
                return await super().connect_tcp(address, port, ADDRESS_SECONDS, *args, **options)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                continue
        return await super().connect_tcp(last, port, timeout, *args, **options)


async def permitted_addresses(host: str, port: int) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise httpcore2.ConnectError(f"the name {host} was not found") from error
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not is_allow_listed(host, port):
        addresses = [address for address in addresses if is_public(ip_address(address))]
    if not addresses:
        entry = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        raise StepError(
            "address_not_allowed",
            f"{host} is not a public address. To call it, add {entry} to LITEBOT_OUTBOUND_ALLOW.",
            permanent=True,
        )
    return addresses


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


class _Connections:
    """One event loop's idle connections. httpcore's own pool walks every connection at every request."""

    def __init__(self) -> None:
        self._idle: dict[Origin, dict[httpcore2.AsyncHTTPConnection, None]] = {}
        self._sweeper: asyncio.Task[None] | None = None

    async def request(self, request: httpcore2.Request) -> httpcore2.Response:
        target = request.url.origin
        origin = (target.scheme, target.host, target.port)
        while True:
            idle = self._idle.get(origin)
            connection = idle.popitem()[0] if idle else await self._new(target)
            try:
                if connection.is_connected() and connection.has_expired():
                    raise httpcore2.ConnectionNotAvailable
                response = await connection.handle_async_request(request)
            except httpcore2.ConnectionNotAvailable:
                await connection.aclose()
                continue
            response.stream = _Body(response.stream, self, origin, connection)
            return response

    async def _new(self, origin: httpcore2.Origin) -> httpcore2.AsyncHTTPConnection:
        return httpcore2.AsyncHTTPConnection(
            origin,
            ssl_context=await asyncio.to_thread(_tls) if origin.scheme == b"https" else None,
            keepalive_expiry=KEEP_ALIVE_SECONDS,
            network_backend=_GuardedNetwork(),
        )

    def keep(self, origin: Origin, connection: httpcore2.AsyncHTTPConnection) -> None:
        if connection.is_available():
            self._idle.setdefault(origin, {})[connection] = None
            self._sweeper = self._sweeper or asyncio.create_task(self._sweep())

    async def _sweep(self) -> None:
        """Closes connections as they expire, and all of them when the loop shuts down."""
        try:
            while self._idle:
                await asyncio.sleep(KEEP_ALIVE_SECONDS)
                await self._close(only_expired=True)
        except asyncio.CancelledError:
            await self._close(only_expired=False)
            raise
        finally:
            self._sweeper = None

    async def _close(self, only_expired: bool) -> None:
        closing = []
        for origin, idle in list(self._idle.items()):
            for connection in [each for each in idle if each.has_expired() or not only_expired]:
                del idle[connection]
                closing.append(connection)
            if not idle:
                del self._idle[origin]
        for connection in closing:
            await connection.aclose()


class _Body:
    """A response's bytes. Closing them frees the connection for another request."""

    def __init__(
        self, stream: Any, pool: _Connections, origin: Origin, connection: httpcore2.AsyncHTTPConnection
    ) -> None:
        self._stream, self._pool, self._origin, self._connection = stream, pool, origin, connection
        self._closed = False

    def __aiter__(self) -> AsyncIterator[bytes]:
        return aiter(self._stream)

    async def aclose(self) -> None:
        if not self._closed:
            self._closed = True
            await self._stream.aclose()
            self._pool.keep(self._origin, self._connection)


class _SharedPool:
    """Stands where httpx2 expects its connection pool. It outlives every client, so closing does nothing."""

    def __init__(self) -> None:
        self._by_loop: dict[asyncio.AbstractEventLoop, _Connections] = {}

    async def handle_async_request(self, request: httpcore2.Request) -> httpcore2.Response:
        if request.url.scheme not in (b"http", b"https"):
            raise httpcore2.UnsupportedProtocol("only http and https URLs can be called")
        loop = asyncio.get_running_loop()
        if loop not in self._by_loop:
            for closed in [other for other in list(self._by_loop) if other.is_closed()]:
                self._by_loop.pop(closed, None)
            self._by_loop[loop] = _Connections()
        return await self._by_loop[loop].request(request)

    async def aclose(self) -> None:
        pass

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        pass


class _GuardedTransport(httpx2.AsyncHTTPTransport):
    def __init__(self) -> None:
        self._pool = _SharedPool()  # type: ignore[assignment]


@cache
def guarded_transport() -> httpx2.AsyncBaseTransport:
    """For any client on any event loop. A refused address raises `StepError` `address_not_allowed`."""
    return _GuardedTransport()
