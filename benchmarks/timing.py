"""Timing several loads side by side."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import median

import psutil

from benchmarks.table import figure
from tests.support.server import Server

# Does something once, and returns how many turns or requests that was.
Action = Callable[[], Awaitable[int]]


@dataclass
class Load:
    """`actions` run side by side, each over and over until the pass ends or it has run `most` times."""

    server: Server
    actions: Sequence[Action]
    most: float = math.inf


@dataclass
class Timing:
    per_second: float
    cpu_ms: float

    @property
    def ms(self) -> float:
        return 1000 / self.per_second

    @property
    def as_rate(self) -> str:
        return f"{figure(self.per_second)} turns/s ({figure(self.cpu_ms)} ms CPU)"

    @property
    def as_time(self) -> str:
        return f"{figure(self.ms)} ms ({figure(self.cpu_ms)} CPU)"


def cpu_seconds(server: Server) -> float:
    """With that of its script workers, past and present."""
    main = psutil.Process(server.pid)
    seconds = main.cpu_times().children_user + main.cpu_times().children_system
    for process in (main, *main.children()):
        # Linux's clock of another process, which Python has no name for. psutil counts in steps of 10 ms.
        with suppress(OSError):
            seconds += time.clock_gettime(~process.pid << 3 | 2)
    return seconds


def megabytes(server: Server) -> float:
    """With its writer, and without its script workers, which come and go with the load."""
    main = psutil.Process(server.pid)
    size = main.memory_info().rss
    for child in main.children():
        with suppress(psutil.Error, IndexError):
            size += child.memory_info().rss if child.cmdline()[-1].endswith("writer.py") else 0
    return size / 2**20


async def one_pass(load: Load, seconds: float) -> Timing:
    async def repeat(action: Action) -> int:
        counts = [await action()]
        while time.perf_counter() < began + seconds and len(counts) < load.most:
            counts.append(await action())
        return sum(counts)

    cpu, began = cpu_seconds(load.server), time.perf_counter()
    done = sum(await asyncio.gather(*map(repeat, load.actions)))
    return Timing(done / (time.perf_counter() - began), 1000 * (cpu_seconds(load.server) - cpu) / done)


async def alternate(loads: Sequence[Load], passes: int, seconds: float) -> list[Timing]:
    """Each load's median. They take turns, so that whatever else the machine does slows them alike."""
    for load in loads:
        await one_pass(load, seconds / 3)
    rounds = [[await one_pass(load, seconds) for load in loads] for _ in range(passes)]
    return [
        Timing(median(each.per_second for each in timings), median(each.cpu_ms for each in timings))
        for timings in zip(*rounds, strict=True)
    ]
