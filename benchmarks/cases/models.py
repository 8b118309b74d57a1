"""What LiteBot adds to a model's time."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from statistics import median

from benchmarks.bench import Bench
from benchmarks.callers import Bot, Socket
from benchmarks.conversations import Line
from benchmarks.table import Row, figure, under
from benchmarks.timing import one_pass
from tests.support.model import KEY, USUAL_ANSWER, Answer

QUESTION = Line("When do you open on Sundays, and can I bring a dog?", USUAL_ANSWER)


class Reader(Socket):
    """Notes how long the first token takes, and that the tokens add up to the answer."""

    waited: float

    async def turn(self, body: dict) -> dict:
        began = time.perf_counter()
        await self.send("message", body)
        text = (await self.expect("delta"))["text"]
        self.waited = time.perf_counter() - began
        while (frame := await self.expect("delta", "turn"))["type"] == "delta":
            text += frame["text"]
        assert text == frame["response"], frame
        return frame


def prompt_bot(bench: Bench, line: Line) -> Bot:
    return Bot(bench.server.create_bot(provider="openai", systemPrompt="You run a café."), {}, [line])


async def first_token(bench: Bench) -> AsyncIterator[Row]:
    bot, model = prompt_bot(bench, QUESTION), bench.connect(bench.model.origin)
    reader = Reader(bench.editor())

    async def added(take_turn: Callable[[], Awaitable[int]]) -> tuple[float, float]:
        """Milliseconds through LiteBot, and for the very same request sent straight to the model."""
        await take_turn()
        body, headers = bench.model.requests.pop().body, {"Authorization": f"Bearer {KEY}"}
        began = time.perf_counter()
        response = await model.post("/v1/chat/completions", json=body, headers=headers, raise_for_status=True)
        await response.content.readline()
        direct = time.perf_counter() - began
        await response.read()
        return 1000 * reader.waited, 1000 * direct

    async def row(case: str, take_turn: Callable[[], Awaitable[int]]) -> Row:
        times = [await added(take_turn) for _ in range(3 if bench.options.quick else 25)]
        ours, direct = map(median, zip(*times, strict=True))
        beside, target = f"The model alone: {figure(direct)} ms", under(10, " ms more", ours - direct)
        return Row(case, f"{figure(ours)} ms", beside, target=target)

    yield await row("The first token of a first turn", lambda: reader.converse(bot))
    for messages in map(bench.size, (200, 2000)):
        await reader.begin(bot)
        for _ in range(messages // 2):
            await reader.say(QUESTION)
            bench.model.requests.clear()
        yield await row(f"The first token at message {messages:,}", lambda: reader.say(QUESTION))


async def streams(bench: Bench) -> AsyncIterator[Row]:
    story, count = " ".join(["word"] * 40), bench.size(200)
    bot = prompt_bot(bench, Line("Tell me a story.", story))
    bench.model.will(story, Answer(story, pause=0.1))
    # The first stream has the server import the provider's SDK.
    _, one, many = [await one_pass(bench.talking(bot, Reader, each), seconds=0) for each in (1, 1, count)]
    alone, together = 1 / one.per_second, count / many.per_second
    yield Row(
        f"{count} streams at once, of 40 tokens at 10 a second",
        f"{figure(together)} s ({figure(many.cpu_ms / 40)} ms CPU a token)",
        f"One stream: {figure(alone)} s",
        together / alone,
    )
