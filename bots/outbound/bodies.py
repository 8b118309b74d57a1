"""Holds a response to the size limit while it arrives. Importing this module imports httpx2."""

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing

import httpx2
from django.conf import settings


def limit_body(response: httpx2.Response, failure: Callable[[], Exception], times: int = 1) -> None:
    """Reading `response` raises `failure()` as soon as it is past the limit, once decompressed.

    With `times`, the whole may be that many times the limit, but no line of it may be past the limit.
    """
    packed = httpx2.Response(response.status_code, headers=response.headers, stream=response.stream)
    response.headers.pop("content-encoding", None)
    response.stream = _Limited(packed, failure, times)


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, packed: httpx2.Response, failure: Callable[[], Exception], times: int) -> None:
        self._packed = packed
        # Made once: OpenAI's SDK reads the end of a stream in a second loop, to free the connection.
        self._chunks = self._read(failure, times)

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._chunks

    async def _read(self, failure: Callable[[], Exception], times: int) -> AsyncIterator[bytes]:
        limit = settings.LIMITS.response_bytes
        size = line_start = 0
        async with aclosing(self._packed.aiter_bytes()) as chunks:
            async for chunk in chunks:
                if (line_end := chunk.rfind(b"\n")) >= 0:
                    line_start = size + line_end
                size += len(chunk)
                if size > limit * times or size - line_start > limit:
                    raise failure()
                yield chunk

    async def aclose(self) -> None:
        await self._packed.aclose()
