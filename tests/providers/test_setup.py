import pytest
from asgiref.sync import async_to_sync
from django.contrib.auth.models import User
from django.db import connection

from bots import references
from bots.providers.connections import openai_client
from bots.providers.models import Provider
from flows.engine.errors import StepError
from tests.providers import asking
from tests.support.model import Answer

pytestmark = pytest.mark.django_db(transaction=True)

ADMIN = "/admin/providers/provider/"
ask, failure = async_to_sync(asking.ask), async_to_sync(asking.failure)


@pytest.fixture
def form(model, settings):
    settings.OUTBOUND_ALLOW = [model.host]
    return {
        "name": "own",
        "kind": "compatible",
        "url": model.url,
        "api_key": "sk-own",
        "default_model": "small",
    }


@pytest.fixture
def own(form, admin_client):
    admin_client.post(f"{ADMIN}add/", form)
    return Provider.objects.get()


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("anthropic", "Set ANTHROPIC_API_KEY"),
        ("ollama", "Set OLLAMA_BASE_URL"),
        ("opnai", 'Did you mean "openai"?'),
        ("", "Set the bot's provider"),
    ],
)
def test_a_provider_that_is_not_ready_says_what_to_set(name, advice):
    error = failure(name)
    assert (error.code, error.permanent) == ("model_unavailable", True) and advice in error.message


def test_ollama_needs_a_model(hosted):
    assert "Set the bot's model" in failure("ollama", model="").message


def test_pickers_show_which_providers_are_ready(own, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "key")
    assert references.names("provider") == ["gemini", "own"]
    rows = {row["name"]: row for row in references.rows("provider")}
    assert rows["own"] == {"name": "own", "ready": True, "defaultModel": "small"}
    assert not rows["openai"]["ready"] and rows["openai"]["defaultModel"]


@pytest.mark.parametrize("kind", ["openai", "anthropic", "gemini", "ollama", "compatible"])
def test_a_stored_provider_uses_its_own_key_and_only_an_allowed_address(
    form, admin_client, model, settings, kind
):
    url = model.origin if kind in ("anthropic", "gemini") else f"{model.url}/chat/completions"
    admin_client.post(f"{ADMIN}add/", form | {"kind": kind, "url": url})
    model.will("Hello.")
    assert ask("own", [].append).text == "Hello."
    assert model.requests[0].model == "small" and "sk-own" in str(model.requests[0].headers)

    settings.OUTBOUND_ALLOW = []
    assert failure("own").code == "address_not_allowed"


def test_a_compatible_server_gets_the_token_limit_by_its_older_name(own, model):
    ask("own", max_tokens=7)
    assert model.requests[0].body["max_tokens"] == 7


def test_a_stored_provider_gets_nothing_of_the_deployers(form, admin_client, model, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, "deployers")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: deployers")
    admin_client.post(f"{ADMIN}add/", form | {"api_key": ""})
    ask("own")
    assert "deployers" not in str(model.requests[0].headers)


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_a_stored_key_is_sent_though_the_deployer_set_its_header(
    form, admin_client, model, monkeypatch, kind
):
    monkeypatch.setenv(f"{kind.upper()}_CUSTOM_HEADERS", "Authorization: deployers\nX-Api-Key: deployers")
    url = model.url if kind == "openai" else model.origin
    admin_client.post(f"{ADMIN}add/", form | {"kind": kind, "url": url})
    ask("own")
    sent = str(model.requests[0].headers)
    assert "sk-own" in sent and "deployers" not in sent


def test_the_key_is_never_shown_nor_stored_in_clear(own, admin_client, client):
    client.force_login(User.objects.create_user("viewer", is_staff=True))
    for page in (
        who.get(path) for who in (admin_client, client) for path in (ADMIN, f"{ADMIN}{own.pk}/change/")
    ):
        assert page.status_code == 200 and "sk-own" not in page.text
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM providers_provider")
        assert "sk-own" not in str(cursor.fetchall())
    assert client.post(f"{ADMIN}test/", {"name": "own"}).status_code == 403


def test_a_change_keeps_the_key_unless_it_would_go_elsewhere(own, form, admin_client, model):
    def save(**fields):
        return admin_client.post(f"{ADMIN}{own.pk}/change/", form | {"api_key": ""} | fields)

    assert "Enter the key again" in save(url="https://elsewhere.example/v1").text
    assert "Enter the key again" in save(kind="openai", url="").text
    save(default_model="large")
    ask("own")
    assert (model.requests[0].model, model.requests[0].headers["authorization"]) == ("large", "Bearer sk-own")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"url": ""}, "needs a URL"),
        ({"url": "example.com/v1"}, "Write it like"),
        ({"kind": "gemini", "api_key": ""}, "needs a key"),
        ({"api_key": "Bearer sk-own"}, "no spaces"),
        ({"name": "openai"}, "OPENAI_API_KEY already"),
    ],
)
def test_a_provider_that_could_not_work_is_refused(hosted, form, admin_client, fields, cause):
    assert cause in admin_client.post(f"{ADMIN}add/", form | fields).text


def test_the_test_button_shows_the_answer_or_the_failure(own, admin_client, model):
    model.will("Hello <there>.", Answer("No such key.", status=401))
    for expected in ("Hello &lt;there&gt;.", "answered 401: No such key."):
        assert expected in admin_client.post(f"{ADMIN}test/", {"name": "own"}, follow=True).text


async def test_the_sdk_client_is_shared_and_only_for_openais_protocol(hosted, model):
    client = await openai_client("ollama")
    assert client is await openai_client("ollama") and client.base_url == f"{model.url}/"
    with pytest.raises(StepError, match="OpenAI's protocol"):
        await openai_client("gemini")
