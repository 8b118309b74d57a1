import json

import pytest
from playwright.sync_api import expect

from bots import references
from bots.database import in_database
from bots.models import Token
from bots.outbound.models import Secret
from bots.tools import registry, tool
from bots.tools.models import HttpTool
from flows.engine.errors import StepError

PARAMETERS = {
    "type": "object",
    "properties": {
        "id": {"type": "string"},
        "note": {"type": "string", "pattern": r"^\p{L}"},
        "count": {"type": "integer", "minimum": 1, "default": 1},
    },
}
BODY = {"name": "order", "parameters": PARAMETERS, "method": "post", "url": "https://shop.example/{{id}}"}


@pytest.fixture
def define(api, settings, transactional_db):
    settings.OUTBOUND_ALLOW = [api.address]
    api.on("/orders/7", {"state": "sent"})
    defaults = {"name": "order", "parameters": PARAMETERS, "url": api.url + "/orders/{{id}}"}
    return lambda **fields: in_database(HttpTool.objects.create, **defaults | fields)


@pytest.fixture
def rest(client, db):
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {Token.objects.issue('test', 'editor')}"
    return lambda method, path="", body=None: getattr(client, method)(
        f"/api/tools{path}", body, content_type="application/json"
    )


async def test_a_get_sends_the_rest_as_its_query(define, call, api):
    await in_database(Secret.objects.create, name="KEY", value="hush", hosts=["127.0.0.1"])
    await define(url=api.url + "/orders/{{id}}?key={{secret.KEY}}#top")
    assert await call("order", id=7, note="a+b&c {{secret.KEY}}") == {"state": "sent"}
    assert api.requests[0].query == {"key": "hush", "note": "a+b&c {{secret.KEY}}", "count": "1"}
    assert (await registry.find("order")).idempotent


async def test_a_post_sends_the_rest_as_json_of_the_declared_types(define, call, api):
    await define(method="POST", headers={"X-Order": "no. {{id}}"})
    await call("order", id="7", count="2", note=None)
    assert (api.requests[0].json, api.requests[0].headers["X-Order"]) == ({"count": 2}, "no. 7")
    assert not (await registry.find("order")).idempotent


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "id: it is part of the URL"),
        ({"id": ".."}, '".."'),
        ({"id": "7", "count": 0}, "count: 0 is less than"),
        ({"id": "7", "note": "1"}, "note: it must match"),
        ({"id": "7", "admin": True}, "admin: no such argument"),
    ],
)
async def test_bad_arguments_send_nothing(define, call, api, arguments, message):
    await define(method="DELETE")
    with pytest.raises(StepError) as raised:
        await call("order", **arguments)
    assert message in raised.value.message and raised.value.permanent and not api.requests


async def test_a_fallback_serves_only_while_no_other_tool_has_the_name(define, call):
    tool(name="order", fallback=True)(lambda id: "demo")
    assert await call("order", id="7") == "demo"
    await define()
    assert await call("order", id="7") == {"state": "sent"}
    tool(name="order")(lambda id: "python")
    assert await call("order", id="7") == "python"


def test_a_tool_is_managed_by_name_and_offered_to_the_builder(rest):
    assert rest("post", body=BODY).json()["data"]["method"] == "POST"
    assert rest("put", "/order", {"description": "Orders"}).json()["data"]["url"] == BODY["url"]
    assert references.rows("tool") == [{"name": "order", "description": "Orders", "parameters": PARAMETERS}]
    assert rest("delete", "/order").status_code == 200 and rest("get", "/order").status_code == 404


def test_parameters_come_back_exactly_as_they_were_sent(rest):
    parameters = {"properties": {"street": {"description": "a\0b"}, "id": {"maximum": 1e20}}}
    rest("post", body=BODY | {"parameters": parameters})
    assert json.dumps(rest("get", "/order").json()["data"]["parameters"]) == json.dumps(parameters)


@pytest.mark.parametrize(
    "change",
    [
        *({"name": name} for name in ("has space", "taken")),
        *({"url": url} for url in ("shop.example", "https://{{id}}/", "https://shop.example/{{ids}}")),
        *({"url": url} for url in ("http://[", "https://shop..example/", "https://shop.example:99999/")),
        *({"headers": headers} for headers in ([], "", {"A": 1}, {"A": "b\nc"}, {"A": "{{none}}"})),
        *(
            {"parameters": each}
            for each in ([], "", {"type": "string"}, {"properties": []}, {"$ref": "other"})
        ),
        {"parameters": {"properties": {"id": {"pattern": "(["}}}},
        {"method": "TRACE"},
    ],
    ids=str,
)
def test_a_bad_field_is_named(rest, change):
    tool(name="taken")(lambda: 1)
    response = rest("post", body=BODY | change)
    assert response.status_code == 400 and response.json()["error"]["fields"].keys() == change.keys()


@pytest.mark.parametrize("parameters", ["[1]", "{", '{"properties": 3}'])
def test_the_admin_refuses_a_broken_schema(admin_client, parameters):
    form = BODY | {"method": "GET", "parameters": parameters}
    response = admin_client.post("/admin/tools/httptool/add/", form)
    assert "parameters" in response.context["adminform"].form.errors and not HttpTool.objects.exists()


def test_a_viewer_can_look_at_a_tool_but_not_try_it(client, django_user_model):
    saved = HttpTool.objects.create(name="order", url="https://shop.example/")
    client.force_login(django_user_model.objects.create_user("viewer", is_staff=True))
    assert "shop.example" in client.get(f"/admin/tools/httptool/{saved.pk}/change/").text
    assert client.post("/admin/tools/httptool/try/").status_code == 403


def test_an_operator_defines_and_tries_a_tool_without_writing_json(admin_page, server, api):
    page = admin_page
    api.on("/stock/tea", {"left": "<b>3</b>"})
    page.goto("/admin/tools/httptool/add/")
    page.fill("#id_name", "checkStock")
    page.fill("#id_url", api.url + "/stock/{{item}}")
    page.fill("#id_headers", "X-Shop: one")
    page.locator("#id_headers").blur()
    page.get_by_role("button", name="Add parameter").click()
    page.get_by_label("Parameter name").last.fill("count")
    page.get_by_label("Parameter type").last.select_option("integer")
    trial = page.locator("#trial")
    trial.get_by_label("item").fill("tea")
    trial.get_by_role("button").click()
    expect(trial).to_contain_text("'count' is a required property")
    trial.get_by_label("count").fill("2")
    trial.get_by_role("button").click()
    expect(trial).to_contain_text('"left": "<b>3</b>"')
    assert [(sent.query, sent.headers["X-Shop"]) for sent in api.requests] == [({"count": "2"}, "one")]
    page.get_by_role("button", name="Save", exact=True).click()
    page.wait_for_url("**/httptool/")
    assert server.editor.get("/api/tools/checkStock").json()["data"]["parameters"] == {
        "type": "object",
        "properties": {"item": {"type": "string"}, "count": {"type": "integer"}},
        "required": ["item", "count"],
    }
