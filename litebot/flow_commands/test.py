"""Runs the flow tests in exports, calling nothing outside. Exits with 1 if any fails."""

import sys
from argparse import ArgumentParser
from pathlib import Path
from textwrap import indent
from typing import Any

from chat.testing import runner
from flows.engine.values import JsonObject
from litebot.flow_commands import files, junit

LINES_BEFORE_A_FAILURE = 6


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", metavar="FILE")
    files.add_other_bots(parser)
    junit.add_argument(parser)


def run(*, paths: list[Path], others: list[Path], **options: Any) -> None:
    bots = [files.read_runnable(path) for path in others]
    suites = {path: _run_file(path, bots) for path in paths}
    if options["junit"]:
        junit.write(options["junit"], suites)
    if any(case.failure for cases in suites.values() for case in cases):
        sys.exit(1)


def _run_file(path: Path, others: list[JsonObject]) -> list[junit.Case]:
    try:
        with files.blamed_on(path):
            report = runner.run_tests(files.read_runnable(path), others)
    except files.FileError as error:
        print(error)
        return [junit.Case("read", str(error))]
    if not report.results:
        print(f"{path}: no tests. Add them under `tests`.")
        return []

    cases = [junit.Case(result.name, _failure(result), seconds=result.ms / 1000) for result in report.results]
    for case in cases:
        if case.failure:
            print(f'{path}: FAILED "{case.name}"\n{indent(case.failure, "  ")}')
    coverage = report.coverage
    print(
        f"{path}: {report.passed} passed, {report.failed} failed; "
        f"{coverage.covered} of {coverage.exits} exits covered"
    )
    for missed in coverage.uncovered_exits:
        name = f'exit "{missed.exit}"' if missed.exit else "normal exit"
        print(f"  not covered: node {missed.node_id}, {name}")
    return cases


def _failure(result: runner.Result) -> str:
    if not (failure := result.failure):
        return ""
    node = f", node {failure.node_id}" if failure.node_id else ""
    lines = result.transcript[-LINES_BEFORE_A_FAILURE:]
    said = [indent(f"{line.role}: {line.text}", f"{line.turn} | ") for line in lines]
    return "\n".join([f"Turn {failure.turn}{node}: {failure.message}", *said])
