"""The process in which JavaScript runs. It imports no Django, and is told only what a script asks for.

Once `ready`, it reads one job a line, as JSON, and writes `[kind, value]` lines: any number of `log` and
`need` (which is answered with a part of `UO_Data`), then `done` or `failed`. It ends when its input closes.
"""

import json
import os
import re
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import _quickjs

from bots.scripts.originals import Originals
from flows.engine.values import Json, JsonObject, nests_deeper

LOG_LINES = 100
LOG_LINE_CHARACTERS = 2000

# QuickJS gives all code one file name. A source starts below the prelude, so its lines can be told apart.
_MARGIN = 500
# On the source's first line, so that line numbers hold. The constant makes declaring UO_Data an error too.
_WRAPPERS = {
    "script": "(function () { const UO_Data = globalThis.UO_Data; %s\n})",
    "expression": "(() => (%s\n))",
}
# Without the u flag `\p{L}` means "p{L}"; with it, harmless escapes such as `\-` are errors.
_MATCHER = r"""(job) => {
  const [pattern, text, whole, ignoreCase] = JSON.parse(job);
  const flags = (/\\[pPu]\{/.test(pattern) ? "u" : "") + (ignoreCase ? "i" : "");
  const search = new RegExp(pattern, flags);
  return text !== null && (whole ? new RegExp(`^(?:${pattern})$`, flags) : search).test(text);
}"""
# QuickJS's binding does not report a rejected promise, so the step would pass with its work half done.
_NO_ASYNC = "A script has nothing to wait for, so remove `async` and `await`. Call outside with an HTTP step"
_LONG_DIGITS = re.compile(r"(?<![\d.\"])\d{16}")
_LINE = re.compile(r"<input>:(\d+)")
_FAILURES = (_quickjs.JSException, ValueError, TypeError, RecursionError, MemoryError)


class Failure(Exception):
    """Its arguments are a kind (`error`, `memory`, `depth` or `size`) and a message."""


def tell(kind: str, value: Json) -> None:
    sys.stdout.buffer.write(json.dumps([kind, value]).encode() + b"\n")
    sys.stdout.buffer.flush()


def hear() -> Json:
    return json.loads(sys.stdin.buffer.readline() or sys.exit())


