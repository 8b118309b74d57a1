"""A third party's HTTP API on loopback, which answers as a test tells it to."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Answer:
    """A `body` that is neither text nor bytes goes out as JSON."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0

    def encoded(self):
        match self.body:
            case bytes():
                return self.body, "application/octet-stream"
            case str():
                return self.body.encode(), "text/plain; charset=utf-8"
        return json.dumps(self.body).encode(), "application/json"


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class ApiStandIn(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}"
        self._lock = threading.Lock()
        self.reset()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def reset(self):
        self.requests = []
        self._answers = {}

    def on(self, path, *answers):
        """Gives `answers` (each an Answer or a body) in turn, then the last for ever. Returns the URL."""
        self._answers[path] = [each if isinstance(each, Answer) else Answer(each) for each in answers]
        return self.url + path

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            waiting = self._answers.get(request.path) or [Answer("The test set no answer.", 404)]
            return waiting.pop(0) if len(waiting) > 1 else waiting[0]

    def server_close(self):
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.answer(Request(self.command, url.path, query, self.headers, sent))
        time.sleep(answer.delay)
        body, content_type = answer.encoded()
        # A caller that timed out has hung up.
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in {
                "Content-Type": content_type,
                "Content-Length": len(body),
                **answer.headers,
            }.items():
                self.send_header(name, value)
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass
