"""The engine's `Scripts` port: this module implements that protocol."""

import asyncio
import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from django.conf import settings

from bots.scripts.pool import MAX_WORKERS, Pool, WorkerDied
from flows.engine.errors import StepError
from flows.engine.scripts import Envelope, ScriptResult, Snippet
from flows.engine.values import RESERVED_NAMES, Json, JsonObject

CHECK_SECONDS = 5

_pool = Pool(settings.LIMITS.script_bytes)
# Workers are spoken to from threads, so that they belong to no event loop.
_threads = ThreadPoolExecutor(MAX_WORKERS, thread_name_prefix="script")
_encode = json.JSONEncoder(separators=(",", ":")).encode


async def run(script: str, envelope: Envelope, *, now: float, seed: int, logs: list[str]) -> ScriptResult:
    result = await _execute("script", script, envelope, now, seed, logs)
    assigned_text, (inputs, dropped), (written, removed) = result
    if reserved := RESERVED_NAMES.intersection(written):
        raise _failure(f'No variable may be called "{min(reserved)}".')
    kept = envelope.input | inputs
    for name in dropped:
        kept.pop(name, None)
    removed = [name for name in removed if name in envelope.session_storage]
    return ScriptResult(
        kept, written, removed, assigned_text or kept.get("text") != envelope.input.get("text")
    )


async def evaluate(expression: str, envelope: Envelope, *, now: float, seed: int, logs: list[str]) -> bool:
    return await _execute("expression", expression, envelope, now, seed, logs)


async def matches(pattern: str, text: str, *, whole: bool, ignore_case: bool) -> bool:
    job = {"kind": "pattern", "match": [pattern, text, whole, ignore_case]}
    return await asyncio.get_running_loop().run_in_executor(_threads, _perform, job)


def check(snippets: Sequence[Snippet]) -> list[str | None]:
    if not snippets:
        return []
    try:
        return _perform({"kind": "check", "snippets": list(snippets), "seconds": CHECK_SECONDS})
    except StepError as error:
        return [f"It could not be checked. {error.message}"] * len(snippets)


async def _execute(
    kind: str, source: str, envelope: Envelope, now: float, seed: int, logs: list[str]
) -> Json:
    limits, words = settings.LIMITS, _words(source)
    job = {
        "kind": kind,
        "source": source,
        "now": float(round(now * 1000)),
        "seed": (seed ^ seed >> 31) % 2**31,
        "depth": limits.json_depth,
        "bytes": {"input": limits.response_bytes, "session_storage": limits.variable_bytes},
        # Only fields that the source names are sent. The worker asks if it turns out to need others.
        "words": words,
        "fields": {
            section: {word: _encode(fields[word]) for word in words if word in fields}
            for section, fields in envelope._asdict().items()
        },
    }
    return await asyncio.get_running_loop().run_in_executor(_threads, _perform, job, envelope, logs)


@lru_cache(256)
def _words(source: str) -> list[str]:
    return list(set(re.findall(r"[\w$]+", source)))


def _perform(job: JsonObject, envelope: Envelope | None = None, logs: list[str] | None = None) -> Json:
    def serve(kind: str, value: str) -> JsonObject | None:
        if kind == "need":
            return {name: _encode(field) for name, field in list(getattr(envelope, value).items())}
        if logs is not None:
            logs.append(value)
        return None

    limits, subject = settings.LIMITS, f"The {job['kind']}"
    try:
        with _pool.worker() as worker:
            outcome, value = worker.perform({"seconds": limits.script_seconds} | job, serve)
    except TimeoutError:
        raise _failure(f"{subject} ran for too many seconds: {limits.describe('script_seconds')}.") from None
    except WorkerDied as error:
        raise StepError("script_error", f"{subject}'s process ended with status {error}.") from None
    except OSError as error:
        raise StepError("script_error", f"No process could be started for scripts: {error}") from None
    if outcome == "done":
        return value
    match value:
        case "memory", _:
            raise _failure(f"{subject} needed too many bytes of memory: {limits.describe('script_bytes')}.")
        case "depth", path:
            raise _failure(f"{path} is nested too deeply: {limits.describe('json_depth')}.", "too_large")
        case "size", section:
            limit = limits.describe("response_bytes" if section == "input" else "variable_bytes")
            raise _failure(f"{subject} wrote too many bytes to UO_Data.{section}: {limit}.", "too_large")
    raise _failure(value[1])


def _failure(message: str, code: str = "script_error") -> StepError:
    return StepError(code, message, permanent=True)
