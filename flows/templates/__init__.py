"""The bots that a new flow can start from: one export file each, beside this module."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from flows import exports
from flows.engine.values import JsonObject

# In the order of the gallery.
IDS = ("pizza", "clinic", "lead-form", "refund", "research-team")


class Template(NamedTuple):
    id: str
    name: str
    # For the gallery, where operators need to know which tools it calls.
    description: str
    flow: JsonObject
    tests: list[JsonObject]

    def bot_description(self) -> str:
        """The first node's, which is written for those who chat."""
        return self.flow["nodes"][0]["data"]["description"]


def export(template_id: str) -> JsonObject:
    return json.loads(Path(__file__).with_name(f"{template_id}.json").read_bytes())


@cache
def all() -> list[Template]:
    bots = (exports.read(export(template_id)) for template_id in IDS)
    return [Template(b["id"], b["name"], b["description"], b["_visualFlow"], b["tests"]) for b in bots]
