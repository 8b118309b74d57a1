"""A chat front end, on the official OpenAI client."""

from functools import cache

import httpx2
import openai

from tests.support.conversations import data_of
from tests.support.waiting import TIMEOUT


@cache
def _http():
    return httpx2.Client(trust_env=False, headers={"Connection": "close"})


def connect(server, token=None):
    options = {"max_retries": 0, "timeout": TIMEOUT, "http_client": _http()}
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=token or server.token, **options)


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


def approve(server, session_id):
    [approval] = data_of(server.editor.get("/api/approvals", params={"sessionId": session_id}))
    data_of(server.editor.post(f"/api/approvals/{approval['id']}/decide", json={"approved": True}))


class FrontEnd:
    def __init__(self, client, bot, messages=(), **options):
        self.client, self.bot, self.messages, self.options = client, bot, list(messages), options

    def say(self, content, **options):
        messages = [*self.messages, user(content)]
        answer = self.client.chat.completions.create(
            model=self.bot, messages=messages, **self.options, **options
        )
        if self.options.get("stream"):
            chunks = [chunk for chunk in answer if chunk.choices]
            text, self.details = "".join(c.choices[0].delta.content or "" for c in chunks), chunks[-1].litebot
        else:
            text, self.details = answer.choices[0].message.content, answer.litebot
        self.messages = [*messages, assistant(text)]
        return text

    def back(self, turns=1):
        """The conversation as it was, as when its user regenerates or edits."""
        return FrontEnd(self.client, self.bot, self.messages[: -2 * turns], **self.options)

    @property
    def session_id(self):
        return self.details["sessionId"]