def new_context(memory: int) -> _quickjs.Context:
    context = _quickjs.Context()
    context.set_memory_limit(memory)
    return context


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """The kernel ends this process when the time is used up, whatever it is doing and even as an orphan."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def wrap(kind: str, source: str) -> str:
    return "\n" * _MARGIN + _WRAPPERS[kind] % (source.rstrip("; \t\r\n") if kind == "expression" else source)


def explain(error: Exception, source: str | None) -> str:
    """One sentence, with the line of `source` where the error has one."""
    message, _, stack = str(error).partition("\n    at ")
    message = message.strip()[:1000]
    # QuickJS gives the wrong line for an assignment to a constant.
    if message.endswith("' is read-only"):
        advice = "UO_Data cannot be assigned: set its fields, such as UO_Data.input.text"
        return message.replace("'UO_Data' is read-only", advice)
    line = next((int(found) - _MARGIN for found in _LINE.findall(stack) if int(found) > _MARGIN), None)
    if source is None or line is None:
        return message
    last = source.rstrip().count("\n") + 1
    if line > last and message.startswith("SyntaxError"):
        message = "SyntaxError: the code ends too soon, or a bracket has no partner"
    return f"{message} (line {min(line, last)})"


class Run:
    """A context that serves one script or expression."""

    def __init__(self, prelude: bytes, memory: int) -> None:
        self._context = new_context(memory)
        self._context.add_callable("hostRead", self._read)
        self._context.add_callable("hostNames", lambda section: json.dumps(list(self._whole(section))))
        self._context.add_callable("hostLog", self._log)
        self._command = self._context.eval_bytecode(prelude)
        self._complete: set[str] = set()
        self._given: dict[tuple[str, str], str] = {}
        self._lines = 0

    def perform(self, job: JsonObject) -> Json:
        self._words = set(job["words"])
        self._fields: dict[str, dict[str, str]] = job["fields"]
        with time_limit(job["seconds"]):
            script = self._context.eval(wrap(job["kind"], job["source"]))
            truth = self._command("run", script, job["now"], job["seed"])
            if job["kind"] == "expression":
                return truth
            changes = self._command("changes")
        originals = Originals(((name, text) for (_, name), text in self._given.items()), job["source"])
        assigned_text, inputs, variables = json.loads(changes)
        return [
            assigned_text,
            self._changed("input", inputs, originals, job),
            self._changed("session_storage", variables, originals, job),
        ]

    def close(self) -> None:
        # The context and its callables hold each other.
        del self._command, self._context

    def _changed(self, section: str, fields: list[Json], originals: Originals, job: JsonObject) -> Json:
        """The fields that were written, and the names of those that were removed."""
        written, removed, size = {}, [], 0
        for name, text in fields:
            before = self._given.get((section, name))
            if text is None:
                removed.append(name)
            elif text != before:
                value = json.loads(text)
                if nests_deeper(value, job["depth"]):
                    raise Failure("depth", f"UO_Data.{section}.{name}")
                value = originals.restore(name, value)
                if json.dumps(value, separators=(",", ":")) != before:
                    written[name] = value
                    size += len(text.encode())
        if size > job["bytes"][section]:
            raise Failure("size", section)
        return written, removed

    def _whole(self, section: str) -> dict[str, str]:
        if section not in self._complete:
            tell("need", section)
            self._fields[section] = hear()
            self._complete.add(section)
        return self._fields[section]

    def _read(self, section: str, quoted_name: str) -> str | None:
        name = json.loads(quoted_name)
        text = (self._fields[section] if name in self._words else self._whole(section)).get(name)
        if text is None:
            return None
        self._given[section, name] = text
        return " " + text if _LONG_DIGITS.search(text) else text

    def _log(self, quoted_line: str) -> bool:
        """Sent at once, so that the lines of a script that is killed are kept. Returns whether to go on."""
        line = json.loads(quoted_line)
        self._lines += 1
        if self._lines > LOG_LINES:
            line = f"(Only the first {LOG_LINES} lines are kept.)"
        tell("log", line if len(line) <= LOG_LINE_CHARACTERS else line[:LOG_LINE_CHARACTERS] + "…")
        return self._lines <= LOG_LINES


class Worker:
    def __init__(self, memory: int) -> None:
        self._memory = memory
        # Compiles and matches. No user's code runs in it, so it can last.
        self._context = new_context(memory)
        self._match = self._context.eval(_MATCHER)
        # pathlib would add a quarter to the time that a worker takes to start.
        with open(os.path.dirname(__file__) + "/prelude.js", encoding="utf-8") as prelude:  # noqa: PTH120, PTH123
            self._prelude = self._context.compile(prelude.read())

    def serve(self) -> None:
        tell("ready", None)
        while True:
            # Made while the parent is busy with the last answer.
            run = Run(self._prelude, self._memory)
            while (job := hear())["kind"] not in _WRAPPERS:
                self._answer(job, run)
            self._answer(job, run)
            run.close()

    def _answer(self, job: JsonObject, run: Run) -> None:
        try:
            tell("done", self._perform(job, run))
        except Failure as failure:
            tell("failed", failure.args)
        except _FAILURES as error:
            message = explain(error, job.get("source"))
            # With no memory left even for an error, QuickJS throws null.
            spent = message == "null" or "out of memory" in message or isinstance(error, MemoryError)
            tell("failed", ["memory" if spent else "error", message])

    def _perform(self, job: JsonObject, run: Run) -> Json:
        if job["kind"] in _WRAPPERS:
            return run.perform(job)
        with time_limit(job["seconds"]):
            if job["kind"] == "pattern":
                return self._match(json.dumps(job["match"]))
            return [self._syntax_error(kind, source) for kind, source in job["snippets"]]

    def _syntax_error(self, kind: str, source: str) -> str | None:
        try:
            if kind == "pattern":
                self._match(json.dumps([source, None, False, False]))
                return None
            self._context.compile(wrap(kind, source))
        except _FAILURES as error:
            return explain(error, None if kind == "pattern" else source)
        return _NO_ASYNC if "async" in source and self._has_async_function(kind, source) else None

    def _has_async_function(self, kind: str, source: str) -> bool:
        """Spelled with an escape, the word stays valid as a name or in a string, but is no keyword."""
        try:
            self._context.compile(wrap(kind, source.replace("async", r"\u0061sync")))
        except _FAILURES:
            return True
        return False


def main(memory: int) -> None:
    # A script's dates must not depend on the machine that runs it.
    os.environ["TZ"] = "UTC"
    time.tzset()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    Worker(memory).serve()
