"""The results, as Markdown."""

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path

import psutil

HEAD = "| Case | Result | Beside | Ratio | Target |\n|---|---|---|--:|---|"


@dataclass
class Row:
    case: str
    result: str
    beside: str = ""
    ratio: float | None = None
    target: str = ""

    def __str__(self) -> str:
        ratio = "" if self.ratio is None else f"{figure(self.ratio)}×"
        return f"| {self.case} | {self.result} | {self.beside} | {ratio} | {self.target} |"


def figure(number: float) -> str:
    """To two or three significant digits, which is all that a timing has."""
    return f"{number:,.{(abs(number) < 1) + (abs(number) < 100)}f}"


def under(limit: float, unit: str, measured: float) -> str:
    return _verdict(f"under {limit}{unit}", measured < limit)


def at_least(limit: float, unit: str, measured: float) -> str:
    return _verdict(f"at least {limit}{unit}", measured >= limit)


def _verdict(target: str, is_met: bool) -> str:
    return target if is_met else f"{target}: **missed**"


def machine() -> str:
    named = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    return (
        f"{named[1] if named else platform.machine()}, {len(psutil.Process().cpu_affinity())} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()}, "
        f"Python {platform.python_version()}, load average {os.getloadavg()[0]:.1f} at the start"
    )
