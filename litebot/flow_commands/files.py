"""Reading the files that the subcommands are given."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError

from bots import directory, payloads
from bots.api.envelope import BODY_TO_FLOW_RATIO
from bots.refusals import Refusal
from flows import exports
from flows.engine.values import Json, JsonObject
from flows.importers import typebot


class FileError(CommandError):
    def __init__(self, path: Path, *problems: str) -> None:
        super().__init__("\n".join(f"{path}: {problem}" for problem in problems))
        self.problems = problems


@contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        issues = [describe(issue) for issue in refusal.details.get("issues", [])]
        raise FileError(path, *(issues or [refusal.message])) from None
    except exports.ExportError as error:
        raise FileError(path, str(error)) from None
    except OSError as error:
        raise FileError(path, f"{error.strerror}.") from None


def describe(issue: JsonObject) -> str:
    """The message names a node by its label; a file is searched by id."""
    node = f", node {issue['nodeId']}" if issue.get("nodeId") else ""
    return f"{issue['message']} [{issue['code']}{node}]"


def read_json(path: Path) -> Json:
    most = BODY_TO_FLOW_RATIO * settings.LIMITS.flow_bytes
    with blamed_on(path):
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            content = file.read(most + 1)
        if len(content) > most:
            raise FileError(path, f"The file is too large: {settings.LIMITS.describe('flow_bytes')}.")
        text = exports.text_of(content)
        if problem := exports.syntax_error(text):
            raise FileError(path, problem)
        return payloads.decode(text.encode())


def as_bot(path: Path, content: Json) -> JsonObject:
    if typebot.is_export(content):
        raise FileError(path, "This is a Typebot export. Convert it with `litebot flow import`.")
    with blamed_on(path):
        return exports.read_file(content)


def read_bot(path: Path) -> JsonObject:
    return as_bot(path, read_json(path))


def read_runnable(path: Path) -> JsonObject:
    """A bot that could go live. Without an id of its own, a flow file goes by the file's name."""
    content = read_json(path)
    bot = as_bot(path, content) | ({"name": path.stem} if exports.is_graph(content) else {})
    with blamed_on(path):
        directory.draft(bot)
    return bot


def add_other_bots(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--with",
        dest="others",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="the export of a sub-flow or an agent that the bot uses; may be repeated",
    )
