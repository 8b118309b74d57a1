"""Prints the export of a bot on the server at LITEBOT_URL, using LITEBOT_TOKEN."""

import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from bots.refusals import Refusal
from flows import exports
from litebot.flow_commands import remote


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bot_id", metavar="ID")


def run(*, bot_id: str, **_: Any) -> None:
    try:
        bot = exports.read(remote.request("GET", f"{remote.bot_path(bot_id)}/export"))
    except (Refusal, exports.ExportError) as error:
        raise CommandError(str(error)) from None
    sys.stdout.write(exports.as_file(bot))
