"""One HTTP call, from its first request to its last response.

It uses the transport without a client, so there is no cookie jar, no proxy and no log of URLs.
"""

import asyncio
import time
from datetime import UTC
from email.utils import parsedate_to_datetime

import httpx2
import msgspec
from django.conf import settings

from bots.outbound.bodies import limit_body
from bots.outbound.requests import first_request, redirected
from bots.outbound.secrets import Disclosure
from bots.outbound.transport import guarded_transport
from flows.engine.calls import HttpCall, HttpResponse
from flows.engine.errors import StepError
from flows.engine.values import Json, nests_deeper

MAX_REDIRECTS = 10
QUOTED_CHARACTERS = 300
# A larger response is parsed and scrubbed in a thread.
INLINE_BYTES = 2**16
_WORTH_RETRYING = (408, 425, 429)


async def exchange(call: HttpCall, key: str, secrets: Disclosure) -> HttpResponse:
    try:
        request = first_request(call, key, secrets)
    except UnicodeEncodeError:
        raise StepError(
            "bad_request", "The request holds text that is not valid Unicode.", permanent=True
        ) from None
    secrets.check(str(request.url))
    response, content = await _fetch(request)
    try:
        for _ in range(MAX_REDIRECTS):
            if not _is_to_follow(response, call):
                break
            request = redirected(request, response)
            secrets.check(str(request.url))
            response, content = await _fetch(request)
    except StepError as error:
        # The server that redirected may have acted first.
        error.uncertain = True
        raise
    if not response.is_success and response.status_code not in call.accept_status:
        raise _status_error(request, response, secrets.scrub(_text(response, content[:INLINE_BYTES])))
    if len(content) > INLINE_BYTES:
        return await asyncio.to_thread(_answer, response, content, secrets)
    return _answer(response, content, secrets)


def _is_to_follow(response: httpx2.Response, call: HttpCall) -> bool:
    return response.has_redirect_location and response.status_code not in call.accept_status


async def _fetch(request: httpx2.Request) -> tuple[httpx2.Response, bytes]:
    host = request.url.netloc.decode()

    def too_large() -> StepError:
        message = f"{host} answered with too many bytes: {settings.LIMITS.describe('response_bytes')}."
        return StepError("too_large", message, permanent=True)

    try:
        response = await guarded_transport().handle_async_request(request)
        limit_body(response, too_large)
        return response, await response.aread()
    except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
        raise StepError("connection_failed", f"Could not connect to {host}: {_reason(error)}") from None
    except httpx2.RequestError as error:
        message = f"{host} gave no complete answer: {_reason(error)}"
        raise StepError("connection_failed", message, uncertain=True) from None


def _reason(error: Exception) -> str:
    return str(error) or "the connection was closed"


def _text(response: httpx2.Response, content: bytes) -> str:
    try:
        return content.decode(response.encoding or "utf-8", "replace").removeprefix("\ufeff")
    except (LookupError, UnicodeError):  # Python knows codecs that are no character sets.
        return content.decode(errors="replace")


def _answer(response: httpx2.Response, content: bytes, secrets: Disclosure) -> HttpResponse:
    text = _text(response, content)
    body = _parsed(text, response.headers.get("content-type", ""))
    shown = secrets.scrub(text)
    headers = secrets.scrub(dict(response.headers.items()))
    return HttpResponse(response.status_code, headers, shown, shown if body is text else secrets.scrub(body))


def _parsed(text: str, content_type: str) -> Json:
    """Servers often mislabel JSON, but the plain text `42` is not a number."""
    if "json" not in content_type.lower() and not text.lstrip().startswith(("{", "[")):
        return text
    try:
        body = msgspec.json.decode(text)
        if not nests_deeper(body, settings.LIMITS.json_depth):
            return body
    except msgspec.DecodeError:
        return text
    except RecursionError:
        pass
    message = f"The answer is nested too deeply: {settings.LIMITS.describe('json_depth')}."
    raise StepError("too_large", message, permanent=True)


def _status_error(request: httpx2.Request, response: httpx2.Response, text: str) -> StepError:
    status = response.status_code
    message = (
        f"{request.url.netloc.decode()} answered {status} {httpx2.codes.get_reason_phrase(status)}".strip()
    )
    if response.has_redirect_location:
        message += f" after {MAX_REDIRECTS} redirects"
    quoted = " ".join(text.split())[:QUOTED_CHARACTERS]
    return StepError(
        "http_status",
        f"{message}: {quoted}" if quoted else f"{message}.",
        permanent=status < 500 and status not in _WORTH_RETRYING,
        retry_after=retry_after(response.headers.get("retry-after", "")),
    )


def retry_after(header: str) -> float | None:
    """The seconds that a `Retry-After` header asks for, whether as a number or as a date."""
    if header.replace(".", "", 1).isdecimal() and len(header) < 20:
        return float(header)
    try:
        due = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None
    return max(0.0, due.replace(tzinfo=due.tzinfo or UTC).timestamp() - time.time())
