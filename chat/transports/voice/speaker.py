"""Says a session's messages aloud, sentence by sentence."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from bots.refusals import Refusal
from chat.transports.voice.sentences import Sentences
from flows.engine.values import JsonObject

MOST_OPTIONS_READ_OUT = 8


class Speaker:
    def __init__(
        self, synthesize: Callable[[str], Awaitable[bytes]], post: Callable[[JsonObject | bytes], None]
    ) -> None:
        self._synthesize, self._post = synthesize, post
        self._unspoken: deque[str] = deque()
        self._task: asyncio.Task[None] | None = None
        self.forget_deltas()

    def forget_deltas(self) -> None:
        self._sentences = Sentences()
        self._streamed = ""
        self._is_cut_off = False

    def take_delta(self, text: str) -> None:
        self._streamed += text
        self._say(self._sentences.add(text))

    def take_message(self, message: JsonObject) -> None:
        # Either it was not streamed, or it takes the place of a stream that failed.
        if not self._streamed.rstrip().endswith(message["text"].strip()):
            self.forget_deltas()
            self.take_delta(message["text"])
        self._say(self._sentences.add(f"\n{_unmentioned_options(message)}") + self._sentences.finish())
        self.forget_deltas()

    def interrupt(self) -> None:
        """Drops what has been written so far, and the rest of that message. Later ones are spoken."""
        self._is_cut_off = bool(self._streamed)
        self._unspoken.clear()
        if self._task:
            self._task.cancel()
            self._task = None

    def when_quiet(self, then: Callable[[], None]) -> None:
        if self._task:
            self._task.add_done_callback(lambda _: then())
        else:
            then()

    def _say(self, sentences: list[str]) -> None:
        if sentences and not self._is_cut_off:
            self._unspoken.extend(sentences)
            self._task = self._task or asyncio.create_task(self._speak())

    async def _speak(self) -> None:
        try:
            while self._unspoken:
                sentence = self._unspoken.popleft()
                audio = await self._synthesize(sentence)
                self._post({"type": "speech", "text": sentence})
                self._post(audio)
        except Refusal as refusal:
            self._task = None
            self.interrupt()
            self._post({"type": "error", **refusal.as_json()})
        self._task = None


def _unmentioned_options(message: JsonObject) -> str:
    """A caller sees no buttons."""
    labels = [option["label"] for option in message.get("options", ())]
    is_obvious = message.get("expects", {}).get("inputType") == "yesNo" or all(
        label.casefold() in message["text"].casefold() for label in labels
    )
    return "" if is_obvious or len(labels) > MOST_OPTIONS_READ_OUT else ", ".join(labels)
