"""Talks to a flow file or an export in the terminal. Its tools, HTTP calls and models are real."""

from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from chat.testing.cast import Cast
from litebot.flow_commands import files


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="FILE")
    files.add_other_bots(parser)
    parser.add_argument("--trace", action="store_true", help="show each node, its exit and what it wrote")


def run(*, path: Path, others: list[Path], trace: bool, **_: Any) -> None:
    # It brings in the whole runtime, which the other subcommands start faster without.
    from litebot.flow_commands.terminal import Terminal

    cast = Cast.from_exports(files.read_runnable(path), [files.read_runnable(other) for other in others])
    with suppress(EOFError, KeyboardInterrupt):
        Terminal(cast, trace).converse()
    print()
