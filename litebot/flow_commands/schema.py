"""Prints the JSON Schema of flow files and exports, with the steps of LITEBOT_PLUGINS."""

import json
from argparse import ArgumentParser
from typing import Any

from litebot import flow_schema


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(**_: Any) -> None:
    print(json.dumps(flow_schema.build(), indent=2, ensure_ascii=False))
