"""Authentication and roles. Whichever way a caller signs in, `request.auth` is their `Caller`."""

from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import AnonymousUser
from rest_framework import authentication, permissions
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from bots import throttle
from bots.access import Caller, token_caller, user_caller
from bots.models import Scope
from bots.refusals import Refusal

if TYPE_CHECKING:
    from rest_framework.views import APIView


class BearerToken(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Caller] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        caller = token_caller(secret.strip())
        if caller is None:
            raise AuthenticationFailed("This token is unknown or has been revoked.")
        return AnonymousUser(), caller

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class AdminLogin(authentication.SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Caller] | None:
        login = super().authenticate(request)
        caller = user_caller(login[0]) if login else None
        return (login[0], caller) if login and caller else None


class Roles(permissions.BasePermission):
    """Editors may do everything; viewers may read, and use a view's `viewer_actions`."""

    def has_permission(self, request: Request, view: "APIView") -> bool:
        caller = request.auth
        if not isinstance(caller, Caller):
            return False
        if caller.scope == Scope.CHAT:
            raise Refusal(403, "forbidden", "A chat token may only chat.")
        reads = request.method in permissions.SAFE_METHODS
        reads = reads or getattr(view, "action", None) in getattr(view, "viewer_actions", ())
        if caller.scope != Scope.EDITOR and not reads:
            raise Refusal(403, "forbidden", "A viewer may only read. This needs an editor.")
        return True


class Anyone(permissions.BasePermission):
    """For routes that need no sign-in. Callers without one are rate-limited."""

    def has_permission(self, request: Request, view: "APIView") -> bool:
        if request.auth is None:
            throttle.admit(throttle.address_of(request))
        return True


def may_read(request: Request) -> bool:
    return isinstance(request.auth, Caller) and request.auth.scope != Scope.CHAT
