"""Making a flow test of a stored conversation or preview."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import takewhile

from msgspec import UNSET, json, to_builtins
from msgspec.structs import replace

from bots.refusals import Refusal
from chat.models import Session, read_state
from chat.runtime.sessions import Preview
from chat.testing import recordings
from chat.testing.cast import Cast, stored_bots
from chat.testing.expectations import Mismatch, path_of, variables_of
from chat.testing.format import MOST_TURNS, CallError, CannedCall, FlowTest, ScriptedTurn, ToolCallRequest
from chat.testing.playing import SESSION_ID, Playthrough
from chat.testing.recordings import Conversation, Made
from flows.engine.events import Close, OperatorMessage, Release, Settle, Timer, UserMessage
from flows.engine.record import TurnRecord
from flows.engine.state import Status, WaitKind
from flows.engine.values import JsonObject, as_text

LARGEST_EXPECTED_VALUE = 1000
# Timers that fired this close together were set in the same turn, and offline they fire as one.
TOGETHER_SECONDS = 2
_NO_TOOL = re.compile(r'No tool is called "(.*?)".*')


def capture(session: Session, name: str) -> JsonObject:
    """The plainest test that passes on the flow that the session ran. Raises Refusal if it has no turn."""
    conversation = next(iter(recordings.load([session.id])), None)
    turns = _playable(conversation.turns) if conversation else []
    if read_state(session.state).waiting_for(WaitKind.EFFECT):
        # The turn that the preview has stopped in is not finished.
        while turns and not turns.pop().visits:
            pass
    if conversation is None or not turns:
        raise Refusal(409, "nothing_to_test", "This session has no finished turn that a test could repeat.")
    cast, name = _cast(session, turns[0]), name or _name(turns)
    for exact in (False, True):
        test = _written(conversation, turns, name, exact)
        with suppress(Mismatch):
            return to_builtins(asyncio.run(_with_paths_and_variables(cast, test)))
    return to_builtins(test)


def _cast(session: Session, first: TurnRecord) -> Cast:
    if session.first_bot is None:
        preview = json.decode(session.preview or "", type=Preview)
        return Cast.of(preview.bot, preview.flow, stored_bots())
    bot = replace(session.first_bot.as_settings(), is_flow=bool(first.version), version=first.version or None)
    return Cast.of(bot, None, stored_bots())


def _name(turns: list[TurnRecord]) -> str:
    said = ", ".join(" ".join(m.text.split()) for turn in turns for m in turn.messages if m.role == "user")
    return (said if len(said) <= 60 else f"{said[:59]}…") or "Opening"


def _playable(turns: list[TurnRecord]) -> list[TurnRecord]:
    """Up to the first turn that the flow did not decide, with those joined that a test plays as one."""
    joined: list[TurnRecord] = []
    for turn in takewhile(_is_the_flows_own, turns):
        event, is_timer = turn.event, isinstance(turn.event, Timer)
        if isinstance(event, Settle) and (event.allow or event.result is not UNSET):
            # A preview had stopped before an effect. What was said meanwhile got only a holding reply.
            while len(joined) > 1 and not joined[-1].visits:
                joined.pop()
        elif not (is_timer and joined[-1].event == event and turn.at - joined[-1].at < TOGETHER_SECONDS):
            joined.append(turn)
            continue
        first = joined.pop()
        messages, visits = first.messages + turn.messages, first.visits + turn.visits
        joined.append(replace(first, summary=turn.summary, messages=messages, visits=visits))
    return joined[:MOST_TURNS]


def _is_the_flows_own(turn: TurnRecord) -> bool:
    is_routed = isinstance(turn.event, UserMessage) and turn.event.switch_to
    return not (is_routed or isinstance(turn.event, Close) or recordings.was_cancelled(turn))


def _written(conversation: Conversation, turns: list[TurnRecord], name: str, exact: bool) -> FlowTest:
    """An `exact` test also has the time of each turn, the seed, and response headers."""
    now = datetime.fromtimestamp(turns[0].at, UTC).replace(microsecond=0)
    test = FlowTest(name=name, now=now, seed=conversation.seed if exact else 0, turns=[])
    for previous, record, made in zip(
        [turns[0], *turns], turns, recordings.calls_by_turn(turns), strict=False
    ):
        turn, summary = _action(record, previous, exact), record.summary
        turn.at = datetime.fromtimestamp(record.at, UTC) if exact else None
        turn.calls = [*(_canned(call, exact) for call in made), *_missing_tools(record)]
        turn.bot = [message.text for message in record.messages if message.role == "bot"]
        turn.output, turn.error = summary.output, summary.error.code if summary.error else None
        turn.status = None if summary.status is Status.WAITING else summary.status.value  # type: ignore[assignment]
        test.turns.append(turn)
    # Whoever has the id of a public bot's session can read it, and tests are passed around in exports.
    text = json.encode(test).decode()
    is_secret = len(conversation.id) >= 16
    return json.decode(text.replace(conversation.id, SESSION_ID), type=FlowTest) if is_secret else test


def _action(record: TurnRecord, previous: TurnRecord, exact: bool) -> ScriptedTurn:
    match event := record.event:
        case UserMessage(text, after, restart, entry_input, variables):
            late = after is not None and after < recordings.last_seq(previous) and not record.visits
            is_open = text is None
            return ScriptedTurn(text, is_open, restart=restart, late=late, input=entry_input, given=variables)
        case Settle() if record.visits[0].exit in ("approved", "rejected"):
            node = record.visits[0].node
            decided = ScriptedTurn(approve=node) if event.approved else ScriptedTurn(reject=node)
            return replace(decided, by=event.by, comment=event.comment)
        case Settle():
            # A preview ended a handoff, or cut a Sleep short.
            was_in_handoff = previous.summary.status is Status.HANDOFF
            return ScriptedTurn(release=True) if was_in_handoff else ScriptedTurn(wait=True)
        case Timer():
            return ScriptedTurn(wait=0.001 if exact else True)
        case OperatorMessage():
            return ScriptedTurn(operator=event.text)
        case Release():
            return ScriptedTurn(release=True)
    return ScriptedTurn(retry=True)


def _canned(made: Made, exact: bool) -> CannedCall:
    recording, request, result = made.recording, made.recording.request, made.recording.result
    kind = request["kind"]
    if kind in ("tool", "mcp"):
        idempotent = kind == "tool" and not recording.effect
        call = CannedCall(tool=request["name"], request=request["arguments"], idempotent=idempotent)
    else:
        # A prompt is left out, so that it can be reworded without breaking the test.
        checked = {name: part for name, part in request.items() if name in ("method", "url", "body", "query")}
        call = CannedCall(node=made.node_id, kind=kind, request=checked)
    if error := recording.error:
        call.error = CallError(error.code, error.message, error.uncertain)
    elif kind == "model":
        call.result = result.get("text", "")
        call.tool_calls = [ToolCallRequest(r["name"], r["arguments"]) for r in result.get("toolRequests", [])]
    elif kind == "http":
        call.result, call.status = result.get("body", ""), result["status"]
        if exact:
            call.headers = {k: v for k, v in result.get("headers", {}).items() if k.lower() != "set-cookie"}
            call.text = None if result.get("text", "") == as_text(call.result) else result.get("text", "")
    else:
        call.result = result
    return call


def _missing_tools(record: TurnRecord) -> Iterator[CannedCall]:
    """A tool that does not exist fails before any call is recorded."""
    for visit in record.visits:
        found = visit.error and not visit.resumed and _NO_TOOL.search(visit.error.message)
        if found:
            yield CannedCall(tool=found[1], error=CallError("unknown_tool", found[0]))


async def _with_paths_and_variables(cast: Cast, test: FlowTest) -> FlowTest:
    """Takes them from playing the test: a stored trace has parallel steps in the order of their timing."""
    session, turns = Playthrough(cast, test), []
    before: JsonObject = {}
    for turn in test.turns:
        scene, variables = await session.play(turn), dict(variables_of(session))
        changed = {
            name: variables.get(name)
            for name in before | variables
            if variables.get(name) != before.get(name)
            and len(json.encode(variables.get(name))) <= LARGEST_EXPECTED_VALUE
        }
        turns.append(replace(turn, path=path_of(session, scene), variables=changed))
        before = variables
    return replace(test, turns=turns)
