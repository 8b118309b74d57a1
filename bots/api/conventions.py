"""What the views of every application build on. The rest of the conventions are DRF defaults."""

from typing import Any

from rest_framework import routers, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from bots.access import Caller
from flows.engine.values import JsonObject


class ResourceViewSet(viewsets.ModelViewSet):
    """List, create, read, update and delete. PUT keeps the keys that it does not name."""

    http_method_names = ["get", "post", "put", "delete", "head"]
    lookup_value_regex = "[^/]+"
    # POST actions that a viewer may reach: those that change nothing, or judge the caller themselves.
    viewer_actions: tuple[str, ...] = ()

    def update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return super().update(request, *args, **kwargs, partial=True)

    def destroy(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        self.perform_destroy(self.get_object())
        return Response(None)


def router() -> routers.SimpleRouter:
    """Register with the full prefix, such as "api/tools"."""
    return routers.SimpleRouter(trailing_slash=False)


def caller_of(request: Request) -> Caller:
    """Who signed in. Only for views that require it, as all do by default."""
    assert isinstance(request.auth, Caller)
    return request.auth


def checked(serializer: type[serializers.Serializer], data: Any) -> JsonObject:
    fields = serializer(data=data)
    fields.is_valid(raise_exception=True)
    return fields.validated_data
