"""Speech to text and back, through a provider's OpenAI-compatible audio endpoints."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Literal, TypeAlias

from django.conf import settings

from bots.providers.connections import openai_client
from bots.providers.endpoints import resolve
from bots.refusals import Refusal
from chat.runtime import allowance
from flows.engine.bot import BotSettings
from flows.engine.errors import StepError

if TYPE_CHECKING:
    from openai.resources.audio import AsyncAudio

logger = logging.getLogger(__name__)

InputFormat: TypeAlias = Literal["wav", "mp3", "webm", "ogg", "flac", "m4a"]
OutputFormat: TypeAlias = Literal["mp3", "wav", "opus", "flac", "aac", "pcm"]

TIMEOUT_SECONDS = 60


def is_on() -> bool:
    return bool(settings.SPEECH_PROVIDER)


def joins_text_sessions(bot: BotSettings) -> bool:
    """Whether the bot behaves on a call as it does in text, so that one session can hold both."""
    return bot.voice_runs_flow or not bot.is_flow


class Speech:
    """The ears and the voice of one call."""

    def __init__(self, bot: BotSettings, heard: InputFormat, spoken: OutputFormat, anonymous: bool) -> None:
        self._language = bot.locale.partition("-")[0].lower()
        self._heard, self._spoken = heard, spoken
        self._budget = bot.pk if anonymous else None

    async def transcribe(self, utterance: bytes) -> str:
        async with self._audio(settings.TRANSCRIPTION_MODEL) as audio:
            transcription = await audio.transcriptions.create(
                model=settings.TRANSCRIPTION_MODEL,
                file=(f"utterance.{self._heard}", utterance),
                language=self._language,
                response_format="json",
            )
            return transcription.text.strip()

    async def synthesize(self, sentence: str) -> bytes:
        async with self._audio(settings.SPEECH_MODEL) as audio:
            response = await audio.speech.create(
                model=settings.SPEECH_MODEL,
                voice=settings.SPEECH_VOICE,
                input=sentence,
                response_format=self._spoken,
            )
            return response.content

    @asynccontextmanager
    async def _audio(self, model: str) -> AsyncIterator["AsyncAudio"]:
        """The cause of a failure goes to the log, since the caller may be a stranger."""
        try:
            if self._budget is not None:
                await allowance.spend(self._budget)
            client = await openai_client(settings.SPEECH_PROVIDER)
            # The SDK imports this part on first use.
            audio = await asyncio.to_thread(getattr, client, "audio")
            async with asyncio.timeout(TIMEOUT_SECONDS):
                yield audio
        except Exception as error:
            logger.warning("Speech failed. %s", (await _explain(error, model)).message)
            raise Refusal(503, "speech_failed", "Speech is not working. The server's log says why.") from None


async def _explain(error: Exception, model: str) -> StepError:
    if isinstance(error, StepError):
        return error
    # Heavy, but loaded with the client that raised.
    from bots.providers import failures

    return failures.explain(error, await resolve(settings.SPEECH_PROVIDER), model)
