import csv
import io
import json

import pytest
from django.utils import timezone
from msgspec.json import encode

from bots.models import Bot
from chat.desk import browsing
from chat.desk.browsing import Position, Selection
from chat.models import Session, Variable
from flows.engine.state import FORMAT, State
from flows.models import Flow
from tests.desk.samples import SURVEY, converse
from tests.support.conversations import data_of


def exported(server, bot, **filters):
    response = server.editor.get(f"/api/bots/{bot}/results/csv", params=filters)
    assert (
        response.content.startswith(b"\xef\xbb\xbf")
        and "attachment" in response.headers["Content-Disposition"]
    )
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))


def test_the_csv_has_a_column_per_variable_and_unfinished_sessions(server):
    bot = server.create_bot(SURVEY)
    converse(server, bot, 'Zoë, "Z"\nSmith', "-3", variables={"account": {"vip": False}})
    converse(server, bot, "Bo")
    unfinished, finished = exported(server, bot)
    assert list(finished)[4:7] == ["name", "age", "account"]
    assert list(finished.values())[4:7] == ['Zoë, "Z"\nSmith', "-3", '{"vip": false}']
    assert (unfinished["Status"], unfinished["name"], unfinished["age"]) == ("waiting", "Bo", "")
    assert exported(server, bot, search="ZOË") == exported(server, bot, status="ended") == [finished]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", " \r\n=1", "\uff1d1"])
def test_no_cell_is_a_formula(server, text):
    bot = server.create_bot(SURVEY)
    converse(server, bot, variables={"name": text, "=heading": 1})
    [row] = exported(server, bot)
    assert (row["name"], row["'=heading"]) == (f"'{text}", "1")


def test_json_lines_and_pages_keep_values_exactly(server):
    bot = server.create_bot(SURVEY)
    values = [{"id": 9007199254740993}, {"code": "00420"}, {"sum": "=1"}]
    for variables in values:
        converse(server, bot, variables=variables)
    lines = server.editor.get(f"/api/bots/{bot}/results/jsonl").content.splitlines()
    assert [json.loads(line)["variables"] for line in lines] == values[::-1]
    page = server.editor.get(f"/api/bots/{bot}/results?limit=2").json()
    assert [row["variables"] for row in page["data"] + data_of(server.editor.get(page["next"]))] == values[
        ::-1
    ]
    for path, status in [(f"{bot}/results?after=x", 400), ("nobody/results/csv", 404)]:
        assert server.editor.get(f"/api/bots/{path}").status_code == status


def test_a_deleted_bot_keeps_its_results(server):
    bot = server.create_bot(SURVEY)
    converse(server, bot, "Ada")
    assert server.editor.delete(f"/api/bots/{bot}").is_success
    assert [row["name"] for row in exported(server, bot)] == ["Ada"]


@pytest.mark.parametrize("seconds", [0, 60], ids=["out of time", "in time"])
@pytest.mark.parametrize("size", [1, 4, 30])
def test_paging_a_search_misses_and_repeats_nothing_among_equal_times(db, monkeypatch, seconds, size):
    monkeypatch.setattr(browsing, "WINDOW", 7)
    monkeypatch.setattr(browsing, "SEARCH_SECONDS", seconds)
    bot, other = (Bot.objects.create(slug=slug, flow=Flow.objects.create()) for slug in "ab")
    now = timezone.now()
    for n in range(40):
        # Every other one has been transferred.
        current, had = (bot, ["a"]) if n % 2 else (other, ["a", "b"])
        fields = {"first_bot": bot, "bot": current, "state": encode(State(FORMAT, had, n)).decode()}
        Session.objects.create(
            id=f"s_{n:02}", private=True, revision=n, created_at=now, updated_at=now, **fields
        )
        Variable.objects.create(session_id=f"s_{n:02}", name="x", value='"Yes"' if n % 3 == 0 else '"No"')
    seen, after = [], None
    while True:
        found = Selection(bot, search="yes").page(size, after)
        seen += [session.pk for session in found.sessions]
        if found.next is None:
            break
        after = Position.parse(str(found.next))
    assert seen == [f"s_{n:02}" for n in range(39, -1, -3)]
