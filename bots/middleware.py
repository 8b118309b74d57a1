"""What holds for every Django route, whichever application serves it."""

import os

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from bots.api.envelope import refused
from bots.refusals import Refusal

# The admin shows what strangers typed. Nothing on its pages may load from, or report to, another host.
# Its theme evaluates expressions written in attributes, hence 'unsafe-eval'.
POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'self'"
)


class Safeguards(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        # PostgreSQL raises on NUL in a query, and no stored name holds one.
        if "\0" in request.path:
            return refused(Refusal(404, "not_found", "No name holds a NUL character."))
        if "%00" in request.META.get("QUERY_STRING", ""):
            return refused(Refusal(400, "invalid_request", "The query holds a NUL character."))
        # DRF and Django's multipart parser take a body sent in chunks, with no length, for an empty one.
        stream = request._stream
        if "CONTENT_LENGTH" not in request.META and stream.seekable():
            request.META["CONTENT_LENGTH"] = str(stream.seek(0, os.SEEK_END))
            stream.seek(0)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if request.path.startswith(("/admin/", "/api/")):
            response.headers.setdefault("Content-Security-Policy", POLICY)
        return response
