"""A speech provider on loopback, and a caller."""

import io
import json
import math
import wave
from array import array
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.support.waiting import TIMEOUT

HEARING, SPEAKING = "/v1/audio/transcriptions", "/v1/audio/speech"


def wav(*parts, rate=48_000):
    """Each part is (seconds, loudness) of a tone that wavers as a voice does."""
    levels = [loudness for seconds, loudness in parts for _ in range(int(seconds * rate))]
    tone = (math.sin(2200 * at / rate + 30 * math.sin(25 * at / rate)) for at in range(len(levels)))
    samples = array("h", (int(32_000 * level * value) for level, value in zip(levels, tone, strict=True)))
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, rate, 0, "NONE", ""))
        writer.writeframes(samples.tobytes())
    return file.getvalue()


AUDIO = wav((0.3, 0.1), rate=8000)


class Speech:
    """A speech provider, played by the `api` fixture."""

    def __init__(self, api):
        self.environment = {"OLLAMA_BASE_URL": f"{api.url}/v1", "LITEBOT_SPEECH_PROVIDER": "ollama"}
        self.on, self.requests = api.on, api.requests
        self.on(SPEAKING, AUDIO)

    def will_hear(self, *texts):
        self.on(HEARING, *({"text": text} for text in texts))

    @property
    def uploads(self):
        return [request.body for request in self.requests if request.path == HEARING]

    @property
    def said(self):
        return [request.json["input"] for request in self.requests if request.path == SPEAKING]


class Call:
    def __init__(self, connection):
        self.connection = connection
        self.frames = []

    def send(self, frame_type, **fields):
        self.connection.send(json.dumps({"type": frame_type, **fields}))

    def speak(self, audio=AUDIO):
        self.connection.send(audio)

    def expect(self, frame_type):
        while True:
            frame = json.loads(self.connection.recv(TIMEOUT))
            if frame["type"] == "speech":
                frame["audio"] = self.connection.recv(TIMEOUT)
            self.frames.append(frame)
            if frame["type"] == frame_type:
                return frame
            assert frame["type"] != "error", frame

    def listen(self, sentences=1):
        return [self.expect("speech")["text"] for _ in range(sentences)]


@contextmanager
def dial(server, *, signed_in=True, origin=None, **start):
    headers = {"Authorization": f"Bearer {server.token}"} if signed_in else {}
    address = server.url.replace("http", "ws", 1) + "/voice"
    with connect(address, additional_headers=headers, origin=origin, proxy=None) as connection:
        call = Call(connection)
        call.send("start", **start)
        yield call
