"""The real product in a process of its own."""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import httpx2
from websockets.sync.client import connect

from tests.support.conversations import Conversation, SocketConversation, data_of
from tests.support.flows import flow_bot
from tests.support.services import fresh_database
from tests.support.waiting import TIMEOUT, free_port, wait_for

ROOT = Path(__file__).parents[2]
# CI names an installed `litebot`, to test the package.
_INSTALLED = os.environ.get("LITEBOT_TEST_COMMAND")
MANAGE = [_INSTALLED] if _INSTALLED else [sys.executable, str(ROOT / "manage.py")]


class Exited(Exception):
    """The process ended before it was ready."""


class Server:
    """`Server("--demo", LITEBOT_RATE_LIMIT=5)`: arguments for `serve`, and environment variables.

    It has an empty data folder, and an empty database too if the suite runs on PostgreSQL. `with` starts
    it and clears it away.
    """

    def __init__(self, *arguments, **environment):
        self._cleanup = ExitStack()
        self._process = None
        self.folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="litebot-server-")))
        self.arguments = arguments
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {
            **os.environ,
            "DJANGO_SETTINGS_MODULE": "litebot.settings",
            "LITEBOT_DATA": str(self.folder / "data"),
            "LITEBOT_PLUGINS": "" if _INSTALLED else "tests.support.plugin",
            "PYTHONPATH": "" if _INSTALLED else str(ROOT),
            "LITEBOT_RATE_LIMIT": "1000000",
            "TOOL_CALLS_FILE": str(self.folder / "tool-calls"),
            **{name: str(value) for name, value in environment.items()},
        }
        if os.environ.get("DATABASE_URL") and "DATABASE_URL" not in environment:
            database = fresh_database(os.environ["DATABASE_URL"])
            self.environment["DATABASE_URL"] = self._cleanup.enter_context(database)
        self.data = Path(self.environment["LITEBOT_DATA"])
        self.anonymous = self.client()

    def peer(self):
        """Another process on the same data. Not started."""
        return Server(*self.arguments, **{"DATABASE_URL": "", **self.environment})

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.kill()
        self._cleanup.close()

    # The process

    def launch(self, command=None):
        """Starts `serve`, or another command that listens on `port`, without waiting for it."""
        with (self.folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                command or [*MANAGE, "serve", "--port", str(self.port), *self.arguments],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,
            )

    def start(self):
        if not self._process:
            self.launch()
        wait_for(self._is_healthy, 3 * TIMEOUT)
        return self

    def _is_healthy(self):
        if self._process.poll() is not None:
            raise Exited(self.log)
        with suppress(httpx2.TransportError):
            status = self.anonymous.get("/healthz").status_code
            assert status in (200, 503), f"/healthz answered {status}:\n{self.log}"
            return status == 200

    def stop(self):
        """Shuts down as a service manager would, and returns the exit status."""
        self._process.terminate()
        status = self._process.wait(2 * TIMEOUT)
        self.kill()
        return status

    def kill(self):
        """A crash, of the script workers too."""
        if process := self._process:
            self._process = None
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def restart(self):
        self.kill()
        return self.start()

    @property
    def pid(self):
        return self._process.pid

    @property
    def log(self):
        path = self.folder / "log"
        return path.read_text() if path.exists() else ""

    def run(self, *arguments, check=True, input="", **environment):
        """A management command on this server's data."""
        result = subprocess.run(
            [*MANAGE, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment | environment,
            input=input,
            capture_output=True,
            text=True,
            timeout=3 * TIMEOUT,
        )
        assert not (check and result.returncode), result.stderr
        return result

    def tool_calls(self, text=None):
        """Each call of a tool in plugin.py so far as {"tool", "text"}; or only those with this text."""
        path = Path(self.environment["TOOL_CALLS_FILE"])
        calls = map(json.loads, path.read_text().splitlines() if path.exists() else [])
        return [call for call in calls if text in (None, call["text"])]

    # Callers

    def issue_token(self, scope="editor"):
        return self.run("token", f"test-{secrets.token_hex(4)}", "--scope", scope).stdout.split()[-1]

    @cached_property
    def token(self):
        return self.issue_token()

    @property
    def password(self):
        """Of the user `admin`, as the first start printed it."""
        return re.search(r"Password +(\S+)", self.log)[1]

    def client(self, token=None):
        # No keep-alive, so that a client outlives a restart.
        headers = {"Connection": "close", **_bearer(token)}
        client = httpx2.Client(base_url=self.url, headers=headers, timeout=TIMEOUT, trust_env=False)
        return self._cleanup.enter_context(client)

    @cached_property
    def editor(self):
        return self.client(self.token)

    @cached_property
    def admin(self):
        return self.sign_in("admin", self.password)

    def sign_in(self, username, password):
        """A client with a user's cookie, which also passes CSRF checks."""
        client = self.client()
        client.headers["X-CSRFToken"] = client.get("/admin/login/").cookies["csrftoken"]
        response = client.post(
            "/admin/login/?next=/admin/", data={"username": username, "password": password}
        )
        assert response.is_redirect, f"{username} could not sign in"
        client.headers["X-CSRFToken"] = response.cookies["csrftoken"]
        return client

    # Bots and sessions

    def create(self, path, /, **body):
        return data_of(self.editor.post(path, json=body))

    def create_bot(self, flow=None, **fields):
        """Returns the id of a new flow bot; with no flow, of a prompt bot."""
        body = flow_bot(flow, **fields) if flow else {"name": "Test bot", **fields}
        return self.create("/api/bots", **{"id": f"bot-{secrets.token_hex(4)}", **body})["id"]

    def _opening(self, bot, fields):
        return {"botId": bot if isinstance(bot, str) else self.create_bot(bot), **fields}

    def talk(self, bot, *, client=None, **fields):
        """A conversation with a bot's id or a flow, as the editor. `fields` go with the first turn."""
        return Conversation(client or self.editor, self.editor, self._opening(bot, fields))

    def preview(self, flow, **fields):
        return Conversation(self.editor, self.editor, {"bot": flow_bot(flow), **fields}, "/api/chat/preview")

    @contextmanager
    def socket(self, bot=None, *, headers=None, url=None, **fields):
        """The same over a WebSocket. `headers={}` is anonymous; `url` is that of a proxy."""
        address = (url or self.url).replace("http", "ws", 1) + "/chat"
        headers = _bearer(self.token) if headers is None else headers
        with connect(address, additional_headers=headers, proxy=None, max_size=None, close_timeout=1) as link:
            yield SocketConversation(link, self._opening(bot, fields) if bot else fields)


def _bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}
