"""Validates flow files and exports. Exits with 1 if any has an error."""

import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from bots import graphs
from bots.api.serializers import read_change, unknown_fields
from chat.testing import runner
from flows.engine.values import JsonObject
from litebot.flow_commands import files, junit


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", metavar="FILE")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    junit.add_argument(parser)


def run(*, paths: list[Path], strict: bool, **options: Any) -> None:
    cases = {path: _report(path, strict) for path in paths}
    if options["junit"]:
        junit.write(options["junit"], {path: [case] for path, case in cases.items()})
    if any(case.failure for case in cases.values()):
        sys.exit(1)


def _report(path: Path, strict: bool) -> junit.Case:
    errors, warnings = _problems(path)
    errors = [f"{path}: error: {error}" for error in errors]
    warnings = [f"{path}: warning: {warning}" for warning in warnings]
    print("\n".join([*errors, *warnings]) or f"{path}: ok")
    return junit.Case("check", "\n".join(errors + warnings if strict else errors), "\n".join(warnings))


def _problems(path: Path) -> tuple[list[str], list[str]]:
    errors: list[str] = []
    warnings: list[JsonObject] = []
    try:
        bot = files.read_bot(path)
        with files.blamed_on(path):
            graph = read_change(bot).graph
            warnings += unknown_fields(bot)
            if graph and (bot.get("metadata") or {}).get("isVisualBuilder") is True:
                report = graphs.validate(graph)
                errors += [files.describe(issue.as_json()) for issue in report.errors]
                # A node that cannot be read sets nothing, so its error would be echoed by false warnings.
                warnings += [issue.as_json() for issue in report.warnings if report.valid]
            elif graph and graph["nodes"]:
                message = "The flow is not checked and will not run: `metadata.isVisualBuilder` is not true."
                warnings.append({"code": "prompt_bot", "message": message})
            runner.readable(bot.get("tests", []))
    except files.FileError as error:
        errors += error.problems
    return errors, [files.describe(warning) for warning in warnings]
