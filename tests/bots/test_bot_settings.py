import json

import pytest

from bots.models import Bot
from tests.bots.samples import SHOP, codes


def test_a_new_bot_has_defaults_and_an_id_made_from_its_name(editor):
    response = editor.send("POST", "bots", {"name": "Help Desk"})
    bot = response.json()["data"]
    assert (response.status_code, bot["id"]) == (201, "help-desk")
    assert (bot["public"], bot["timeZone"], bot["locale"]) == (False, "UTC", "en-US")
    assert (bot["_visualFlow"], bot["version"], bot["liveVersion"]) == (None, None, None)


def test_a_made_id_takes_a_number_but_a_chosen_one_must_be_free(editor):
    made = [editor.data("POST", "bots", {"name": name})["id"] for name in ("Café", "cafe!", "受付", "店")]
    assert made == ["cafe", "cafe-2", "bot", "bot-2"]
    assert editor.error(409, "POST", "bots", {"id": "cafe", "name": "Other"})["code"] == "already_exists"


def test_put_keeps_what_it_does_not_name_and_replaces_metadata(editor):
    editor.data("POST", "bots", {"name": "Desk", "public": True, "metadata": {"a": 1}, "tools": ["x"]})
    editor.data("PUT", "bots/desk", {"metadata": {"b": 2}})
    bot = editor.data("GET", "bots/desk")
    assert (bot["name"], bot["public"], bot["tools"], bot["metadata"]) == ("Desk", True, ["x"], {"b": 2})


@pytest.mark.parametrize("body", [SHOP, {"id": "shop", "name": "Shop"}], ids=["flow", "prompt"])
def test_what_get_returns_can_be_put_back(editor, body):
    before = editor.data("POST", "bots", body)
    after = editor.data("PUT", "bots/shop", before)
    assert after | {"updatedAt": None} == before | {"updatedAt": None}


def test_delete_archives_the_bot_and_frees_its_id(editor):
    editor.data("POST", "bots", SHOP)
    assert editor.data("DELETE", "bots/shop") is None
    editor.error(404, "GET", "bots/shop")
    assert editor.data("GET", "bots") == []
    assert editor.data("POST", "bots", SHOP)["version"] == 1
    assert Bot.objects.filter(slug="shop").count() == 2


@pytest.mark.parametrize(
    ("field", "value", "hint"),
    [
        ("id", "other", "never changes"),
        ("name", "a\0b", "Null"),
        ("timeZone", "Europe/Olso", 'Did you mean "Europe/Oslo"'),
        ("locale", "klingon", "not a known locale"),
        ("allowedOrigins", ["shop.example.com"], "https://shop.example.com"),
        ("allowedOrigins", ["https://a.example:port"], "not an origin"),
        ("wording", {"apolgy": "Oops"}, 'Did you mean "apology"'),
        ("metadata", {"keywords": "pizza"}, "list of strings"),
        ("metadata", {"isVisualBuilder": "true"}, "true or false"),
        ("_visualFlow", {"nodes": []}, "`edges`"),
        ("tests", {}, "list"),
    ],
)
def test_a_bad_setting_is_named_and_changes_nothing(editor, field, value, hint):
    editor.data("POST", "bots", {"name": "Desk"})
    error = editor.error(400, "PUT", "bots/desk", {"description": "New", field: value})
    assert hint in error["fields"][field] and error["message"].startswith(field)
    assert editor.data("GET", "bots/desk")["description"] == ""


def test_origins_are_stored_as_a_browser_sends_them(editor):
    pasted = ["HTTPS://Shop.Example.com:443/cart?x=1", "http://localhost:8000/", "https://bücher.example"]
    stored = editor.data("POST", "bots", {"name": "Desk", "allowedOrigins": pasted})["allowedOrigins"]
    assert stored == ["https://shop.example.com", "http://localhost:8000", "https://xn--bcher-kva.example"]


def test_a_save_warns_of_misspelt_fields_and_missing_resources(editor):
    body = {"name": "Desk", "systemPromt": "Hi", "tools": ["nothing"], "provider": "nobody"}
    warnings = editor.data("POST", "bots", body)["warnings"]
    assert codes(warnings) == {"unknown_field", "unknown_reference"}
    said = " ".join(warning["message"] for warning in warnings)
    assert all(
        part in said for part in ('mean "systemPrompt"', 'tool is called "nothing"', '"nobody" is not set')
    )


def test_export_import_export_gives_the_same_file(editor):
    editor.data(
        "POST",
        "bots",
        SHOP | {"tests": [{"turns": [{"open": True}], "name": "Opens"}], "wording": {"apology": "Oops"}},
    )
    first = editor.data("GET", "bots/shop/export")
    assert list(first)[:3] == ["formatVersion", "id", "name"] and "liveVersion" not in first
    editor.data("DELETE", "bots/shop")
    assert editor.data("POST", "bots", first)["warnings"] == []
    assert json.dumps(editor.data("GET", "bots/shop/export")) == json.dumps(first)


def test_a_newer_export_format_is_explained(editor):
    assert "Upgrade LiteBot" in editor.error(400, "POST", "bots", SHOP | {"formatVersion": 2})["message"]


def test_no_value_in_any_field_is_a_server_error(editor):
    fields = [
        *editor.data("POST", "bots", SHOP),
        "publish",
        "baseVersion",
        "baseSettings",
        "force",
        "formatVersion",
    ]
    for field in fields:
        for value in (None, True, -1, 1e308, 10**40, "", "\0", "x" * 300, [], [None], ["\0"], {"\0": {}}):
            assert editor.send("PUT", "bots/shop", {field: value}).status_code in (200, 400, 409), (
                field,
                value,
            )


@pytest.mark.parametrize(
    ("field", "typed", "stored"),
    [
        ("timeZone", "utc", "UTC"),
        ("timeZone", "america/new york", "America/New_York"),
        ("locale", "de_de.UTF-8", "de-DE"),
        ("locale", "ca_ES@euro", "ca-ES"),
        ("locale", "zh-hant-tw", "zh-Hant-TW"),
        ("locale", "zh-TW", "zh-TW"),
    ],
)
def test_a_zone_or_locale_is_stored_in_its_standard_spelling(editor, field, typed, stored):
    assert editor.data("POST", "bots", {"name": "Shop", field: typed})[field] == stored
