"""Features and interfaces, each at ten times its usual size beside its usual size."""

from collections.abc import AsyncIterator, Callable
from functools import partial

from benchmarks import conversations
from benchmarks.bench import Bench
from benchmarks.callers import INTERFACES, Bot, Caller, NewSockets, Socket, read
from benchmarks.conversations import ORDER, Conversation
from benchmarks.table import Row, figure, under
from benchmarks.timing import Load
from flows.engine.values import JsonObject


def usual_sizes(bench: Bench) -> dict[str, tuple[Callable[[int], Conversation], int]]:
    return {
        "steps": (conversations.steps, 99),
        "parallel branches": (conversations.branches, 10),
        "Code steps": (conversations.scripts, 10),
        "HTTP steps": (partial(conversations.requests, url=f"{bench.remote_url}/echo"), 5),
        "typed answers": (conversations.typed_answers, 10),
        "answers gone back over": (conversations.going_back, 2),
        "KB of variables": (conversations.large_variable, 90),
        "characters in a message": (conversations.long_message, 3200),
    }


def publish_at_both_sizes(bench: Bench) -> dict[str, tuple[int, Bot, Bot]]:
    return {
        name: (size, bench.publish(make(size)), bench.publish(make(10 * size)))
        for name, (make, size) in usual_sizes(bench).items()
    }


async def features(bench: Bench) -> AsyncIterator[Row]:
    for name, (size, *bots) in publish_at_both_sizes(bench).items():
        usual, large = await bench.time(*map(bench.talking, bots))
        case = f"A turn, in a conversation with {10 * size:,} {name}"
        yield Row(case, large.as_time, f"With {size:,}: {usual.as_time}", large.ms / usual.ms)


async def interfaces(bench: Bench) -> AsyncIterator[Row]:
    order = bench.publish(ORDER)
    for kind in (*INTERFACES, NewSockets):
        few, many = await bench.time(bench.talking(order, kind, 10), bench.talking(order, kind, 100))
        ratio = many.per_second / few.per_second
        yield Row(f"The order, {kind.label}, 100 at once", many.as_rate, f"10 at once: {few.as_rate}", ratio)

    async def tour(caller: Caller, bots: tuple[Bot, ...]) -> int:
        return sum([await caller.converse(bot) for bot in bots])

    _, *sizes = zip(*publish_at_both_sizes(bench).values(), strict=True)
    for kind in INTERFACES:
        loads = [Load(bench.server, [partial(tour, kind(bench.editor()), bots)]) for bots in sizes]
        usual, large = await bench.time(*loads)
        case = f"A turn, over every feature at ten times its size, {kind.label}"
        yield Row(case, large.as_time, f"Usual sizes: {usual.as_time}", large.ms / usual.ms)


async def callers(bench: Bench) -> AsyncIterator[Row]:
    order, server = bench.publish(ORDER, public=True), bench.server
    cookie = "; ".join(f"{name}={value}" for name, value in server.admin.cookies.items())
    signed_in = {"Cookie": cookie, "X-CSRFToken": server.admin.headers["X-CSRFToken"]}
    for kind in (Socket, Caller):
        ways = [bench.editor(), bench.connect(server.url), bench.connect(server.url, signed_in)]
        token, *others = await bench.time(*(bench.talking(order, kind, 10, http=http) for http in ways))
        for who, timing in zip(("anonymous", "signed in to the admin"), others, strict=True):
            case, ratio = f"The order, {kind.label}, 10 at once, {who}", timing.per_second / token.per_second
            yield Row(case, timing.as_rate, f"With a token: {token.as_rate}", ratio)


async def steps(bench: Bench) -> AsyncIterator[Row]:
    """What one more step adds to a turn."""
    remote = bench.connect(bench.remote_url)

    async def fetch() -> int:
        assert await read(await remote.get("/echo?number=1")) == {"number": "1"}
        return 1

    async def added(name: str, *others: Load) -> list[float]:
        make, size = usual_sizes(bench)[name]
        loads = [bench.talking(bench.publish(make(count))) for count in (size, 10 * size)]
        few, many, *rest = await bench.time(*loads, *others)
        return [(many.ms - few.ms) / (9 * size), *(timing.ms for timing in rest)]

    [code] = await added("Code steps")
    yield Row("A Code step", f"{figure(code)} ms", target=under(1, " ms", code))
    step, direct = await added("HTTP steps", Load(bench.server, [fetch]))
    beside, target = f"The remote alone: {figure(direct)} ms", under(2, " ms more", step - direct)
    yield Row("An HTTP step", f"{figure(step)} ms", beside, target=target)


async def flows(bench: Bench) -> AsyncIterator[Row]:
    http = bench.editor()

    async def validate(bot: Bot) -> int:
        report = await read(await http.post("/api/visual-builder/validate", json={"flow": bot.flow}))
        assert report["data"]["valid"], report
        return 1

    async def save(bot: Bot) -> int:
        first: JsonObject = bot.flow["nodes"][0]
        first["position"] = {"x": (saves := first.get("position", {"x": 0})["x"] + 1), "y": 0}
        saved = await read(await http.put(f"/api/bots/{bot.id}", json={"_visualFlow": bot.flow}))
        assert saved["data"]["liveVersion"] == 1 + saves
        return 1

    shapes = {
        "in a row": lambda count: conversations.steps(count - 2),
        "with forks": conversations.forks,
        "with loops": conversations.loops,
    }
    for shape, make in shapes.items():
        bots = [bench.publish(make(count)) for count in (100, 1000)]
        actions = {"A turn through": Socket(http).converse, "Validating": validate, "Saving": save}
        for doing, action in actions.items():
            usual, large = await bench.time(*(Load(bench.server, [partial(action, bot)]) for bot in bots))
            target = under(200, " ms", large.ms) if action is validate else ""
            beside = f"100 nodes: {usual.as_time}"
            yield Row(f"{doing} 1,000 nodes {shape}", large.as_time, beside, large.ms / usual.ms, target)
