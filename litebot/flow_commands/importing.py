"""Prints a LiteBot or Typebot export as a bot, and on stderr what could not be carried over."""

import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from bots import graphs
from bots.scripts import sandbox
from flows import exports, importers
from litebot.flow_commands import files


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="FILE")


def run(*, path: Path, **_: Any) -> None:
    with files.blamed_on(path):
        bot, notes = importers.read(files.read_json(path), sandbox, settings.LIMITS)
        graphs.check_size(bot.get("_visualFlow"))
    sys.stdout.write(exports.as_file(bot))
    for note in notes:
        print(f"{path}: {note}", file=sys.stderr)
