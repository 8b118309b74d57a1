"""The published JSON Schema."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from flows import templates
from tests.support.flows import ask, chain, end, flow_bot, node, start

PUBLISHED = Path(__file__).parents[2] / "docs" / "flow.schema.json"
SCHEMA = json.loads(PUBLISHED.read_bytes())
PLUGIN = """
from flows.steps import Category, Config, Step, field

class ShoutConfig(Config):
    volume: int = field(1, "Volume")

class Shout(Step[ShoutConfig]):
    "Shouts."
    type = "shout"
    label = "Shout"
    category = Category.DATA
"""


def test_the_published_schema_is_current_and_plug_ins_add_to_it(new_server, tmp_path):
    Draft202012Validator.check_schema(SCHEMA)
    plain = new_server(LITEBOT_PLUGINS="").run("flow", "schema").stdout
    assert json.loads(plain) == SCHEMA, "Run: litebot flow schema > docs/flow.schema.json"

    (tmp_path / "shouting.py").write_text(PLUGIN)
    extended = new_server(LITEBOT_PLUGINS="shouting", PYTHONPATH=tmp_path).run("flow", "schema").stdout
    validator = Draft202012Validator(json.loads(extended))
    assert [validator.is_valid(chain(node("shout", volume=volume))) for volume in (11, "loud")] == [
        True,
        False,
    ]


def test_the_server_gives_it_bare_to_anyone(server):
    served = server.anonymous.get("/api/visual-builder/schema").json()
    assert served["$defs"]["step.http"]["properties"].keys() >= {"url", "method"}


@pytest.mark.parametrize("template_id", templates.IDS)
def test_every_template_fits(template_id):
    Draft202012Validator(SCHEMA).validate(templates.export(template_id))


@pytest.mark.parametrize(
    ("content", "fits"),
    [
        ({"$schema": "x", **chain(start(), node("toolNode", tool="a", retryCount=None), end())}, True),
        (chain(node("tool")), False),
        (chain(node("htp")), False),
        (chain(ask("?", "x", inputType="colour")), False),
        (flow_bot(chain(start()), public="yes"), False),
        (flow_bot(chain(start()), tests=[{"name": "No turns"}]), False),
    ],
)
def test_it_tells_right_from_wrong(content, fits):
    assert Draft202012Validator(SCHEMA).is_valid(content) == fits
