"""`flow check`, `flow test` and `flow import`."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.importers.typebots import block, text, typebot
from tests.support.flows import ask, chain, condition, draw, end, flow_bot, node, start

GREETING = chain(start(), ask("Café – “your” name?", "name"), end("Hi {{name}}"))
BROKEN = chain(start(), node("htp", label="Order"), end())


def test_check_reports_on_every_file_and_names_the_node(flow, write):
    files = [write(BROKEN, "broken.json"), "missing.json", write(flow_bot(GREETING), "good.json")]
    status, out, _ = flow("check", *files, "--junit", "reports/check.xml")
    assert status == 1
    assert out.splitlines() == [
        'broken.json: error: Node "Order": no step has the type "htp". Did you mean "http"? '
        "[unknown_type, node node2]",
        "missing.json: error: No such file or directory.",
        "good.json: ok",
    ]
    suites = ElementTree.parse("reports/check.xml").getroot()
    assert [(suite.get("name"), suite.get("failures")) for suite in suites] == list(
        zip(files, "110", strict=True)
    )


def test_warnings_fail_only_a_strict_check(flow, write):
    file = write(flow_bot(GREETING, pubilc=True))
    assert (flow("check", file).status, flow("check", "--strict", file).status) == (0, 1)
    assert 'Did you mean "public"?' in flow("check", file).out


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('{\r\n  "nodes": [],\r\n  "edges": [] oops\r\n}', "Line 3, column 15"),
        ('{"nodes": [], // none yet\n "edges": []}', "JSON has no comments"),
        (
            '{"nodes": [{"id": "a", "type": "end", "type": "start"}], "edges": []}',
            'id "a" has the key "type" twice',
        ),
        ("", "The file is empty"),
        (b"\x89PNG\r\n\x1a\n\x00\x81", "not text"),
        ("[" * 100_000, "nested too deeply"),
        ('{"name": NaN}', "column 10: this is not valid JSON. NaN is no number"),
        ("```json\n{}\n```", "Remove the code fence"),
        ([], "An export is a JSON object"),
        (flow_bot(GREETING, formatVersion=2), "from a newer LiteBot"),
        (flow_bot(GREETING, timeZone="Mars"), "timeZone"),
        (flow_bot(GREETING, tests=[{"name": "One", "turns": [{"usr": "Hi"}]}]), 'Test "One", turn 1'),
        (typebot(text("Hi")), "litebot flow import"),
    ],
    ids=range(13),
)
def test_a_file_that_cannot_be_used_says_why(flow, write, content, reason):
    status, out, _ = flow("check", write(content))
    assert status == 1
    assert out.startswith("bot.json: error: ")
    assert reason in out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(flow, write, encoding):
    saved = json.dumps(GREETING, indent=2, ensure_ascii=False).replace("\n", "\r\n").encode(encoding)
    assert json.loads(flow("import", write(saved)).out)["_visualFlow"] == GREETING


def test_a_file_in_a_central_european_code_page_keeps_its_letters(flow, write):
    name = "Zamówienia są przyjmowane od poniedziałku do piątku"
    saved = json.dumps(flow_bot(GREETING) | {"name": name}, ensure_ascii=False).encode("cp1250")
    assert json.loads(flow("import", write(saved)).out)["name"] == name


def test_importing_an_export_gives_the_same_file(flow, write):
    bot = {
        "$schema": "flow.schema.json",
        "version": 3,
        **flow_bot(GREETING, id="hi", metadata={"n": 2**53 + 1}),
    }
    once = flow("import", write(bot)).out
    assert list(json.loads(once)) == ["formatVersion", "id", "name", "metadata", "_visualFlow"]
    assert "Café" in once
    assert "9007199254740993" in once
    assert flow("import", write(once)).out == once


def test_keys_have_one_order_except_inside_a_fields_value(flow, write):
    def printed(order):
        data = dict([("url", "https://example.com"), ("body", {"z": 1, "a": 2})][::order])
        only = dict([("id", "call"), ("type", "http"), ("data", data)][::order])
        return flow("import", write(dict([("nodes", [only]), ("edges", [])][::order]))).out

    assert printed(1) == printed(-1)
    assert printed(1).index('"z"') < printed(1).index('"a"')


def test_a_typebot_imports_as_a_valid_export_with_notes_apart(flow, write):
    status, out, err = flow("import", write(typebot(text("Hi"), block("Pixel"))))
    assert (status, flow("check", write(out, "new.json")).out) == (0, "new.json: ok\n")
    assert err.startswith('bot.json: Left out: "Pixel" block (main1) in group "main"')


def test_failures_and_uncovered_exits_are_printed(flow, write):
    graph = draw(
        "go -> age -> check.true -> adult",
        "check.false -> child",
        go=start(),
        age=ask("Age?", "age"),
        check=condition("age", "greaterThan", 17),
        adult=end("Adult"),
        child=end("Child"),
    )
    tests = [
        {"name": name, "turns": [{"open": True}, {"user": "30", "bot": expected}]}
        for name, expected in [("Right", "Adult"), ("Wrong <\x01>", "Child")]
    ]
    status, out, _ = flow("test", write(flow_bot(graph, tests=tests)), "--junit", "tests.xml")
    assert status == 1
    assert "Turn 2, node adult: " in out and "2 | user: " in out
    assert '1 passed, 1 failed; 3 of 4 exits covered\n  not covered: node check, exit "false"' in out
    cases = ElementTree.parse("tests.xml").iter("testcase")
    assert [case.find("failure") is None for case in cases] == [True, False]


def test_a_sub_flow_comes_from_its_own_file(flow, write):
    tests = [{"name": "Asks", "turns": [{"open": True, "contains": "name?"}]}]
    parent = write(flow_bot(chain(start(), node("triggerFlow", botId="greeting"), end()), tests=tests))
    assert flow("test", parent).status == 1
    assert flow("test", parent, "--with", write(GREETING, "greeting.json")).status == 0


def test_nothing_is_left_in_the_users_folder(new_server, write, tmp_path):
    shell, scratch = new_server(LITEBOT_DATA=""), tmp_path / "scratch"
    scratch.mkdir()
    result = shell.run("flow", "check", Path(write(GREETING)).resolve(), TMPDIR=str(scratch))
    assert result.stdout.endswith("ok\n")
    assert [*shell.folder.iterdir(), *scratch.iterdir()] == []
