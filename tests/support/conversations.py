"""One session with a bot, over POST or over the socket."""

import json

from tests.support.waiting import TIMEOUT, wait_for


def data_of(response):
    """The `data` of an answer that must be a success."""
    assert response.is_success, f"{response.url.path} answered {response.status_code}: {response.text[:500]}"
    return response.json()["data"]


def texts(turn):
    """What the bot said in a turn."""
    return [entry["text"] for entry in turn["messages"] if entry["role"] == "bot"]


class _Session:
    def __init__(self, opening):
        self._opening = opening
        self.session_id = opening.get("sessionId")

    def _body(self, message, fields):
        address = {"sessionId": self.session_id} if self.session_id else {}
        return {**self._opening, **address, **({} if message is None else {"message": message}), **fields}

    def _follow(self, turn):
        self._opening, self.session_id = {}, turn["sessionId"]
        return turn

    def say(self, message=None, **fields):
        """Takes a turn and returns what the bot said."""
        return texts(self.turn(message, **fields))


class Conversation(_Session):
    def __init__(self, client, editor, opening, path="/api/chat"):
        super().__init__(opening)
        self._client, self._editor, self._path = client, editor, path

    def post(self, message=None, **fields):
        """The raw response, for turns that should be refused."""
        return self._client.post(self._path, json=self._body(message, fields))

    def turn(self, message=None, **fields):
        return self._follow(data_of(self.post(message, **fields)))

    def session(self):
        return data_of(self._editor.get(f"/api/sessions/{self.session_id}"))

    def variables(self):
        return self.session()["context"]["_flowState"]["variables"]

    def messages(self):
        return data_of(self._client.get(f"/api/chat/{self.session_id}/messages"))

    def wait_for_status(self, status, timeout=TIMEOUT):
        wait_for(lambda: self.session()["status"] == status, timeout)


class SocketConversation(_Session):
    """`frames` holds every frame received so far."""

    def __init__(self, connection, opening):
        super().__init__(opening)
        self.connection = connection
        self.frames = []

    def send(self, frame_type, /, **fields):
        self.connection.send(json.dumps({"type": frame_type, **fields}))

    def expect(self, frame_type, timeout=TIMEOUT):
        """Reads on to the next frame of a type. An `error` frame on the way fails the test."""
        while True:
            self.frames.append(frame := json.loads(self.connection.recv(timeout)))
            if frame["type"] == frame_type:
                return frame
            assert frame["type"] != "error", frame

    def post(self, message=None, **fields):
        """Sends a message without waiting for its turn."""
        self.send("message", **self._body(message, fields))

    def turn(self, message=None, **fields):
        self.post(message, **fields)
        return self._follow(self.expect("turn"))
