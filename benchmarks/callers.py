"""One user of a bot, through each interface. Every answer is checked."""

import json
from dataclasses import dataclass
from uuid import uuid4

from aiohttp import ClientResponse, ClientSession, ClientWebSocketResponse

from benchmarks.conversations import Line
from flows.engine.values import JsonObject
from tests.support.flows import flow_bot
from tests.support.waiting import TIMEOUT


@dataclass
class Bot:
    id: str
    flow: JsonObject
    lines: list[Line]


async def read(response: ClientResponse) -> JsonObject:
    body = await response.read()
    assert response.ok, f"{response.url.path} answered {response.status}: {body[:500]!r}"
    return json.loads(body)


class Caller:
    """POST /api/chat, which the others vary."""

    label = "POST"
    path = "/api/chat"

    def __init__(self, http: ClientSession) -> None:
        self.http = http

    async def converse(self, bot: Bot) -> int:
        """Holds the bot's conversation in a new session, and returns the number of turns."""
        await self.begin(bot)
        for line in bot.lines:
            await self.say(line)
        return len(bot.lines)

    async def begin(self, bot: Bot) -> None:
        self.address: JsonObject = {"botId": bot.id}

    async def say(self, line: Line) -> int:
        answer = await self.answer(line.said)
        # Interfaces without buttons list the options under the question.
        assert answer.partition("\n\n- ")[0] == line.answer, f"{answer!r} is not {line.answer!r}"
        return 1

    async def answer(self, text: str) -> str:
        turn = await self.turn({**self.address, "message": text, "messageId": uuid4().hex})
        assert "error" not in turn, turn
        self.address = {"sessionId": turn["sessionId"]}
        return turn["response"]

    async def turn(self, body: JsonObject) -> JsonObject:
        return (await read(await self.http.post(self.path, json=body)))["data"]


class Streamed(Caller):
    label = "streamed POST"

    async def turn(self, body: JsonObject) -> JsonObject:
        response = await self.http.post(self.path, json=body | {"stream": True}, raise_for_status=True)
        return json.loads((await response.read()).rpartition(b"\ndata: ")[2])


class Preview(Caller):
    label = "preview"
    path = "/api/chat/preview"

    async def begin(self, bot: Bot) -> None:
        self.address = {"bot": flow_bot(bot.flow)}


class Completions(Caller):
    label = "`/v1/chat/completions`"
    path = "/v1/chat/completions"

    async def begin(self, bot: Bot) -> None:
        self.body: JsonObject = {"model": bot.id, "messages": []}

    async def answer(self, text: str) -> str:
        self.body["messages"].append({"role": "user", "content": text})
        message = (await read(await self.http.post(self.path, json=self.body)))["choices"][0]["message"]
        self.body["messages"].append(message)
        return message["content"]


class Mcp(Caller):
    label = "`/mcp`"
    path = "/mcp"

    async def begin(self, bot: Bot) -> None:
        self.tool, self.address = f"chat_{bot.id}", {}

    async def turn(self, body: JsonObject) -> JsonObject:
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        call["params"] = {"name": self.tool, "arguments": body}
        headers = {"Accept": "application/json, text/event-stream"}
        response = await self.http.post(self.path, json=call, headers=headers)
        return (await read(response))["result"]["structuredContent"]


class Socket(Caller):
    label = "WebSocket"
    path = "/chat"
    socket: ClientWebSocketResponse
    is_connected = False

    async def begin(self, bot: Bot) -> None:
        await super().begin(bot)
        if not self.is_connected:
            self.socket, self.is_connected = await self.http.ws_connect(self.path), True

    async def send(self, kind: str, fields: JsonObject) -> None:
        await self.socket.send_json({"type": kind, **fields})

    async def expect(self, *kinds: str, timeout: float = 4 * TIMEOUT) -> JsonObject:
        while (frame := await self.socket.receive_json(timeout=timeout))["type"] not in kinds:
            assert frame["type"] != "error", frame
        return frame

    async def turn(self, body: JsonObject) -> JsonObject:
        await self.send("message", body)
        return await self.expect("turn")


class NewSockets(Socket):
    label = "a new socket for each conversation"

    async def begin(self, bot: Bot) -> None:
        if self.is_connected:
            self.is_connected = False
            await self.socket.close()
        await super().begin(bot)


class Voice(NewSockets):
    """The stand-in's audio is plain text, both ways. A turn lasts until all of it has been heard."""

    label = "`/voice`"
    path = "/voice"

    async def begin(self, bot: Bot) -> None:
        await super().begin(bot)
        await self.send("start", self.address | {"greet": False})

    async def answer(self, text: str) -> str:
        await self.socket.send_bytes(text.encode())
        written: str | None = None
        heard: list[str] = []
        while written is None or written.split() != heard[: len(written.split())]:
            frame = await self.expect("heard", "speech", "turn")
            if frame["type"] == "heard":
                heard = []
            elif frame["type"] == "speech":
                heard += (await self.socket.receive_bytes()).decode().split()
            else:
                written = frame["response"]
        return written


INTERFACES = (Socket, Caller, Streamed, Completions, Mcp, Voice, Preview)
