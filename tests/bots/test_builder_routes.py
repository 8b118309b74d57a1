import base64
import json
import logging

import pytest

from bots.api.builder import announce
from tests.bots.samples import BROKEN, HELLO, SHOP, codes
from tests.support.flows import ask, chain, end, node, start, tool

ORDER = chain(
    start(name="Pizza", description="Takes orders", provider="openai"),
    ask("Which size?", "size"),
    tool("bake", {"size": "{{size}}"}),
    end("On its way"),
)


def test_validate_says_what_each_node_writes_and_which_field_is_wrong(stranger):
    report = stranger.data("POST", "visual-builder/validate", {"flow": ORDER})
    assert (report["valid"], report["nodes"]["node2"]["writes"]) == (True, ["size"])
    report = stranger.data("POST", "visual-builder/validate", {"flow": chain(start(), node("tool"), end())})
    assert [(issue["nodeId"], issue["field"]) for issue in report["errors"]] == [("node2", "toolName")]


def test_only_those_who_may_read_learn_what_is_stored(stranger, api_as):
    for api, learns in [(stranger, False), (api_as("chat"), False), (api_as("viewer"), True)]:
        warnings = api.data("POST", "visual-builder/validate", {"flow": ORDER})["warnings"]
        assert ("unknown_reference" in codes(warnings)) == learns
        assert (api.send("GET", "visual-builder/references").status_code == 200) == learns


def test_references_list_what_a_node_can_name(editor):
    editor.data("POST", "bots", SHOP)
    found = editor.data("GET", "visual-builder/references")
    assert found["bots"] == [{"id": "shop", "name": "Shop", "isFlow": True}]
    assert "Editors" in found["groups"] and "apology" in found["wording"]


def test_convert_makes_a_body_that_can_be_saved(stranger, editor):
    bot = stranger.data("POST", "visual-builder/convert", {"flow": ORDER})
    assert (bot["name"], bot["provider"], bot["tools"]) == ("Pizza", "openai", ["bake"])
    assert all(part in bot["systemPrompt"] for part in ("You are Pizza.", "Which size?", "bake", "go to 4"))
    assert editor.data("GET", "bots") == []
    assert editor.data("POST", "bots", bot)["liveVersion"] == 1


@pytest.mark.parametrize("flow", [BROKEN, chain(start()), None, [], {"nodes": 1}])
def test_convert_refuses_any_error(stranger, flow):
    assert stranger.error(400, "POST", "visual-builder/convert", {"flow": flow})["code"] == "invalid_flow"


def test_import_reads_an_export_or_a_bare_flow(stranger):
    for content in (SHOP | {"formatVersion": 1}, HELLO):
        text = "\ufeff" + json.dumps(content)
        assert stranger.data("POST", "visual-builder/import", {"text": text})["bot"]["_visualFlow"] == HELLO
    for text in ("", "[]", "{}", '{"_visualFlow": 1}', '{"name": "New", "formatVersion": 2}', None):
        stranger.error(400, "POST", "visual-builder/import", {"text": text})


def test_strangers_are_rate_limited_and_editors_are_not(stranger, editor, limit):
    limit(requests_per_minute=2)
    answers = [stranger.send("GET", "visual-builder/status") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert 0 < int(answers[-1]["Retry-After"]) <= 60
    assert editor.data("GET", "visual-builder/status")["enabled"] is True


def test_turning_the_builder_off_hides_its_routes_and_the_canvas(settings, stranger, signed_in, caplog):
    settings.VISUAL_EDITOR = False
    for route in ("status", "steps", "templates", "references"):
        stranger.error(404, "GET", f"visual-builder/{route}")
    browser = signed_in("editor")
    assert browser.get("/admin/builder/").status_code == 404
    assert b"/admin/builder/" not in browser.get("/admin/").content
    with caplog.at_level(logging.INFO):
        announce()
    assert "Module disabled" in caplog.text


def test_whatever_converts_can_be_saved(editor):
    for part in ("nodes", "edges"):
        for key in ("id", "type", "data", "source", "sourceHandle"):
            for value in (None, 1, "", [], {}, {"name": "", "nodeType": "start", "label": 1}):
                flow = HELLO | {part: [HELLO[part][0] | {key: value}, *HELLO[part][1:]]}
                converted = editor.send("POST", "visual-builder/convert", {"flow": flow})
                assert converted.status_code in (200, 400)
                if converted.status_code == 200:
                    editor.data("POST", "bots", converted.json()["data"])


def test_convert_takes_a_numeric_id_as_the_validator_does(stranger):
    flow = {"nodes": [{"id": 1, **start()}, {"id": "2", **end()}], "edges": [{"source": "1", "target": 2}]}
    is_valid = stranger.data("POST", "visual-builder/validate", {"flow": flow})["valid"]
    assert stranger.send("POST", "visual-builder/convert", {"flow": flow}).status_code == (
        200 if is_valid else 400
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_imported_as_windows_saves_it(stranger, encoding):
    content = json.dumps({"name": "Café Müller", "_visualFlow": HELLO}, ensure_ascii=False).encode(encoding)
    imported = stranger.data("POST", "visual-builder/import", {"base64": base64.b64encode(content).decode()})
    assert imported["bot"]["name"] == "Café Müller"


def test_importing_a_picture_says_that_it_is_not_text(stranger):
    picture = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4).decode()
    assert "not text" in stranger.error(400, "POST", "visual-builder/import", {"base64": picture})["message"]
