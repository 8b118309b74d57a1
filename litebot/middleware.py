"""What is answered before a request reaches the routes."""

import gzip
import hashlib
import mimetypes
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles import finders
from django.core.exceptions import DisallowedHost, SuspiciousFileOperation
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.utils.cache import get_conditional_response
from django.utils.deprecation import MiddlewareMixin

# Names carry no hash, so after an upgrade a browser may keep an old file for this long. Then it gets a 304.
CACHE_SECONDS = 60


class FrontDoor(MiddlewareMixin):
    """Explains a refused host name, and serves static files straight from the applications' folders."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        try:
            request.get_host()
        except DisallowedHost:
            return HttpResponseBadRequest(
                "LiteBot does not answer to this host name. Set LITEBOT_PUBLIC_URL to its address.\n",
                content_type="text/plain",
            )
        if request.method in ("GET", "HEAD") and request.path.startswith(settings.STATIC_URL):
            file = _find(request.path.removeprefix(settings.STATIC_URL))
            return _respond(request, file) if file else None
        return None


def _find(name: str) -> Path | None:
    try:
        found = finders.find(name)
    except (SuspiciousFileOperation, ValueError):
        return None
    return Path(found) if found and Path(found).is_file() else None


def _respond(request: HttpRequest, file: Path) -> HttpResponse | None:
    compressed, etag = _compress(file, file.stat().st_mtime_ns)
    headers = {
        "Content-Type": mimetypes.guess_type(file)[0] or "application/octet-stream",
        "Cache-Control": f"public, max-age={CACHE_SECONDS}",
        "ETag": etag,
        "Vary": "Accept-Encoding",
        # The widget loads its files from other people's sites.
        "Access-Control-Allow-Origin": "*",
    }
    if headers["Content-Type"].startswith("text/"):
        headers["Content-Type"] += "; charset=utf-8"
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        response = HttpResponse(compressed, headers=headers | {"Content-Encoding": "gzip"})
    else:
        response = HttpResponse(file.read_bytes(), headers=headers)
    response["Content-Length"] = len(response.content)
    return get_conditional_response(request, etag=etag, response=response)


@lru_cache(maxsize=256)
def _compress(file: Path, modified: int) -> tuple[bytes, str]:
    """Once for each state of a file, when it is first asked for, so start-up pays nothing."""
    content = file.read_bytes()
    return gzip.compress(content, compresslevel=6, mtime=0), f'W/"{hashlib.sha256(content).hexdigest()[:20]}"'
