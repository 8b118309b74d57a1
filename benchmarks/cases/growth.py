"""Things that pile up, and should not slow a turn."""

import io
from collections.abc import AsyncIterator
from contextlib import redirect_stdout
from functools import partial
from itertools import cycle

from benchmarks import full_database
from benchmarks.bench import Bench
from benchmarks.callers import Bot, Socket
from benchmarks.conversations import NOTE, ORDER, notebook
from benchmarks.table import Row, under
from benchmarks.timing import Load, Timing


def no_slower(case: str, grown: Timing, baseline: str, fresh: Timing) -> Row:
    ratio = grown.ms / fresh.ms
    return Row(case, grown.as_time, f"{baseline}: {fresh.as_time}", ratio, under(1.5, "×", ratio))


async def taking_notes(bench: Bench, bot: Bot, messages: int = 0) -> Load:
    """More turns in one session that has so many messages: few enough to leave it at about that length."""
    caller = Socket(bench.editor())
    await caller.converse(bot)
    for _ in range(messages // 3):
        await caller.say(NOTE)
    return Load(bench.server, [partial(caller.say, NOTE)], most=50)


async def sessions(bench: Bench) -> AsyncIterator[Row]:
    bot = bench.publish(notebook())
    for messages in map(bench.size, (2000, 20_000)):
        first, late = await bench.time(bench.talking(bot), await taking_notes(bench, bot, messages))
        yield no_slower(f"A turn at message {messages:,}", late, "A first turn", first)

    loads = [await taking_notes(bench, each) for each in (bot, bench.publish(notebook(900)))]
    light, heavy = await bench.time(*loads)
    yield no_slower("A turn that leaves 900 KB of variables untouched", heavy, "Without them", light)


async def bots(bench: Bench) -> AsyncIterator[Row]:
    async def converse(caller: Socket, rota: cycle) -> int:
        return await caller.converse(next(rota))

    loads, many = [], bench.size(1000)
    for count in (many // 10, many):
        server = bench.new_server()
        caller = Socket(bench.editor(server))
        everyone = [bench.publish(ORDER, server) for _ in range(count)]
        for bot in everyone:
            await caller.converse(bot)
        loads.append(Load(server, [partial(converse, caller, cycle(everyone))]))
    usual, large = await bench.time(*loads, seconds=1)
    yield no_slower(f"A turn, going round {many:,} bots", large, f"{many // 10} bots", usual)


async def million(bench: Bench) -> AsyncIterator[Row]:
    assert not bench.options.database_url, "The million turns are filled in on SQLite only."
    turns = bench.size(1_000_000)
    empty, full = bench.new_server(), bench.new_server()
    full_database.converse(full)
    full.stop()
    with redirect_stdout(io.StringIO()):
        full_database.multiply(full.data / "litebot.sqlite3", turns)
    full.start()
    loads = [bench.talking(bench.publish(ORDER, server), server=server) for server in (empty, full)]
    fresh, grown = await bench.time(*loads, seconds=2)
    yield no_slower(f"A turn with {turns:,} turns stored", grown, "An empty database", fresh)
