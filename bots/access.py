"""Who is calling, and in which role."""

from datetime import datetime
from typing import Any, NamedTuple

from django.contrib import auth
from django.contrib.auth.models import Group
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.http import HttpRequest
from django.utils import timezone

from bots.cache import Cached
from bots.models import Scope, Token

EDITORS = "Editors"


class Caller(NamedTuple):
    name: str
    scope: str
    # None for a token.
    user_id: int | None = None


def create_editors_group(using: str, **_: Any) -> None:
    Group.objects.using(using).get_or_create(name=EDITORS)


def user_caller(user: Any) -> Caller | None:
    """Superusers and members of "Editors" are editors, other staff are viewers, and the rest strangers."""
    if not (user.is_active and user.is_staff):
        return None
    edits = user.is_superuser or user.groups.filter(name=EDITORS).exists()
    return Caller(user.get_username(), (Scope.EDITOR if edits else Scope.VIEWER).value, user.pk)


def can_edit(request: HttpRequest) -> bool:
    """Whether the request's admin user is an editor. A page asks dozens of times, so it is remembered."""
    if "_can_edit" not in vars(request):
        caller = user_caller(request.user)
        vars(request)["_can_edit"] = caller is not None and caller.scope == Scope.EDITOR
    return vars(request)["_can_edit"]


def token_caller(secret: str) -> Caller | None:
    token = Token.objects.for_secret(secret)
    return Caller(token.name, token.scope) if token else None


def _login(session_key: str) -> tuple[Caller, datetime] | None:
    session = Session.objects.filter(pk=session_key).first() if session_key.isalnum() else None
    if session is None:
        return None
    request = HttpRequest()
    request.session = SessionStore(session_key)
    caller = user_caller(auth.get_user(request))
    return (caller, session.expire_date) if caller else None


_tokens = Cached(token_caller)
_logins = Cached(_login)
# Longer than any real token or cookie; it keeps a stranger's header from filling the caches.
_LONGEST = 128


async def caller_for_token(token: str) -> Caller | None:
    return await _tokens.get(token) if len(token) <= _LONGEST else None


async def caller_for_cookie(session_key: str) -> Caller | None:
    login = await _logins.get(session_key) if len(session_key) <= _LONGEST else None
    return login[0] if login and login[1] > timezone.now() else None
