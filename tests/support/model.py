"""A stand-in for hosted models, on loopback. It keeps to their rules, and says what a test tells it to.

model.will(Answer(calls=[("weather", {"city": "Oslo"})]), "It is cold.")
...
assert model.requests[-1].texts("tool") == ["7 C"]
"""

import json
import threading
import time
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.model_protocols import Answer, Asked, Refused, protocol_at

__all__ = ["Answer", "Asked", "ModelStandIn", "model", "shared_stand_in"]

KEY = "stand-in-key"
USUAL_ANSWER = "Hello from the model."


class ModelStandIn:
    """Listens from the moment that it is made. `url` is what OPENAI_BASE_URL takes."""

    def __init__(self):
        self._lock = threading.Lock()
        self.reset()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.origin = f"http://{self.host}"
        self.url = f"{self.origin}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    @property
    def environment(self):
        """Points the three hosted providers here."""
        keys = dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"], KEY)
        origins = dict.fromkeys(["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"], self.origin)
        return keys | origins | {"OPENAI_BASE_URL": self.url}

    def will(self, *replies):
        """Each is a text, an `Answer`, or a function from `Asked` to either. The last one repeats."""
        self._replies = list(replies)

    def reset(self):
        self.requests = []
        self.will(USUAL_ANSWER)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def answer(self, asked):
        with self._lock:
            self.requests.append(asked)
            reply = self._replies.pop(0) if self._replies[1:] else self._replies[0]
        if callable(reply):
            reply = reply(asked)
        return Answer(reply) if isinstance(reply, str) else reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 512
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # Tests cancel calls and kill servers.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *details):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        protocol = protocol_at(self.path)
        if protocol is None:
            return self.send_whole(404, {"error": {"message": f"Nothing is served at {self.path}"}})
        headers = {name.lower(): value for name, value in self.headers.items()}
        asked = Asked(protocol.name, self.path, headers, body, self.client_address[1])
        try:
            protocol.read(asked)
        except Refused as refusal:
            return self.send_whole(400, protocol.error(Answer(str(refusal), status=400)))
        answer = self.server.stand_in.answer(asked)
        time.sleep(answer.delay)
        if answer.status != 200 or answer.body is not None:
            body = protocol.error(answer) if answer.body is None else answer.body
            return self.send_whole(answer.status, body, answer.headers)
        if asked.stream:
            return self.send_events(protocol.events(asked, answer), answer.pause)
        return self.send_whole(200, protocol.whole(asked, answer), cut=answer.cut)

    def send_head(self, status, headers):
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()

    def send_whole(self, status, body, headers=None, cut=False):
        is_page = isinstance(body, str)
        content = (body if is_page else json.dumps(body)).encode()
        about = {
            "Content-Type": "text/html" if is_page else "application/json",
            "Content-Length": len(content),
        }
        self.send_head(status, about | (headers or {}))
        self.wfile.write(content[:-10] if cut else content)
        self.close_connection = cut

    def send_events(self, events, pause):
        self.send_head(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for event in events:
            name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
            data = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
            content = f"{name}data: {data}\n\n".encode()
            # As a network may, break the event inside its first character of several bytes.
            middle = next((at + 1 for at, byte in enumerate(content) if byte > 127), 0)
            for piece in filter(None, [content[:middle], content[middle:]]):
                self.wfile.write(f"{len(piece):x}\r\n".encode() + piece + b"\r\n")
            if pause:
                time.sleep(pause)
        self.wfile.write(b"0\r\n\r\n")


@cache
def shared_stand_in():
    """The one of this test process, for fixtures that outlive a test and need its address."""
    return ModelStandIn()


@pytest.fixture
def model():
    stand_in = shared_stand_in()
    stand_in.reset()
    return stand_in
