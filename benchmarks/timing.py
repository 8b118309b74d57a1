"""Timing several loads side by side."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence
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


def processes(server: Server) -> list[psutil.Process]:
    """With its script workers."""
    main = psutil.Process(server.pid)
    return [main, *main.children(recursive=True)]


def cpu_seconds(server: Server) -> float:
    # Linux's clock of another process, which Python has no name for. psutil counts only in steps of 10 ms.
    return sum(time.clock_gettime(~process.pid << 3 | 2) for process in processes(server))


def megabytes(server: Server) -> float:
    return sum(process.memory_info().rss for process in processes(server)) / 2**20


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
    """Each load's median. They take turns, so that a change in the machine's mood affects them alike."""
    for load in loads:
        await one_pass(load, seconds / 3)
    rounds = [[await one_pass(load, seconds) for load in loads] for _ in range(passes)]
    return [
        Timing(median(each.per_second for each in timings), median(each.cpu_ms for each in timings))
        for timings in zip(*rounds, strict=True)
    ]
