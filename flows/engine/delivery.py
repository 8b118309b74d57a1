"""A whole turn: deliver its event, run until nothing can, and say how it came out."""

import asyncio

from msgspec import UNSET

from flows.engine import repair
from flows.engine.bot import BotSettings
from flows.engine.endings import abort, cancellation, keep_writes, raise_flags
from flows.engine.errors import StepError
from flows.engine.events import (
    Close,
    Decision,
    OperatorMessage,
    Release,
    Reply,
    Retry,
    Settle,
    Signal,
    TimedOut,
    Timer,
    UserMessage,
)
from flows.engine.ports import PROMPT_VERSION
from flows.engine.record import Given, RunBegan
from flows.engine.scheduler import Scheduler
from flows.engine.state import Branch, Ending, Failure, Frame, OpenWait, Phase, Run, Speech, Status, WaitKind
from flows.engine.turn import Turn
from flows.engine.values import JsonObject
from flows.engine.variables import check_name
from flows.engine.wording import sentence

MOST_RECOVERIES = 3
_STATUS_WHILE = {WaitKind.REPLY: Status.WAITING, WaitKind.HANDOFF: Status.HANDOFF}


class Rejected(Exception):
    """The event does not fit the session. The turn is not to be stored."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


async def deliver(turn: Turn) -> None:
    """Runs the turn for `turn.record.event`."""
    if run := turn.state.run:
        turn.record.version = run.frame.version
        await turn.load_run()
    match event := turn.record.event:
        case UserMessage():
            goes_on = await _hear(turn, event)
        case Timer():
            goes_on = _wake(turn)
        case Settle():
            goes_on = _settle(turn, event)
        case OperatorMessage():
            goes_on = _relay(turn, event)
        case Release():
            goes_on = _release(turn, event)
        case Retry():
            goes_on = _retry(turn, event)
        case Close():
            goes_on = _close(turn)
    if goes_on:
        run = turn.run
        run.steps = run.model_calls = run.recoveries = 0
        await _drive(turn)
    _sum_up(turn)


async def recover(turn: Turn) -> None:
    """Carries on with a turn whose process died, from its last commit."""
    await turn.load_run()
    turn.run.recoveries += 1
    if turn.cancelled:
        abort(turn, cancellation())
    elif turn.run.recoveries > MOST_RECOVERIES:
        abort(turn, Failure("interrupted", "The server stopped again and again during this turn."))
    else:
        # The attempt counts even if it is what kills the process.
        await turn.ports.checkpoint()
        await _drive(turn)
    _sum_up(turn)


def _sum_up(turn: Turn) -> None:
    turn.record.summary.status, turn.record.summary.bot = turn.state.status, turn.bot.id


# Each event's handler returns whether there is a run to drive.


async def _hear(turn: Turn, event: UserMessage) -> bool:
    state = turn.state
    if event.restart and state.status is Status.HANDOFF:
        raise Rejected("in_handoff", "A person has this conversation, so it cannot be restarted.")
    if event.text is not None:
        state.message = event.text
        turn.hear("user", event.text)
    if event.restart or (state.status is Status.ENDED and repair.asks_to_restart(turn, event.text or "")):
        await _abandon(turn)
    if event.variables:
        _take_variables(turn, event.variables)

    if state.status is Status.HANDOFF:
        return False
    if state.ending:
        if state.ending.text:
            turn.say(Speech(state.ending.text))
        raise_flags(turn, state.ending)
        return False
    if state.run is None or state.run.aborted:
        if event.switch_to and (other := await turn.ports.bot(event.switch_to)):
            _switch(turn, other)
        return await _begin(turn, {"text": event.text or ""} | event.input)
    if state.status is Status.FAILED:
        return _try_again(turn)
    if question := state.waiting_for(WaitKind.REPLY):
        return await _answer(turn, event, *question)
    if event.text is not None:
        turn.say_sentence("holding")
    return False


async def _answer(turn: Turn, event: UserMessage, branch: Branch, wait: OpenWait) -> bool:
    if event.text is None or (event.after is not None and event.after < wait.seq):
        return _repeat(turn, wait)
    readings = repair.read_commands(turn, wait, event.text)
    command = await repair.meant(turn, readings) if readings else None
    if command is None:
        return _resume(branch, Reply(event.text))
    if command.name == "restart":
        await _abandon(turn)
        return await _begin(turn, {"text": event.text})
    if command.name == "cancel":
        await _abandon(turn)
        turn.state.ending, turn.state.status = Ending(sentence(turn.bot, "cancelled")), Status.ENDED
        turn.say_sentence("cancelled")
        return False
    if found := await repair.go_back(turn, command.subject):
        _repeat(turn, found[0].wait or wait)
        return True
    turn.say_sentence("cannotChange" if command.subject else "nothingBefore")
    return _repeat(turn, wait)


def _repeat(turn: Turn, wait: OpenWait) -> bool:
    if wait.question and wait.question.text:
        turn.say(wait.question)
    return False


def _take_variables(turn: Turn, variables: JsonObject) -> None:
    try:
        turn.variables.check(
            {check_name(name): value for name, value in variables.items()}, turn.ports.limits
        )
    except ValueError as error:
        raise Rejected("invalid_request", f"variables: {error}.") from None
    except StepError as error:
        raise Rejected(error.code, error.message) from None
    turn.record.undo.append(Given(list(variables)))
    turn.logged.clear()
    for name, value in variables.items():
        turn.variables.put(name, value)
        for frame, branch in turn.state.run.frame.walk() if turn.state.run else ():
            frame.writes.pop(name, None)
            branch.writes.pop(name, None)


def _resume(branch: Branch, signal: Signal | None) -> bool:
    branch.phase, branch.signal = Phase.READY, signal
    return True


def _wake(turn: Turn) -> bool:
    due = [(branch, wait) for branch, wait in turn.state.waiting() if wait.due and wait.due <= turn.record.at]
    if not due:
        raise Rejected("nothing_due", "No timer is due.")
    for branch, wait in due:
        _time_out(turn, branch, wait)
    return True


def _time_out(turn: Turn, branch: Branch, wait: OpenWait) -> bool:
    # Going back to an answer that was given during this wait would have it run out a second time.
    marks = turn.run.marks
    if wait.kind in (WaitKind.APPROVAL, WaitKind.HANDOFF) or (marks and marks[-1][0] > wait.id):
        marks.clear()
    return _resume(branch, TimedOut())


def _settle(turn: Turn, event: Settle) -> bool:
    found = [(b, w) for b, w in turn.state.waiting() if w.id == event.id and w.kind is not WaitKind.REPLY]
    if not found:
        raise Rejected("already_decided", "This has been decided, has timed out or was withdrawn.")
    branch, wait = found[0]
    if wait.kind is WaitKind.SLEEP:
        return _time_out(turn, branch, wait)
    if wait.kind is not WaitKind.EFFECT:
        turn.run.marks.clear()
        return _resume(branch, Decision(event.approved, event.by, event.comment))
    if event.result is not UNSET:
        branch.journal[-1].outcome, branch.journal[-1].result = "done", event.result
        turn.run.marks.clear()
    elif not event.allow:
        raise Rejected("invalid_request", 'A held call needs "allow": true, or a "result".')
    turn.state.confirm_effects &= not event.always
    branch.wait = None
    return _resume(branch, branch.signal)


def _relay(turn: Turn, event: OperatorMessage) -> bool:
    if turn.state.status is not Status.HANDOFF and not turn.state.escalated:
        raise Rejected("not_in_handoff", "The bot has this conversation. Nobody was asked to take it over.")
    turn.state.status = Status.HANDOFF
    for _, wait in turn.state.waiting():
        if wait.kind is WaitKind.HANDOFF:
            wait.due = None  # Somebody has come, so it no longer times out.
    turn.hear("operator", event.text)
    return False


def _release(turn: Turn, event: Release) -> bool:
    if handoff := turn.state.waiting_for(WaitKind.HANDOFF):
        turn.run.marks.clear()
        return _resume(handoff[0], Decision(True, event.by))
    if not turn.state.escalated:
        raise Rejected("not_in_handoff", "The bot already has this conversation.")
    turn.state.ending, turn.state.status = None, Status.READY
    return False


def _retry(turn: Turn, event: Retry) -> bool:
    if turn.state.status is not Status.FAILED or turn.state.run is None or turn.run.failed_at != event.seq:
        raise Rejected("moved_on", "The conversation has moved on since, so this cannot be retried.")
    return _try_again(turn)


def _close(turn: Turn) -> bool:
    turn.state.run, turn.state.ending, turn.state.status = None, Ending(), Status.ENDED
    return False


def _try_again(turn: Turn) -> bool:
    turn.run.aborted = False
    for _, branch in turn.run.frame.walk():
        if branch.phase is Phase.FAILED:
            branch.phase, branch.failure = Phase.READY, None
        if branch.journal and (branch.journal[-1].error or branch.journal[-1].outcome == "pending"):
            # Made again under the same key, so that a server which did act the first time can tell.
            last = branch.journal[-1]
            last.outcome, last.error = "held", None
    return True


# Runs


async def _begin(turn: Turn, entry_input: JsonObject) -> bool:
    bot, state = turn.bot, turn.state
    version = bot.version if bot.is_flow else PROMPT_VERSION
    if version is None:
        raise Rejected("not_published", f'The bot "{bot.id}" has only drafts. Publish one first.')
    graph = await turn.load(bot.id, version)
    state.run = Run(Frame(bot.id, version, [Branch(graph.entry.id, entry_input)]))
    state.run_began = turn.record.seq
    if not turn.record.visits:
        turn.record.version = version
    turn.record.undo.append(RunBegan())
    turn.logged.clear()
    return True


async def _abandon(turn: Turn) -> None:
    state = turn.state
    if state.run and not state.run.aborted:
        await repair.undo_run(turn)
    state.run, state.ending, state.status = None, None, Status.READY


def _switch(turn: Turn, bot: BotSettings) -> None:
    turn.bot = turn.bots[bot.id] = bot
    turn.state.bots = [*(other for other in turn.state.bots if other != bot.id), bot.id]
    turn.record.summary.switched = True


async def _drive(turn: Turn) -> None:
    turn.state.status = Status.RUNNING
    try:
        while not (failure := await Scheduler(turn).drive()):
            if not await _conclude(turn):
                return
    except asyncio.CancelledError:
        task = asyncio.current_task()
        if not turn.cancelled or task is None:
            raise
        task.uncancel()
        failure = cancellation()
    abort(turn, failure)


async def _conclude(turn: Turn) -> bool:
    """Sets the status of a run that has come to rest. Returns whether a transfer began another."""
    state, run = turn.state, turn.run
    if waits := state.waiting():
        status = Status.PAUSED
        for _, wait in waits:
            wait.seq = wait.seq or state.seq
            if status is not Status.HANDOFF:
                status = _STATUS_WHILE.get(wait.kind, status)
        state.status = status
        return False

    if too_large := keep_writes(turn):
        abort(turn, too_large)
        return False
    results = run.frame.results
    if "json" in results:
        turn.record.summary.output = results["json"].output
    if run.frame.bot not in state.finished:
        state.finished.append(run.frame.bot)
    ending = results["end"].ending if "end" in results else None
    if ending and ending.type == "transfer" and (other := await turn.ports.bot(ending.transfer_to)):
        _switch(turn, other)
        await _begin(turn, {"text": state.message})
        turn.run.steps, turn.run.model_calls = run.steps, run.model_calls
        return True
    state.run, state.ending, state.status = None, ending, Status.ENDED if ending else Status.READY
    if ending:
        raise_flags(turn, ending)
        if state.escalated:
            turn.notify("escalation", turn.record.visits[-1].node, ending.text or "Escalated")
    return False
