"""Making an outside call so that a crash repeats no effect.

The intent to call is committed first, in the branch's journal. A step that runs again after a crash gets
the results of its finished calls from that journal, and `outcome_unknown` for an effect that was in flight.
"""

import asyncio

from msgspec import to_builtins

from flows.engine.calls import Call, ModelCall
from flows.engine.config import Attempts
from flows.engine.errors import StepError
from flows.engine.ports import OnText
from flows.engine.state import Branch, Failure, Recording
from flows.engine.turn import Turn
from flows.engine.values import Json

FIRST_BACKOFF_SECONDS = 0.25
LONGEST_BACKOFF_SECONDS = 60


class EffectHeld(Exception):
    """A preview stopped before an effect, for the operator to allow it or supply a result."""


async def call_once(
    turn: Turn,
    branch: Branch,
    position: int,
    call: Call,
    policy: Attempts,
    effect: bool,
    on_text: OnText | None,
) -> Json:
    """The result of the call that a step makes at `position`, as JSON."""
    request = to_builtins(call, enc_hook=str)
    if not turn.tracing:
        request.pop("history", None)
    entry = _earlier(branch, position, request)
    if entry is None:
        _charge(turn, call)
        entry = Recording(request, turn.ports.new_key(), "held", effect)
        branch.journal.append(entry)
        if effect and turn.state.confirm_effects:
            raise EffectHeld

    if entry.outcome == "pending" and entry.effect:
        message = f"The server stopped during {call.subject}. Check whether it took place."
        _fail(turn, branch, entry, StepError("outcome_unknown", message, uncertain=True))
    elif entry.outcome != "done":
        entry.outcome = "pending"
        if effect:
            turn.run.marks.clear()
            turn.run.known.clear()
        await turn.begin_call()
        began = turn.ports.now()
        try:
            entry.result = to_builtins(await _attempts(turn, branch, entry, call, policy, on_text))
            entry.outcome = "done"
        except StepError as error:
            _fail(turn, branch, entry, error)
        finally:
            turn.calls_in_flight -= 1
            entry.ms = turn.ms_since(began)

    if entry.error:
        raise StepError(entry.error.code, entry.error.message, uncertain=entry.error.uncertain)
    return entry.result


def _earlier(branch: Branch, position: int, request: Json) -> Recording | None:
    if position >= len(branch.journal):
        return None
    entry = branch.journal[position]
    if all(entry.request.get(key) == request.get(key) for key in ("kind", "name")):
        return entry
    # The bot's settings changed while the step was interrupted, and it now goes another way.
    if any(later.effect and later.outcome != "held" for later in branch.journal[position:]):
        raise StepError("outcome_unknown", "The bot changed while this step was interrupted.", uncertain=True)
    del branch.journal[position:]
    return None


def _charge(turn: Turn, call: Call) -> None:
    if isinstance(call, ModelCall):
        limits = turn.ports.limits
        turn.run.model_calls += 1
        if turn.run.model_calls > limits.model_calls:
            raise StepError("step_limit", f"Too many model calls in a row: {limits.describe('model_calls')}.")


def _fail(turn: Turn, branch: Branch, entry: Recording, error: StepError) -> None:
    entry.outcome, entry.error = "done", Failure(error.code, error.message, branch.node)
    if entry.effect and error.uncertain:
        entry.error.uncertain = True
        turn.notify("unknown", branch.node, error.message)


async def _attempts(
    turn: Turn, branch: Branch, entry: Recording, call: Call, policy: Attempts, on_text: OnText | None
) -> object:
    streamed = False

    def forward(text: str) -> None:
        nonlocal streamed
        streamed = True
        assert on_text is not None
        on_text(text)

    attempt = 0
    while True:
        try:
            async with asyncio.timeout(policy.timeout_seconds):
                listener = forward if on_text else None
                return await turn.ports.perform(call, node_id=branch.node, key=entry.key, on_text=listener)
        except TimeoutError:
            message = f"{call.subject} did not answer within {policy.timeout_seconds:g} s."
            error = StepError("timeout", message, uncertain=True)
        except StepError as raised:
            error = raised
        backoff = min(FIRST_BACKOFF_SECONDS * 2**attempt, LONGEST_BACKOFF_SECONDS)
        delay = max(backoff, error.retry_after or 0)
        # Text that has been streamed cannot be taken back, and the deltas must add up to the message.
        is_final = error.permanent or streamed or (entry.effect and error.uncertain)
        if is_final or attempt >= policy.retry_count or delay > LONGEST_BACKOFF_SECONDS:
            raise error
        await turn.ports.sleep(delay)
        attempt += 1
