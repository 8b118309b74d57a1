import re

from tests.support.conversations import data_of
from tests.support.flows import draw, end, node, start
from tests.support.server import ROOT


def test_the_manuals_step_gets_a_schema_validation_and_execution(new_server, tmp_path):
    page = (ROOT / "docs/steps-from-plugins.md").read_text()
    (tmp_path / "word_count.py").write_text(re.search("```python\n(.*?)```", page, re.DOTALL)[1])
    server = new_server(LITEBOT_PLUGINS="word_count", PYTHONPATH=tmp_path).start()

    def flow(**fields):
        paths = ("start -> count -> short", "count.tooLong -> long")
        counting = node("wordCount", saveResultAs="n", **fields)
        return draw(*paths, start=start(), count=counting, short=end("{{n}} words"), long=end("Too long"))

    catalog = {entry["type"]: entry for entry in data_of(server.anonymous.get("/api/visual-builder/steps"))}
    assert catalog["wordCount"]["schema"]["required"] == ["text"]
    report = server.create("/api/visual-builder/validate", flow=flow(most=0))
    assert {error["field"] for error in report["errors"]} == {"text", "most"}
    bot = server.create_bot(flow(text="{{input.text}}", most=2))
    assert [server.talk(bot).say(text) for text in ("One two", "One two three")] == [
        ["2 words"],
        ["Too long"],
    ]
