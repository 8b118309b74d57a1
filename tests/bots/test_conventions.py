import json
import re

import pytest
from drf_spectacular.generators import EndpointEnumerator
from jsonschema import validate

from bots.models import Token
from tests.bots.samples import SHOP, saying


@pytest.mark.parametrize(
    ("who", "read", "write"), [("editor", 200, 201), ("viewer", 200, 403), ("chat", 403, 403)]
)
def test_a_token_does_what_its_scope_allows(api_as, who, read, write):
    api = api_as(who)
    assert (api.send("GET", "bots").status_code, api.send("POST", "bots", SHOP).status_code) == (read, write)


@pytest.mark.parametrize(
    ("role", "read", "write"),
    [("superuser", 200, 201), ("editor", 200, 201), ("viewer", 200, 403), ("outsider", 401, 401)],
)
def test_an_admin_login_does_what_its_role_allows(api_as, signed_in, role, read, write):
    api = api_as(signed_in(role))
    assert (api.send("GET", "bots").status_code, api.send("POST", "bots", SHOP).status_code) == (read, write)


def test_a_login_cannot_write_without_its_csrf_token(api_as, signed_in):
    api = api_as(signed_in("editor", enforce_csrf_checks=True))
    assert "CSRF" in api.error(403, "POST", "bots", SHOP)["message"]


def test_strangers_and_revoked_tokens_get_401(stranger, editor):
    assert stranger.send("GET", "bots")["WWW-Authenticate"] == "Bearer"
    Token.objects.get().revoke()
    assert "revoked" in editor.error(401, "GET", "bots")["message"]


def test_a_token_is_not_stored(db):
    assert Token.objects.issue("ci") not in str(Token.objects.values())


def test_a_long_list_links_to_the_rest(editor):
    for name in "abc":
        editor.data("POST", "bots", {"name": name})
    first = editor.send("GET", "bots?limit=2").json()
    rest = editor.client.get(first["next"]).json()
    assert [bot["id"] for bot in first["data"] + rest["data"]] == ["a", "b", "c"] and "next" not in rest
    assert editor.data("GET", f"bots?offset={'9' * 30}&limit=x") == []


@pytest.mark.parametrize(
    "body",
    [b"{", b"[]", b"null", b"\xff\xfe", b'{"name": NaN}', b'{"name": "\\ud800"}', b'{"name": 1e999}'],
)
def test_a_body_that_is_no_json_object_is_400(editor, body):
    editor.error(400, "POST", "bots", body)


@pytest.mark.parametrize(("depth", "status"), [(64, 201), (65, 400), (50_000, 400)])
def test_nesting_has_a_limit(editor, depth, status):
    nested = b"[" * (depth - 2) + b"]" * (depth - 2)
    response = editor.send("POST", "bots", b'{"name": "Deep", "metadata": {"deep": %s}}' % nested)
    assert response.status_code == status
    assert (b"LITEBOT_MAX_JSON_DEPTH" in response.content) == (status == 400)


def test_json_is_read_with_a_bom_brackets_in_text_or_the_wrong_content_type(editor):
    body = b"\xef\xbb\xbf" + json.dumps({"name": "[" * 100}).encode()
    response = editor.client.post("/api/bots", body, content_type="application/x-www-form-urlencoded")
    assert response.json()["data"]["name"] == "[" * 100


@pytest.mark.parametrize("size", [1100, 9000], ids=["flow", "body"])
def test_too_much_is_413_and_names_the_setting(editor, limit, size):
    limit(flow_bytes=1000)
    flow = saying("x" * size)
    for path, body in [("bots", SHOP | {"_visualFlow": flow}), ("visual-builder/validate", {"flow": flow})]:
        assert "LITEBOT_MAX_FLOW_BYTES" in editor.error(413, "POST", path, body)["message"]


@pytest.mark.parametrize(
    ("path", "status"), [("nothing", 404), ("bots/", 404), ("bots/a%00b", 404), ("bots?limit=%00", 400)]
)
def test_odd_addresses_are_refused_in_the_envelope(editor, path, status):
    assert editor.error(status, "GET", path)["message"]


def test_the_schema_describes_real_answers(editor, stranger):
    schema = stranger.send("GET", "schema").json()
    assert schema["openapi"].startswith("3.1")

    def check(method, route, path, body=None):
        response = editor.send(method, path, body)
        status = "4XX" if response.status_code >= 400 else str(response.status_code)
        described = schema["paths"][f"/api/{route}"][method.lower()]["responses"][status]
        validate(response.json(), described["content"]["application/json"]["schema"] | schema)

    check("POST", "bots", "bots", SHOP)
    check("POST", "bots", "bots", SHOP)
    check("POST", "bots", "bots", {"name": "Prompt bot"})
    check("GET", "bots", "bots?limit=1")
    check("GET", "bots/{botId}/versions", "bots/shop/versions")
    check("POST", "visual-builder/validate", "visual-builder/validate", {"flow": {}})
    check("DELETE", "bots/{botId}", "bots/shop")


def test_every_route_is_closed_unless_listed_here(stranger, api_as):
    public = re.compile(r"visual-builder/(status|steps|templates|templates/1|validate|convert|import)")
    changes_nothing = re.compile(r"knowledge-bases/1/search")
    viewer, chatter = api_as("viewer"), api_as("chat")
    routes = [
        (method, re.sub(r"\{\w+\}", "1", path).removeprefix("/api/"))
        for path, _, method, _ in EndpointEnumerator().get_api_endpoints()
        if path.startswith("/api/") and path != "/api/schema"
    ]
    assert ("DELETE", "bots/1") in routes
    for method, path in routes:
        if not public.fullmatch(path):
            assert stranger.send(method, path).status_code == 401, (method, path)
            assert chatter.send(method, path).status_code == 403, (method, path)
            may = method == "GET" or bool(changes_nothing.fullmatch(path))
            assert (viewer.send(method, path).status_code != 403) == may, (method, path)
