"""What a server holds, and for how long."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from datetime import UTC, datetime, timedelta
from statistics import median

from benchmarks.bench import Bench
from benchmarks.callers import INTERFACES, Bot, NewSockets, Socket
from benchmarks.cases.features import usual_sizes
from benchmarks.cases.models import QUESTION, prompt_bot
from benchmarks.conversations import ORDER, Conversation, notebook, one_turn
from benchmarks.table import Row, figure, under
from benchmarks.timing import Load, megabytes, one_pass
from tests.support.flows import chain, end, node, say, start

AT_ONCE = 50


async def startup(bench: Bench) -> AsyncIterator[Row]:
    server, times = bench.server, []
    for _ in range(1 if bench.options.quick else 3):
        server.stop()
        began = time.perf_counter()
        server.start()
        times.append(time.perf_counter() - began)
    yield Row("A restart", f"{figure(median(times))} s", target=under(2, " s", median(times)))
    await asyncio.sleep(2)
    memory = megabytes(server)
    yield Row("An idle server", f"{figure(memory)} MB", target=under(120, " MB", memory))
    await one_pass(bench.talking(bench.publish(ORDER)), 0)
    yield Row("After a first conversation, with the writer", f"{figure(megabytes(server))} MB")


async def sockets(bench: Bench) -> AsyncIterator[Row]:
    bot, count = bench.publish(notebook(), public=True), bench.size(10_000)
    http, listening = bench.connect(bench.server.url), []

    async def sit_down() -> int:
        caller = Socket(http)
        await caller.converse(bot)
        # Only a socket that is being read answers pings.
        listening.append(asyncio.create_task(caller.socket.receive()))
        return 1

    order = bench.publish(ORDER)
    [alone] = await bench.time(bench.talking(order))
    before = megabytes(bench.server)
    await one_pass(Load(bench.server, [sit_down] * AT_ONCE, most=count // AT_ONCE), seconds=600)
    each = 1024 * (megabytes(bench.server) - before) / len(listening)
    [crowded] = await bench.time(bench.talking(order))
    assert not any(task.done() for task in listening), "An idle socket was closed, or spoken to."
    for task in listening:
        task.cancel()

    case = f"{len(listening):,} idle sockets, each in a waiting session"
    yield Row(case, f"{figure(each)} KB each", target=under(40, " KB", each))
    yield Row("A turn among them", crowded.as_time, f"Without them: {alone.as_time}", crowded.ms / alone.ms)


def alarm(due: datetime) -> Conversation:
    return one_turn(chain(start(), say("Set."), node("sleep", until=due.isoformat()), end("Ring.")), "Set.")


async def timers(bench: Bench) -> AsyncIterator[Row]:
    http, each = bench.editor(), bench.size(10_000) // AT_ONCE
    callers = [Socket(http) for _ in range(AT_ONCE)]
    rung: Counter[str] = Counter()

    async def set_alarms(caller: Socket, bot: Bot) -> None:
        for _ in range(each):
            await caller.converse(bot)

    async def hear(caller: Socket, timeout: float = 120) -> None:
        turn = await caller.expect("turn", timeout=timeout)
        assert turn["response"] == "Ring.", turn
        rung[turn["sessionId"]] += 1

    async def hear_all(caller: Socket) -> None:
        for _ in range(each):
            await hear(caller)

    # A rehearsal tells how far ahead the alarms must be, for all to be set and stored before they are due.
    rehearsal = bench.publish(alarm(datetime.now(UTC) + timedelta(days=1)))
    [setting] = await bench.time(bench.talking(rehearsal, callers=AT_ONCE))
    due = datetime.now(UTC) + timedelta(seconds=7 + 2 * each * AT_ONCE / setting.per_second)
    bot = bench.publish(alarm(due))
    await asyncio.gather(*(set_alarms(caller, bot) for caller in callers))
    await asyncio.gather(*map(hear_all, callers))
    late = (datetime.now(UTC) - due).total_seconds()

    await asyncio.gather(*(hear(caller, timeout=1) for caller in callers), return_exceptions=True)
    assert late > 0 and len(rung) == rung.total() == each * AT_ONCE, "A timer fired early, twice or never."
    yield Row(f"{len(rung):,} timers due at once", f"All fired, each once, within {figure(late)} s")


async def soak(bench: Bench) -> AsyncIterator[Row]:
    """Every feature through every interface, with a model and with sockets that come and go."""
    bots = [bench.publish(make(size)) for make, size in usual_sizes(bench).values()]
    loads = [bench.talking(bot, kind) for bot in bots for kind in INTERFACES]
    loads += [
        bench.talking(bot, NewSockets, 4) for bot in (bench.publish(ORDER), prompt_bot(bench, QUESTION))
    ]
    mixed = Load(bench.server, [action for load in loads for action in load.actions])
    memory = []
    for minute in range(1, bench.options.minutes + 1):
        timing = await one_pass(mixed, 0 if bench.options.quick else 60)
        bench.model.requests.clear()
        memory.append(megabytes(bench.server))
        result = f"{figure(memory[-1])} MB, at {timing.as_rate}"
        yield Row(
            f"Mixed load, minute {minute}", result, f"Minute 1: {memory[0]:.0f} MB", memory[-1] / memory[0]
        )
