"""JSON in, and `{success, data}` or `{success, error}` out."""

from collections.abc import Iterator, Mapping
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import PermissionDenied, RequestDataTooBig, SuspiciousOperation
from django.db import IntegrityError, OperationalError
from django.http import Http404, JsonResponse
from rest_framework import exceptions, negotiation, pagination, parsers, renderers
from rest_framework.response import Response

from bots import payloads
from bots.refusals import Refusal, storage_unavailable
from flows.engine.values import JsonObject

# A body may hold a flow at its limit, indented, and the bot's settings and tests besides.
BODY_TO_FLOW_RATIO = 4


class Parser(parsers.BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> JsonObject:
        most = BODY_TO_FLOW_RATIO * settings.LIMITS.flow_bytes
        body = stream.read(most + 1)
        if len(body) > most:
            limit = settings.LIMITS.describe("flow_bytes")
            message = f"The body is over {BODY_TO_FLOW_RATIO} times the bytes allowed in a flow: {limit}."
            raise Refusal(413, "too_large", message)
        value = payloads.decode(body)
        if not isinstance(value, dict):
            raise Refusal(400, "invalid_request", "The body must be a JSON object.")
        return value


class Negotiation(negotiation.DefaultContentNegotiation):
    """JSON whatever the headers say: `curl -d` labels it as a form."""

    def select_parser(self, request: Any, parsers: Any) -> Any:
        json = next((parser for parser in parsers if isinstance(parser, Parser)), None)
        return super().select_parser(request, parsers) or json

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class Page(list[Any]):
    next: str | None = None


class Pagination(pagination.LimitOffsetPagination):
    default_limit = 100
    max_limit = 1000

    def get_paginated_response(self, data: Any) -> Response:
        page = Page(data)
        page.next = self.get_next_link()
        return Response(page)

    def get_paginated_response_schema(self, schema: JsonObject) -> JsonObject:
        return schema


class Renderer(renderers.JSONRenderer):
    def render(self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None) -> bytes:
        if renderer_context["response"].status_code >= 400:
            return super().render({"success": False, "error": data})
        more = {"next": data.next} if isinstance(data, Page) and data.next else {}
        return super().render({"success": True, "data": data, **more})


def refused(refusal: Refusal) -> JsonResponse:
    """The answer to a refusal, outside DRF."""
    return JsonResponse({"success": False, "error": refusal.as_json()}, status=refusal.status)


def handle_exception(error: Exception, context: Mapping[str, Any]) -> Response | None:
    refusal = as_refusal(error)
    if refusal is None:
        return None
    headers = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else {}
    if "retryAfter" in refusal.details:
        headers["Retry-After"] = str(refusal.details["retryAfter"])
    return Response(refusal.as_json(), status=refusal.status, headers=headers)


def as_refusal(error: Exception) -> Refusal | None:
    match error:
        case Refusal():
            return error
        case exceptions.ValidationError():
            return invalid(error.detail)
        case exceptions.NotAuthenticated():
            return Refusal(
                401, "not_authenticated", "Sign in: send the header `Authorization: Bearer TOKEN`."
            )
        case exceptions.AuthenticationFailed():
            return Refusal(401, "not_authenticated", str(error.detail))
        case exceptions.PermissionDenied() | PermissionDenied():
            return Refusal(403, "forbidden", str(error) or "You may not do this.")
        case Http404():
            return Refusal(404, "not_found", str(error) or "Nothing is stored under this name.")
        case RequestDataTooBig():
            return Refusal(413, "too_large", str(error))
        case exceptions.ParseError() | exceptions.UnsupportedMediaType() | SuspiciousOperation():
            return Refusal(400, "invalid_request", str(error))
        case exceptions.APIException():
            return Refusal(error.status_code, error.default_code, str(error.detail))
        case IntegrityError():
            return Refusal(409, "conflict", "This clashes with something stored, such as the same name.")
        case OperationalError():
            return storage_unavailable(error)
    return None


def invalid(errors: Any) -> Refusal:
    """A serializer's errors as one refusal; `fields` has them by path."""
    problems = list(_problems(errors, ""))
    message = " ".join(f"{path}: {problem}" if path else problem for path, problem in problems[:10])
    fields = {path: str(problem) for path, problem in problems[:100] if path}
    if all(getattr(problem, "code", None) == "unique" for _, problem in problems):
        return Refusal(409, "already_exists", message, fields=fields)
    return Refusal(400, "invalid_request", message, fields=fields)


def _problems(errors: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(errors, dict):
        for key, inner in errors.items():
            yield from _problems(inner, path if key == "non_field_errors" else f"{path}.{key}".lstrip("."))
    elif isinstance(errors, list):
        for index, inner in enumerate(errors):
            yield from _problems(inner, path if isinstance(inner, str) else f"{path}.{index}".lstrip("."))
    else:
        yield path, errors
