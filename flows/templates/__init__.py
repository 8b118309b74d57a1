"""The bots that a new flow can start from: one export file each, beside this module."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from flows import exports
from flows.engine.values import JsonObject


class Template(NamedTuple):
    id: str
    name: str
    description: str
    flow: JsonObject
    tests: list[JsonObject]


def _load(file: Path) -> Template:
    bot = exports.read(json.loads(file.read_bytes()))
    return Template(
        bot.get("id", file.stem), bot["name"], bot["description"], bot["_visualFlow"], bot.get("tests", [])
    )


@cache
def all() -> list[Template]:
    return [_load(file) for file in sorted(Path(__file__).parent.glob("*.json"))]
