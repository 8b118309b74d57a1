"""What `serve` changes in uvicorn, to let turns finish and to spare it system calls.

uvicorn has no settings for these, so pyproject.toml limits its releases.
"""

from typing import Any

import uvicorn
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.protocol import State

from litebot import lifecycle

MOST_HELD_CHARACTERS = 4096


class Server(uvicorn.Server):
    async def shutdown(self, sockets: Any = None) -> None:
        # Before uvicorn closes the sockets that wait for these turns.
        await lifecycle.stop()
        await super().shutdown(sockets)


class SocketProtocol(WebSocketsSansIOProtocol):
    def send_receive_event_to_app(self) -> None:
        """uvicorn stops reading after every frame. That is needed only once the consumer falls behind."""
        if self.read_paused or not self.queue.empty():
            super().send_receive_event_to_app()
            return
        self.read_paused = True
        super().send_receive_event_to_app()
        self.read_paused = False

    async def send(self, message: Any) -> None:
        """A short frame with `more` behind it stays in the protocol's buffer, and leaves with the next."""
        text = message.get("text") if message.get("more") else None
        if text and len(text) < MOST_HELD_CHARACTERS and self.conn.state is State.OPEN:
            self.conn.send_text(text.encode())
        else:
            await super().send(message)
