import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from bots import references
from bots.mcp.models import McpServer

pytestmark = pytest.mark.django_db

SERVERS = "/api/mcp-servers"
ADMIN = "/admin/mcp/mcpserver/"
SHOP = {"id": "shop", "url": "https://shop.example/mcp", "headers": {"X-Key": "open-sesame"}}


@pytest.fixture
def viewer():
    client = Client()
    client.force_login(User.objects.create_user("viewer", is_staff=True))
    return client


def post(client, **fields):
    return client.post(SERVERS, SHOP | fields, content_type="application/json")


def test_a_server_is_created_changed_and_deleted(admin_client):
    assert post(admin_client).json()["data"] == SHOP
    assert references.rows("mcpServer") == [{"id": "shop"}]
    assert post(admin_client).status_code == 409
    moved = admin_client.put(f"{SERVERS}/shop", {"url": "https://shop.example/v2"}, "application/json")
    assert moved.json()["data"] == SHOP | {"url": "https://shop.example/v2"}
    admin_client.delete(f"{SERVERS}/shop")
    assert admin_client.get(SERVERS).json()["data"] == []


def test_header_values_reach_neither_viewers_nor_the_database_in_clear(admin_client, viewer):
    post(admin_client)
    for path in (SERVERS, f"{SERVERS}/shop", ADMIN, f"{ADMIN}{McpServer.objects.get().pk}/change/"):
        page = viewer.get(path).text
        assert "X-Key" in page and "open-sesame" not in page
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM mcp_mcpserver")
        assert "open-sesame" not in str(cursor.fetchall())


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"command": "npx"}, "LITEBOT_MCP_SERVERS"),
        ({"url": "shop.example"}, "scheme"),
        ({"url": "https://me:password@shop.example"}, "Authorization"),
        ({"headers": ["X-Key"]}, "headers"),
        ({"headers": {"X-Key": "one\ntwo"}}, "line break"),
        ({"headers": {"X-User": "{{user}}"}}, "secret.NAME"),
        ({"id": "a/b"}, "id"),
    ],
)
def test_bad_input_is_refused_with_its_cause(admin_client, fields, cause):
    response = post(admin_client, **fields)
    assert response.status_code == 400 and cause in response.json()["error"]["message"]


def test_the_admin_takes_headers_as_lines(admin_client):
    form = {"slug": "shop", "url": SHOP["url"], "headers": "X-Key:  a:b \r\n\r\nX-Team: red"}
    assert "Name: value" in admin_client.post(f"{ADMIN}add/", form | {"headers": "Bearer abc"}).text
    admin_client.post(f"{ADMIN}add/", form)
    assert McpServer.objects.get().headers == {"X-Key": "a:b", "X-Team": "red"}


def test_the_api_and_the_admin_list_tools_or_say_why_not(store, viewer):
    remote = store()
    tool = viewer.get(f"{SERVERS}/warehouse/tools").json()["data"][0]
    assert (tool["name"], tool["idempotent"], tool["parameters"]["required"]) == ("count", True, ["item"])
    assert "How many of an item there are." in viewer.get(f"{ADMIN}tools/warehouse").text

    remote.refusal = 403
    assert "403" in viewer.get(f"{SERVERS}/warehouse/tools").json()["error"]["message"]
    assert "answered 403" in viewer.get(f"{ADMIN}tools/warehouse").text
    assert viewer.get(f"{SERVERS}/absent/tools").status_code == 404
