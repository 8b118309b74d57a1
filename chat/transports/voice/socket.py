"""WebSocket /voice: the chat socket with one session, spoken to and answered aloud."""

from collections import deque

from django.conf import settings
from msgspec import Struct

from bots import directory
from bots.refusals import Refusal
from chat.runtime import access, routing, tasks, turns
from chat.runtime.requests import ChatRequest, SessionId, Visitor, parse
from chat.transports.socket import ChatSocket
from chat.transports.voice import speech
from chat.transports.voice.speaker import Speaker
from flows.engine.bot import BotSettings
from flows.engine.state import Status
from flows.engine.values import JsonObject

MOST_WAITING_UTTERANCES = 4
MID_FLOW = (Status.WAITING, Status.PAUSED, Status.HANDOFF)


class Start(Struct, rename="camel", kw_only=True):
    bot_id: str | None = None
    session_id: SessionId | None = None
    session_token: str | None = None
    greet: bool = True
    input_format: speech.InputFormat = "wav"
    output_format: speech.OutputFormat = "mp3"


class VoiceSocket(ChatSocket):
    call: Start
    speech: speech.Speech

    def __init__(self) -> None:
        super().__init__()
        self.speaker: Speaker | None = None
        # Utterances become turns one at a time, in order. None stands for the greeting.
        self.waiting: deque[tuple[bytes | None, Visitor]] = deque()

    def release(self) -> None:
        super().release()
        if speaker := self.speaker:
            self.speaker = None
            speaker.interrupt()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            visitor = await self.gate.visitor()
            self.signed_in |= visitor.caller is not None
            frame = self.decode(text_data, None) if bytes_data is None else {}
            if self.speaker is None and frame.get("type") == "start":
                await self.start(parse(frame, Start), visitor)
            elif self.speaker and frame.get("type") == "interrupt":
                self.speaker.interrupt()
                self.post({"type": "interrupted"})
            elif self.speaker and bytes_data is not None:
                self.check_utterance(bytes_data)
                self.speaker.interrupt()
                self.line_up(bytes_data, visitor)
            else:
                message = "A call begins with one `start` frame. Then send audio files, or `interrupt`."
                raise Refusal(400, "invalid_request", message)
        except Exception as error:
            self.post_error(error, {})

    async def start(self, call: Start, visitor: Visitor) -> None:
        self.call = call
        bot = await self.admit(visitor)
        if not speech.is_on():
            raise Refusal(409, "voice_off", "Voice needs a speech provider: set LITEBOT_SPEECH_PROVIDER.")
        self.speech = speech.Speech(bot, call.input_format, call.output_format, visitor.caller is None)
        self.speaker = Speaker(self.speech.synthesize, self.post)
        self.post({"type": "ready"})
        if call.greet and not call.session_id:
            self.line_up(None, visitor)

    async def admit(self, visitor: Visitor) -> BotSettings:
        """Also before each utterance: recognition costs money before the turn can check anything."""
        access.check_request(ChatRequest(), visitor)
        if self.call.session_id is None:
            if self.call.bot_id is None:
                raise Refusal(400, "invalid_request", "`start` needs a `botId` or a `sessionId`.")
            return await routing.first_bot(self.call.bot_id, None, visitor)
        session = await turns.admit(self.call.session_id, visitor, self.call.session_token)
        bot = await directory.by_pk(session.bot or 0)
        if bot is None:
            raise access.unknown_session()
        if self.speaker is None and speech.is_on():
            if session.state.status in MID_FLOW and not speech.joins_text_sessions(bot):
                advice = "Start the call with `botId`, or turn on the bot's `voiceRunsFlow`."
                raise Refusal(409, "flow_running", f"This session is in the middle of a flow. {advice}")
            self.follow(session, visitor, session.state.seq)
        return bot

    def check_utterance(self, audio: bytes) -> None:
        if len(audio) > settings.LIMITS.utterance_bytes:
            limit = settings.LIMITS.describe("utterance_bytes")
            raise Refusal(413, "too_large", f"The utterance has {len(audio):,} bytes: {limit}.")
        if not audio:
            raise Refusal(400, "invalid_request", "The utterance is empty.")
        if len(self.waiting) >= MOST_WAITING_UTTERANCES:
            raise Refusal(429, "socket_busy", f"{MOST_WAITING_UTTERANCES} utterances are already waiting.")

    def line_up(self, audio: bytes | None, visitor: Visitor) -> None:
        self.waiting.append((audio, visitor))
        if len(self.waiting) == 1:
            tasks.spawn(self.work())

    async def work(self) -> None:
        while self.waiting and self.speaker:
            audio, visitor = self.waiting[0]
            try:
                if audio is None:
                    await self.take_turn(None, visitor)
                elif text := await self.hear(audio, visitor):
                    await self.take_turn(text, visitor)
            except Exception as error:
                self.post_error(error, {})
            self.waiting.popleft()

    async def hear(self, audio: bytes, visitor: Visitor) -> str:
        await self.admit(visitor)
        text = await self.speech.transcribe(audio)
        self.post({"type": "heard", "text": text})
        return text

    async def take_turn(self, text: str | None, visitor: Visitor) -> None:
        call = self.call
        request = ChatRequest(
            bot_id=call.bot_id, session_id=call.session_id, session_token=call.session_token, message=text
        )
        reply = await self.take_and_post(request, visitor, voice=True)
        call.session_id = reply["sessionId"]

    def post(self, frame: JsonObject | bytes) -> None:
        """Every frame of the session passes here, those of timers and operators too."""
        super().post(frame)
        if self.speaker is None or isinstance(frame, bytes):
            return
        match frame:
            case {"type": "delta", "text": text}:
                self.speaker.take_delta(text)
            case {"type": "message", "role": "bot" | "operator"}:
                self.speaker.take_message(frame)
            case {"type": "turn"}:
                self.speaker.forget_deltas()
                if frame["shouldHangup"]:
                    self.speaker.when_quiet(self.hang_up)

    def hang_up(self) -> None:
        if self.is_open:
            self.queue({"type": "websocket.close", "code": 1000})
            self.is_open = False
        self.release()
