"""The engine without a server. The session is stored and loaded again around every turn, as JSON."""

import asyncio
import inspect

from msgspec import json

from bots.scripts import sandbox
from chat.testing.offline import OfflineSession
from flows.engine.bot import BotSettings
from flows.engine.calls import ModelCall, ModelReply
from flows.engine.events import Settle, Timer, UserMessage
from flows.engine.limits import Limits
from flows.engine.record import TurnRecord
from flows.engine.state import State
from flows.engine.variables import Variables
from flows.steps import compile_flow

# Monday 1 March 2027, 09:00 UTC.
MONDAY = 1803891600.0


class Offline(OfflineSession):
    """`results` answers calls by node id: with a value, an exception, a function of the call, or a list of
    those in a tuple, whose last repeats. `others` are more bots: a flow, or the settings of a prompt bot.
    """

    def __init__(self, flow, results=None, others=None, limits=None, **settings):
        flows = {"bot": flow, **(others or {})}
        graphs, bots = {}, {}
        for version, (name, source) in enumerate(flows.items(), 1):
            if source and "nodes" in source:
                graphs[version] = compile_flow(source)
                assert not graphs[version].problems, graphs[version].problems
                source = {"is_flow": True, "version": version}
            bots[name] = BotSettings(
                id=name, name=name.title(), **(source or {}), **(settings if name == "bot" else {})
            )
        super().__init__(
            bots["bot"],
            graphs=graphs,
            perform=self._answer,
            scripts=sandbox,
            limits=limits or Limits(),
            bots=bots,
            clock=MONDAY,
        )
        self.results = {node: list(r) if isinstance(r, tuple) else [r] for node, r in (results or {}).items()}
        self.calls = []

    async def _answer(self, call, node_id):
        self.calls.append((node_id, call))
        queue = self.results.get(node_id, [{"ok": True}])
        result = queue.pop(0) if len(queue) > 1 else queue[0]
        result = result(call) if callable(result) else result
        result = await result if inspect.isawaitable(result) else result
        if isinstance(result, Exception):
            raise result
        return ModelReply(result) if isinstance(call, ModelCall) and isinstance(result, str) else result

    def send(self, event):
        self.last = asyncio.run(self.deliver(event))
        self.reload()
        return [message.text for message in self.last.messages if message.role == "bot"]

    def reload(self):
        self.state = json.decode(json.encode(self.state), type=State)
        self.variables = Variables(self.variables.encoded.items())
        self.records = json.decode(json.encode(self.records), type=list[TurnRecord])

    def say(self, *texts, **fields):
        """Sends each text, and returns what the bot said to the last."""
        return [self.send(UserMessage(text, **fields)) for text in texts][-1]

    def wait(self, seconds):
        self.clock += seconds
        return self.send(Timer())

    def decide(self, node_id, approved=True, **fields):
        (wait,) = [wait for branch, wait in self.state.waiting() if branch.node == node_id]
        return self.send(Settle(wait.id, approved, **fields))

    @property
    def status(self):
        return self.state.status

    @property
    def values(self):
        return self.variables.values

    @property
    def error(self):
        return self.last.summary.error and self.last.summary.error.code

    def called(self, node_id):
        return [call for node, call in self.calls if node == node_id]


def late(result, hops):
    """A result that takes this many rounds of the event loop to come."""

    async def answer(call):
        for _ in range(hops):
            await asyncio.sleep(0)
        return result

    return answer
