"""A turn, told as the one message that a completion has."""

import asyncio
from collections.abc import Callable

from django.db import IntegrityError

from bots.database import in_database
from bots.refusals import Refusal
from chat.desk.analytics.tally import tokens
from chat.runtime import erasing, tasks, turns
from chat.runtime.requests import ChatRequest, Visitor
from chat.transports import plain
from chat.transports.openai import exchanges
from chat.transports.openai.batching import in_transaction
from flows.engine.record import TurnRecord
from flows.engine.values import JsonObject, as_text


class Answer:
    """With `on_text`, the content is passed on piece by piece as well."""

    def __init__(
        self, question: exchanges.Question, visitor: Visitor, on_text: Callable[[str], None] | None
    ) -> None:
        self.question, self.visitor, self.on_text = question, visitor, on_text
        self.id = ""
        self.usage: JsonObject = {}
        # What OpenAI's protocol has no place for.
        self.details: JsonObject = {}
        self._pieces: list[str] = []
        # The deltas of the message that a model is writing.
        self._provisional = ""
        self._last_seq = 0
        # None for a repeat.
        self._record: TurnRecord | None = None

    @property
    def content(self) -> str:
        return "".join(self._pieces)

    async def run(self) -> None:
        """Run it with `tasks.spawn`, so that it is stored for a retry even if the client has left."""
        try:
            claim = await in_transaction(exchanges.claim, self.question)
        except IntegrityError:
            # A request with the same key got in first, and will now be found.
            claim = await in_transaction(exchanges.claim, self.question)
        self.id = claim.exchange.id
        try:
            reply = await self._converse(claim)
        except Refusal as refusal:
            # After a failure to store, the turn may have begun, and a retry must find it.
            if refusal.code != "storage_unavailable" and await in_transaction(exchanges.release, claim):
                await erasing.erase([claim.exchange.session_id])
            raise
        if "output" in reply and not self._pieces:
            self._write(as_text(reply["output"]))
        seen = reply["messages"][-1]["seq"] if reply["messages"] else reply["userSeq"]
        await in_transaction(exchanges.complete, claim.exchange, self.content, seen)
        if self._record:
            read, written = tokens(call for visit in self._record.visits for call in visit.calls or ())
        else:
            read, written = tokens(await in_database(exchanges.calls, claim.exchange))
        self.usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        told_elsewhere = ("response", "messages", "messageId", "userSeq")
        self.details = {key: value for key, value in reply.items() if key not in told_elsewhere}
        self.details["history"] = claim.how

    async def _converse(self, claim: exchanges.Claim) -> JsonObject:
        exchange = claim.exchange
        stored = await in_database(exchanges.first_wording, exchange) if claim.how == "repeated" else None
        request = ChatRequest(
            bot_id=self.question.bot.id,
            session_id=exchange.session_id,
            message=self.question.history.text_after(exchange.before) if stored is None else stored,
            message_id=exchange.id,
            after=exchange.seen_before,
        )
        frames: asyncio.Queue[JsonObject | None] = asyncio.Queue()

        def pass_on_text(frame: JsonObject) -> None:
            if frame["type"] != "turn":
                frames.put_nowait(frame)

        listener = pass_on_text if self.on_text else None
        turn = tasks.spawn(turns.converse(request, self.visitor, listener, on_admitted=self._admitted))
        if listener:
            turn.add_done_callback(lambda _: frames.put_nowait(None))
        else:
            for message in [*(await turn)["messages"], None]:
                frames.put_nowait(message)

        frame = await frames.get()
        if self._last_seq > exchange.seen_before:
            where = (exchange.session_id, exchange.seen_before, exchange.id)
            for message in await in_database(plain.missed, *where, frame["text"] if frame else None):
                self._add(message)
        while frame is not None:
            self._add(frame)
            frame = await frames.get()
        return turn.result()

    def _admitted(self, session: object, last_seq: int, record: TurnRecord | None) -> None:
        self._last_seq, self._record = last_seq, record

    def _add(self, frame: JsonObject) -> None:
        sent, is_delta = self._provisional, frame.get("type") == "delta"
        text = sent + frame["text"] if is_delta else plain.shown(frame)
        self._provisional = text if is_delta else ""
        if sent and text.startswith(sent):
            self._write(text[len(sent) :])
        elif text.strip() != sent.strip() or is_delta:
            self._write(f"\n\n{text}" if self._pieces else text)

    def _write(self, text: str) -> None:
        if text:
            self._pieces.append(text)
            if self.on_text:
                self.on_text(text)
