import io
import sys
from typing import Any

from django.core.management import BaseCommand, CommandParser

from litebot.flow_commands import chat, check, importing, pull, push, schema, test

SUBCOMMANDS = {
    "check": check,
    "test": test,
    "chat": chat,
    "import": importing,
    "push": push,
    "pull": pull,
    "schema": schema,
}


class Command(BaseCommand):
    help = "Works with flows as files."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        subparsers = parser.add_subparsers(dest="subcommand", required=True)
        for name, module in SUBCOMMANDS.items():
            module.add_arguments(subparsers.add_parser(name, help=module.__doc__, description=module.__doc__))

    def handle(self, *, subcommand: str, **options: Any) -> None:
        # Redirected output becomes a file, which must be the same on every system.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="\n", line_buffering=True)
        SUBCOMMANDS[subcommand].run(**options)
