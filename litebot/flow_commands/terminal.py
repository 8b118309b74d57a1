"""A conversation at the prompt, where one person plays both the user and the operator."""

import asyncio
import re
import sys
import time
from contextlib import suppress
from datetime import timedelta

from msgspec import UNSET

from chat.testing.cast import Cast
from flows.engine.delivery import Rejected
from flows.engine.events import Event, OperatorMessage, Release, Settle, Timer, UserMessage
from flows.engine.record import TurnRecord, Visit
from flows.engine.state import OpenWait, Status, WaitKind
from flows.engine.values import as_text
from litebot.flow_commands.local_session import LocalSession

HELP = "/vars shows the variables, /wait skips to the next time-out, /restart starts over, /quit leaves."
OPERATOR = "terminal"
# A tool's or model's text could otherwise move the cursor or retitle the window.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Terminal:
    def __init__(self, cast: Cast, trace: bool) -> None:
        self.session = LocalSession(cast)
        self.trace = trace

    def converse(self) -> None:
        """Until the input ends, which raises EOFError."""
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401 (importing it gives `input` editing and history)
        _show(f"{self.session.cast.bot.name}. {HELP}\n")
        # One loop for all turns: the clients of providers and MCP servers belong to it.
        with asyncio.Runner() as runner:
            # A prompt bot has nothing to say until it is spoken to.
            event = UserMessage() if self.session.cast.bot.is_flow else self._from_user()
            while True:
                if not isinstance(event, Timer) and (due := self._next_due()) and due <= self.session.now():
                    self._print(runner.run(self.session.deliver(Timer())))
                try:
                    self._print(runner.run(self.session.deliver(event)))
                except Rejected as rejection:
                    _show(f"({rejection.message})")
                event = self._next_event()

    def _next_event(self) -> Event:
        waits = {wait.kind: wait for _, wait in reversed(list(self.session.state.waiting()))}
        if WaitKind.HANDOFF in waits:
            return self._from_operator()
        if WaitKind.APPROVAL in waits:
            return self._decision(waits[WaitKind.APPROVAL])
        if WaitKind.SLEEP in waits and WaitKind.REPLY not in waits:
            return self._sleep()
        return self._from_user()

    def _from_user(self) -> Event:
        while (text := self._ask("you> ")) == "":
            pass
        return Timer() if text is None else UserMessage(text)

    def _from_operator(self) -> Event:
        text = self._ask("operator (an empty line hands back to the bot)> ")
        if text is None:
            return Timer()
        return OperatorMessage(text, OPERATOR) if text else Release(OPERATOR)

    def _decision(self, wait: OpenWait) -> Event:
        while (text := self._ask(f'approve "{wait.title}"? (yes or no, then any comment)> ')) is not None:
            word, _, comment = text.partition(" ")
            if (word := word.lower().rstrip(",.")) in ("y", "yes", "n", "no"):
                return Settle(wait.id, word.startswith("y"), OPERATOR, comment.strip())
        return Timer()

    def _sleep(self) -> Event:
        length = timedelta(seconds=round(self._seconds_left()))
        text = self._ask(f"sleeping for {length} (an empty line skips it; `wait` sits it out)> ")
        if text == "wait":
            time.sleep(self._seconds_left())
        elif text:
            return UserMessage(text)
        self.session.skipped += self._seconds_left()
        return Timer()

    def _ask(self, prompt: str) -> str | None:
        """What was typed, or None once the clock has been moved on to the next timer."""
        while True:
            text = input(_CONTROL.sub("", prompt)).strip()
            if not sys.stdin.isatty():
                _show(text)
            match text:
                case "/quit":
                    raise EOFError
                case "/vars":
                    values = self.session.variables.values.items()
                    _show(
                        "\n".join(f"  {name} = {as_text(value)}" for name, value in values)
                        or "(None is set.)"
                    )
                case "/wait" if self._next_due():
                    self.session.skipped += self._seconds_left()
                    return None
                case "/wait":
                    _show("(There is no Sleep or time-out to wait for.)")
                case _:
                    return text

    def _next_due(self) -> float | None:
        return min((wait.due for _, wait in self.session.state.waiting() if wait.due), default=None)

    def _seconds_left(self) -> float:
        return max(0, (self._next_due() or 0) - self.session.now())

    def _print(self, record: TurnRecord) -> None:
        for visit in record.visits if self.trace else ():
            _show(_trace_line(visit))
        for message in record.messages:
            if message.role == "bot":
                _show("bot> " + message.text.replace("\n", "\n     "))
                if message.options:
                    _show("     " + " ".join(f"[{option['label']}]" for option in message.options))
        summary = record.summary
        if error := summary.error:
            place = f" at node {error.node_id}" if error.node_id else ""
            _show(f"(Failed with {error.code}{place}: {error.message})")
        if summary.output is not UNSET:
            _show(f"(Output: {as_text(summary.output)})")
        if summary.status is Status.ENDED:
            _show("(The conversation has ended.)")


def _trace_line(visit: Visit) -> str:
    facts = [
        *([f"exit {visit.exit}"] if visit.exit else []),
        *(["waits"] if visit.waiting else []),
        *([f"{visit.error.code}: {visit.error.message}"] if visit.error else []),
        *(f"{name} = {as_text(value)[:200]}" for name, value in (visit.wrote or {}).items()),
        *(visit.logs or []),
    ]
    return "  . " + ", ".join([visit.node, *facts])


def _show(text: str) -> None:
    print(_CONTROL.sub("", text))
