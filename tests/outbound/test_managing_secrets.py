import pytest

from bots.models import Token
from bots.outbound.models import Secret

BODY = {"name": "KEY", "value": " hush-hush\n", "hosts": ["API.example.com"]}


@pytest.fixture
def rest(client, db):
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {Token.objects.issue('test', 'editor')}"
    return lambda method, path="", body=None: getattr(client, method)(
        f"/api/secrets{path}", body, content_type="application/json"
    )


def test_a_value_goes_in_and_never_comes_out(rest):
    responses = [rest("post", body=BODY), rest("get"), rest("get", "/KEY"), rest("put", "/KEY", {})]
    assert [response.status_code for response in responses] == [201, 200, 200, 200]
    assert not any(b"hush" in response.content for response in responses)
    assert Secret.objects.values_list("value", "hosts").get() == ("hush-hush", ["api.example.com"])
    assert rest("post", body=BODY).status_code == 409


def test_changing_hosts_needs_the_value(rest):
    rest("post", body=BODY)
    assert rest("put", "/KEY", {"hosts": ["api.example.com"]}).status_code == 200
    assert "Enter the value again" in rest("put", "/KEY", {"hosts": ["b.example"]}).json()["error"]["message"]
    assert rest("put", "/KEY", {"hosts": ["b.example"], "value": "new"}).status_code == 200


@pytest.mark.parametrize(
    "change",
    [
        {"hosts": hosts}
        for hosts in ([], "a.example", ["https://a.example"], ["*.example"], ["a:80"], ["a..b"])
    ]
    + [{"name": "a.b"}, {"value": ""}, {"value": {}}],
    ids=str,
)
def test_a_bad_field_is_named(rest, change):
    response = rest("post", body=BODY | change)
    assert response.status_code == 400 and response.json()["error"]["fields"].keys() == change.keys()


def test_the_admin_keeps_the_value_unless_the_hosts_change(admin_client):
    admin_client.post("/admin/outbound/secret/add/", BODY | {"hosts": "a.example, b.example"})
    page = f"/admin/outbound/secret/{Secret.objects.get().pk}/change/"
    assert admin_client.post(page, {"name": "NEW", "hosts": "b.example a.example"}).status_code == 302
    refused = admin_client.post(page, {"name": "NEW", "hosts": "c.example"})
    assert "Enter the value again" in refused.text and "hush" not in refused.text
    assert Secret.objects.values_list("name", "value").get() == ("NEW", "hush-hush")


def test_no_page_shows_the_value(client, admin_client, django_user_model):
    secret = Secret.objects.create(name="KEY", value="hush", hosts=["a.example"])
    client.force_login(django_user_model.objects.create_user("viewer", is_staff=True))
    for who in (client, admin_client):
        for path in ("", f"{secret.pk}/change/"):
            page = who.get(f"/admin/outbound/secret/{path}").text
            assert "a.example" in page and "hush" not in page
