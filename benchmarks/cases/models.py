"""What LiteBot adds to a model's time."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from statistics import median

from benchmarks.bench import Bench
from benchmarks.callers import Bot, Socket
from benchmarks.conversations import Line
from benchmarks.table import Row, figure, under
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
    return Bot(bench.server.create_bot(provider="openai", systemPrompt="You run a café."), None, [line])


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
    story = " ".join(["word"] * 40)
    bot, http = prompt_bot(bench, Line("Tell me a story.", story)), bench.editor()

    async def seconds_for(count: int, pause: float = 0.1) -> float:
        bench.model.will(Answer(story, pause=pause))
        began = time.perf_counter()
        await asyncio.gather(*(Reader(http).converse(bot) for _ in range(count)))
        return time.perf_counter() - began

    await seconds_for(1, pause=0)
    one, many = await seconds_for(1), await seconds_for(count := bench.size(200))
    case = f"{count} streams at once, of 40 tokens at 10 a second"
    yield Row(case, f"{figure(many)} s", f"One stream: {figure(one)} s", many / one)
