import json
from dataclasses import replace

import pytest
from django.contrib.auth.models import Group, User
from django.test import Client

from bots import cache, login, publishing, throttle
from bots.models import Token


class Api:
    """Calls /api/PATH in this process."""

    def __init__(self, token=None, client=None):
        self.client = client or Client(headers={"Authorization": f"Bearer {token}"} if token else {})

    def send(self, method, path, body=None, **options):
        content = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body)
        return self.client.generic(method, f"/api/{path}", content, "application/json", **options)

    def data(self, method, path, body=None):
        response = self.send(method, path, body)
        assert response.status_code in (200, 201) and response.json()["success"] is True, response.content
        return response.json()["data"]

    def error(self, status, method, path, body=None):
        response = self.send(method, path, body)
        assert response.status_code == status and response.json()["success"] is False, response.content
        return response.json()["error"]


@pytest.fixture(autouse=True)
def _fresh_memory():
    cache.drop()
    for tally in (throttle._requests, login._guesses):
        tally._windows.clear()


@pytest.fixture
def api_as(db):
    """With a token of this scope, or through a Django test client."""
    return lambda who: (
        Api(Token.objects.issue(f"the {who}", who)) if isinstance(who, str) else Api(client=who)
    )


@pytest.fixture
def editor(api_as):
    return api_as("editor")


@pytest.fixture
def stranger(db):
    return Api()


@pytest.fixture
def signed_in(db):
    """A browser of a "superuser", "editor", "viewer", or an "outsider" who is not staff."""

    def sign_in(role, **options):
        user = User.objects.create(
            username=role, is_staff=role != "outsider", is_superuser=role == "superuser"
        )
        if role in ("editor", "outsider"):
            user.groups.add(Group.objects.get(name="Editors"))
        client = Client(**options)
        client.force_login(user)
        return client

    return sign_in


@pytest.fixture
def limit(settings):
    def set_limits(**limits):
        settings.LIMITS = replace(settings.LIMITS, **limits)

    return set_limits


@pytest.fixture
def checks(monkeypatch):
    monkeypatch.setattr(publishing, "checks", [])
    return publishing.checks
