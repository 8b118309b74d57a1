"""Turns a call into a request, and a redirect into the next one."""

import base64
from urllib.parse import quote

import httpx2
import msgspec

from bots.outbound.fields import form_encoded, header_problem
from bots.outbound.secrets import CREDENTIAL_HEADER, Disclosure
from flows.engine.calls import HttpCall
from flows.engine.errors import StepError
from flows.engine.values import Json, as_text

DEFAULT_HEADERS = {"user-agent": "LiteBot", "accept": "*/*", "accept-encoding": "gzip, deflate"}
# These frame the request: a value that disagreed with the body or the URL would misdirect it.
_COMPUTED = ("host", "content-length", "transfer-encoding")


def first_request(call: HttpCall, key: str, secrets: Disclosure) -> httpx2.Request:
    url = _url(secrets.reveal(call.url, lambda value: quote(value, safe="")))
    headers = DEFAULT_HEADERS | {"idempotency-key": key}
    if url.userinfo:
        login = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
        headers["authorization"] = f"Basic {login}"
    for name, template in call.headers.items():
        value = as_text(secrets.reveal(template))
        if problem := header_problem(name, value):
            raise StepError("bad_header", problem, permanent=True)
        if name.lower() not in _COMPUTED:
            headers[name.lower()] = value.strip(" \t")
    content = _content(secrets.reveal(call.body), headers)
    encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
    return httpx2.Request(call.method, url, headers=encoded, content=content)


def redirected(request: httpx2.Request, response: httpx2.Response) -> httpx2.Request:
    url = _url(response.headers["location"], base=request.url)
    status, method = response.status_code, request.method
    becomes_get = (status == 303 and method != "HEAD") or (status in (301, 302) and method == "POST")
    leaves = (url.scheme, url.netloc) != (request.url.scheme, request.url.netloc)

    def stays(name: str) -> bool:
        about_body = becomes_get and name.startswith("content-")
        return not (name in _COMPUTED or about_body or (leaves and CREDENTIAL_HEADER.search(name)))

    headers = [(name, value) for name, value in request.headers.raw if stays(name.decode().lower())]
    if becomes_get:
        return httpx2.Request("GET", url, headers=headers)
    return httpx2.Request(method, url, headers=headers, content=request.content)


def _url(text: str, base: httpx2.URL | None = None) -> httpx2.URL:
    subject = "The URL that the server redirected to" if base else "The URL"
    try:
        url = base.join(text) if base else httpx2.URL(text)
        usable = url.scheme in ("http", "https") and url.host and 0 < (url.port or 80) < 2**16
    except (httpx2.InvalidURL, ValueError) as error:
        raise StepError("bad_url", f"{subject} is not valid: {error}", permanent=True) from None
    if not usable:
        raise StepError("bad_url", f"{subject} needs http:// or https:// and a valid host.", permanent=True)
    return url


def _content(body: Json, headers: dict[str, str]) -> bytes | None:
    if body is None:
        return None
    if isinstance(body, str):
        headers.setdefault("content-type", "text/plain; charset=utf-8")
        return body.encode()
    kind = headers.setdefault("content-type", "application/json")
    if isinstance(body, dict) and kind.lower().startswith("application/x-www-form-urlencoded"):
        return form_encoded(body).encode()
    return msgspec.json.encode(body)
