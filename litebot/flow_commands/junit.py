"""Results as JUnit XML, which CI services show beside a commit."""

import re
from argparse import ArgumentParser
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from litebot.flow_commands.files import blamed_on

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Case(NamedTuple):
    name: str
    # Empty if it passed. The first line is the summary.
    failure: str = ""
    output: str = ""
    seconds: float = 0


def add_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write the results as JUnit XML")


def write(path: Path, suites: dict[Path, list[Case]]) -> None:
    root = Element("testsuites", _counts([case for cases in suites.values() for case in cases]))
    for file, cases in suites.items():
        name = _text(str(file))
        suite = SubElement(root, "testsuite", {"name": name, **_counts(cases)})
        for case in cases:
            element = SubElement(
                suite,
                "testcase",
                name=_text(case.name),
                classname=name,
                file=name,
                time=f"{case.seconds:.3f}",
            )
            if failure := _text(case.failure):
                SubElement(element, "failure", message=failure.partition("\n")[0]).text = failure
            if case.output:
                SubElement(element, "system-out").text = _text(case.output)
    indent(root)
    with blamed_on(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def _counts(cases: list[Case]) -> dict[str, str]:
    return {"tests": str(len(cases)), "failures": str(sum(bool(case.failure) for case in cases))}


def _text(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
