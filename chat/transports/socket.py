"""WebSocket /chat."""

import asyncio

from bots import background
from bots.refusals import Refusal
from chat.runtime import access, metrics, news, tasks, turns
from chat.runtime.requests import ChatRequest, SessionRequest, Visitor, parse
from chat.runtime.sessions import LiveSession
from chat.transports.consumers import SocketConsumer, as_refusal
from flows.engine.record import TurnRecord
from flows.engine.state import Status
from flows.engine.values import JsonObject

MOST_TURNS_AT_ONCE = 1000
# A socket that serves many users for months would otherwise follow every session that it ever opened.
MOST_FOLLOWED = 10_000
MOST_FOLLOWED_AFTER_END = 20
RECHECK_SECONDS = 5

_open: set["ChatSocket"] = set()
metrics.sockets.set_function(lambda: len(_open))


class ChatSocket(SocketConsumer):
    def __init__(self) -> None:
        super().__init__()
        self.following: dict[str, news.Follower] = {}
        self.ended: list[tuple[str, int]] = []
        self.turns_at_once = 0
        self.signed_in = False

    async def connect(self) -> None:
        _open.add(self)
        await self.accept()

    def release(self) -> None:
        _open.discard(self)
        for follower in self.following.values():
            news.unfollow(follower)
        self.following.clear()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        frame: JsonObject = {}
        try:
            visitor = await self.gate.visitor()
            self.signed_in |= visitor.caller is not None
            frame = self.decode(text_data, bytes_data)
            match frame.get("type"):
                case "message":
                    self.begin_turn(parse(frame, ChatRequest), visitor, frame)
                case "resume":
                    await self.resume(parse(frame, SessionRequest), visitor)
                case "cancel":
                    await self.cancel(parse(frame, SessionRequest), visitor)
                case _:
                    raise Refusal(400, "invalid_request", "A frame's `type` is message, resume or cancel.")
        except Exception as error:
            self.post_error(error, frame or self.identifiers(text_data, bytes_data))

    def identifiers(self, text_data: str | None, bytes_data: bytes | None) -> JsonObject:
        """Of a frame that was refused before it was read."""
        try:
            return self.decode(text_data, bytes_data)
        except Refusal:
            return {}

    def post_error(self, error: Exception, frame: JsonObject) -> None:
        concerns = {key: frame[key] for key in ("sessionId", "messageId") if isinstance(frame.get(key), str)}
        self.post({"type": "error", **as_refusal(error).as_json(), **concerns})

    def begin_turn(self, request: ChatRequest, visitor: Visitor, frame: JsonObject) -> None:
        if self.turns_at_once >= MOST_TURNS_AT_ONCE:
            raise Refusal(429, "socket_busy", f"A socket can have {MOST_TURNS_AT_ONCE:,} turns under way.")
        self.turns_at_once += 1
        tasks.spawn(self.converse(request, visitor, frame))

    async def converse(self, request: ChatRequest, visitor: Visitor, frame: JsonObject) -> None:
        try:
            await self.take_and_post(request, visitor)
        except Exception as error:
            self.post_error(error, frame)
        finally:
            self.turns_at_once -= 1

    async def take_and_post(self, request: ChatRequest, visitor: Visitor, voice: bool = False) -> JsonObject:
        """Runs a turn, sends its frames, and follows its session from then on."""
        follower: news.Follower | None = None

        def on_admitted(session: LiveSession, seen: int, record: TurnRecord | None) -> None:
            nonlocal follower
            follower = self.following.get(session.id)
            if follower is None or follower.is_tentative or follower.seed != session.state.seed:
                follower = self.follow(session, visitor, seen)
                follower.is_tentative = record is not None
            follower.own_turn = record.at if record else 0

        try:
            reply = await turns.converse(request, visitor, self.post, on_admitted=on_admitted, voice=voice)
        except Exception:
            if follower and follower.is_tentative:
                self.unfollow(follower.session_id)
            elif follower:
                # If any of the turn was stored, it will be finished by whoever recovers it.
                follower.own_turn = 0
            raise
        if reply["status"] is Status.ENDED and not reply["shouldEscalate"]:
            self.note_end(reply["sessionId"])
        return reply

    async def resume(self, request: SessionRequest, visitor: Visitor) -> None:
        session = await turns.admit(request.session_id, visitor, request.session_token)
        earlier = self.following.get(session.id)
        follower = self.follow(session, visitor, min(request.after, session.state.seq))
        # It may have all the messages of a turn that has yet to be closed.
        follower.closed = 0
        if earlier:
            follower.own_turn = earlier.own_turn
        status = await news.catch_up(follower, closing=False)
        self.post({"type": "resumed", "sessionId": session.id, "status": status})

    async def cancel(self, request: SessionRequest, visitor: Visitor) -> None:
        access.check_request(ChatRequest(), visitor)
        await turns.admit(request.session_id, visitor, request.session_token)
        turns.cancel(request.session_id)

    def follow(self, session: LiveSession, visitor: Visitor, seen: int) -> news.Follower:
        self.unfollow(session.id)
        follower = news.Follower(session, self.post, visitor.caller is not None, seen)
        if self.is_open:
            if len(self.following) >= MOST_FOLLOWED:
                self.unfollow(next(iter(self.following)))
            self.following[session.id] = follower
            news.follow(follower)
        return follower

    def unfollow(self, session_id: str) -> None:
        if follower := self.following.pop(session_id, None):
            news.unfollow(follower)

    def note_end(self, session_id: str) -> None:
        if follower := self.following.get(session_id):
            self.ended.append((session_id, follower.seen))
        if len(self.ended) > MOST_FOLLOWED_AFTER_END:
            oldest, seen = self.ended.pop(0)
            if oldest in self.following and self.following[oldest].seen == seen:
                self.unfollow(oldest)


@background.job
async def close_revoked_sockets() -> None:
    """A socket that only listens would otherwise go on hearing its sessions after its sign-in had ended."""
    while True:
        await asyncio.sleep(RECHECK_SECONDS)
        for socket in [socket for socket in _open if socket.signed_in]:
            try:
                caller = await socket.gate.caller()
            except Refusal:
                caller = None
            if caller is None:
                socket.release()
                socket.queue({"type": "websocket.close", "code": 4401})
