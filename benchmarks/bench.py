"""What a case works with: a server of its own, stand-ins for all that it calls, and callers."""

from argparse import Namespace
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import cached_property, partial

from aiohttp import ClientSession, TCPConnector

from benchmarks.callers import Bot, Caller, Socket
from benchmarks.conversations import Conversation
from benchmarks.remote import remote
from benchmarks.timing import Load, Timing, alternate
from tests.support.model import ModelStandIn
from tests.support.server import Server


@dataclass
class Bench:
    options: Namespace
    cleanup: AsyncExitStack
    model: ModelStandIn
    remote_url: str

    def size(self, full: int) -> int:
        """Of something that takes long to set up."""
        return full // 50 if self.options.quick else full

    async def time(self, *loads: Load, seconds: float = 0.3) -> list[Timing]:
        return await (alternate(loads, 1, 0) if self.options.quick else alternate(loads, 3, seconds))

    def new_server(self) -> Server:
        server = Server(
            *("--server", self.options.server),
            **self.model.environment,
            LITEBOT_PLUGINS="benchmarks.plugin,tests.support.plugin",
            LITEBOT_OUTBOUND_ALLOW=self.remote_url.removeprefix("http://"),
            LITEBOT_SPEECH_PROVIDER="ollama",
            OLLAMA_BASE_URL=f"{self.remote_url}/v1",
        )
        return self.adopt(server)

    def adopt(self, server: Server) -> Server:
        """Starts it, and stops it with the case. If that fails, the error carries the end of its log."""

        def add_log(_kind: object, error: BaseException | None, _traceback: object) -> None:
            if error:
                error.add_note(server.log[-3000:])

        self.cleanup.enter_context(server)
        self.cleanup.push(add_log)
        return server

    @cached_property
    def server(self) -> Server:
        return self.new_server()

    def connect(self, url: str, headers: dict[str, str] | None = None) -> ClientSession:
        http = ClientSession(url, headers=headers, connector=TCPConnector(limit=0))
        self.cleanup.push_async_callback(http.close)
        return http

    def editor(self, server: Server | None = None) -> ClientSession:
        server = server or self.server
        return self.connect(server.url, {"Authorization": f"Bearer {server.token}"})

    def publish(self, conversation: Conversation, server: Server | None = None, **fields: object) -> Bot:
        bot_id = (server or self.server).create_bot(conversation.flow, voiceRunsFlow=True, **fields)
        return Bot(bot_id, conversation.flow, conversation.lines)

    def talking(
        self,
        bot: Bot,
        kind: type[Caller] = Socket,
        callers: int = 1,
        server: Server | None = None,
        http: ClientSession | None = None,
    ) -> Load:
        """Callers who hold the bot's conversation again and again, by default with an editor's token."""
        http = http or self.editor(server)
        return Load(server or self.server, [partial(kind(http).converse, bot) for _ in range(callers)])


@asynccontextmanager
async def open_bench(options: Namespace) -> AsyncIterator[Bench]:
    async with remote() as api, AsyncExitStack() as cleanup:
        yield Bench(options, cleanup, cleanup.enter_context(ModelStandIn()), f"http://{api.host}:{api.port}")
