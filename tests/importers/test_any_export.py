"""Old, new, unfinished and damaged exports all give a valid flow."""

import copy
import random

import pytest

from bots.scripts import sandbox
from flows import importers
from flows.engine.limits import Limits
from flows.exports import ExportError
from flows.importers.typebot import CONVERTERS
from tests.importers.typebots import assign, block, buttons, imported, request, talk, text, typebot, when

SAMPLE = typebot(
    text("Hi {{a}} {{=1 + 1=}}"),
    block("rating input", "a", length=5, startsAt=1),
    buttons("b", {"content": "One", "to": "side"}, "Two"),
    assign("a", "{{a}} + 1"),
    when(("a", "Greater than", "2"), ("b", "Matches regex", "^T"), then="side.side1", to="main"),
    side=[
        request("POST", "https://example.com/{{a}}", body='{"a": {{a}}}', keep={"b": "data.b"}, timeout=5),
        block("openai", action="Create chat completion", messages=[{"role": "user", "content": "{{b}}"}]),
        block("Wait", secondsToWaitFor="2"),
        block("Jump", groupId="main"),
    ],
    variables=["a", "b"],
)
ODD_VALUES = [None, "", " ", "{{", "{{a}}", "error", "side", -1, 1e300, True, [], [[]], {}, [{}], *CONVERTERS]


def test_the_first_versions_blocks_and_steps():
    export = {
        "name": "Old",
        "blocks": [
            {
                "id": "b",
                "steps": [{"id": "s1", "type": "text", "content": {"html": "<div>Hi <b>you</b></div>"}}],
            },
            {"id": "a", "steps": [{"id": "s0", "type": "start", "outgoingEdgeId": "e"}]},
        ],
        "edges": [{"id": "e", "from": {"blockId": "a", "stepId": "s0"}, "to": {"blockId": "b"}}],
    }
    assert talk(export).opening == talk({"typebot": export}).opening == ["Hi **you**"]


@pytest.mark.parametrize("kind", [*CONVERTERS, "Email", "otp input", "not-invented-yet"])
def test_a_block_that_was_never_filled_in(kind):
    flow, _ = imported(typebot(text("Before"), {"type": kind}, text("After")))
    assert "After" in str(flow)


def test_what_has_no_step_is_listed_and_marked_on_the_canvas():
    export = typebot(block("Google Sheets", credentialsId="c1"), text("Saved"))
    export["events"].append({"id": "help", "type": "command"})
    flow, notes = imported(export)
    assert [note.split(":")[1] for note in notes] == [
        ' "Google Sheets" block (main0) in group "main"',
        ' the "command" event (help)',
    ]
    assert flow["nodes"][1]["data"]["label"] == "To do: Google Sheets"
    assert talk(export).opening == ["Saved"]


def test_loops_that_nothing_can_leave_end():
    spinning = talk(typebot(text("Once"), block("Jump", groupId="main")))
    assert (spinning.opening, spinning.status) == (["Once"], "ended")
    assert "closes a loop" in spinning.notes[0]
    assert talk(typebot(block("Jump", groupId="main"))).status == "ended"


def test_no_two_nodes_share_a_place_and_the_flow_runs_downwards():
    flow, _ = imported(SAMPLE)
    places = {node["id"]: (node["position"]["y"], node["position"]["x"]) for node in flow["nodes"]}
    assert len(set(places.values())) == len(places)
    upwards = {e["target"] for e in flow["edges"] if places[e["target"]][0] <= places[e["source"]][0]}
    assert upwards == {"main"}


def test_an_export_past_the_limit_is_refused():
    with pytest.raises(ExportError, match="LITEBOT_MAX_FLOW_BYTES"):
        importers.read(typebot(*[text("Hi")] * 100), sandbox, Limits(flow_bytes=2000))


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from slots(value[key])


def test_any_damage_still_gives_a_valid_flow():
    chance = random.Random(7)
    for _ in range(150):
        export = copy.deepcopy(SAMPLE)
        places = [slot for key in ("groups", "edges", "variables", "events") for slot in slots(export[key])]
        for holder, key in chance.sample(places, 5):
            holder[key] = copy.deepcopy(chance.choice(ODD_VALUES[: chance.choice([14, None])]))
        flow, _ = imported(export)
        assert flow["nodes"][0]["type"] == "start"
