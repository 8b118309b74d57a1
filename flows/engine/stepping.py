"""Running the steps of one branch, and acting on how each came out."""

import logging

from msgspec import UNSET

from flows.engine import repair
from flows.engine.branching import arrive, split
from flows.engine.calling import EffectHeld
from flows.engine.config import Routed
from flows.engine.context import Context
from flows.engine.errors import StepError
from flows.engine.graph import Node
from flows.engine.outcomes import ERROR, Enter, Finish, Next, Outcome, Revise, Wait
from flows.engine.ports import Interrupted
from flows.engine.record import Snapshot, Visit
from flows.engine.state import Branch, Failure, Frame, OpenWait, Phase, Result, WaitKind
from flows.engine.values import as_text
from flows.engine.variables import merge_writes

logger = logging.getLogger(__name__)

# Seconds. A quicker step would round to 0 ms, which its visit leaves out.
SHORTEST_TIMED = 1e-5


async def take_steps(context: Context, *, only_one: bool = False) -> None:
    """Goes on for as long as the branch simply moves from one step to the next."""
    turn, branch, nodes = context.turn, context.branch, context.graph.nodes
    run, limits, now = turn.run, turn.ports.limits, turn.ports.now
    outcome: Outcome | None
    began = now()
    while True:
        node, signal = nodes[branch.node], branch.signal
        visit = Visit(node.id, branch.previous, resumed=signal is not None)
        if branch.also_from:
            visit.also_from, branch.also_from = branch.also_from, []
        if branch.forks:
            branch.forks = [fork for fork in branch.forks if fork.node != node.id]
        try:
            run.steps += 1
            if run.steps > limits.steps:
                raise StepError("step_limit", f"Too many steps without a wait: {limits.describe('steps')}.")
            outcome = await (node.step.run(context) if signal is None else node.step.resume(context, signal))
            if context.pending:
                turn.variables.check(context.pending, limits)
        except EffectHeld:
            branch.phase, branch.wait = Phase.WAITING, OpenWait(turn.state.next_id(), WaitKind.EFFECT)
            return
        except Interrupted:
            raise
        except Exception as error:
            outcome = _fail(context, node, visit, error)
        if (ended := now()) - began >= SHORTEST_TIMED:
            visit.ms = turn.ms_since(began)
        began = ended
        if not conclude(context, node, visit, outcome) or only_one:
            break
    if isinstance(outcome, Enter):
        await _enter(context, outcome)
    elif isinstance(outcome, Revise):
        await repair.revise(context, outcome)


def _fail(context: Context, node: Node, visit: Visit, error: Exception) -> Next | None:
    if not isinstance(error, StepError):
        logger.error("The %s step raised", node.step.type, exc_info=error)
        error = StepError("step_error", f"The step raised {type(error).__name__}. See the server's log.")
    failure = Failure(error.code, f'Node "{node.label}": {error.message}', node.id, uncertain=error.uncertain)
    failure.resumable = node.step.resumes_after(failure)
    visit.error, context.pending = failure, {}
    outcome = route_failure(context, failure)
    if outcome is None:
        context.branch.phase, context.branch.failure = Phase.FAILED, failure
    return outcome


def route_failure(context: Context, failure: Failure) -> Next | None:
    """How the branch goes on from a failure at its node; None if it cannot."""
    node = context.graph.nodes[context.branch.node]
    if failure.code == "step_limit":
        return None
    if node.targets(ERROR):
        return Next(ERROR, context.input | {"error": failure.as_json()}, sayable=None)
    on_error = node.step.config.on_error if isinstance(node.step.config, Routed) else ""
    if on_error == "continue" or (not on_error and node.step.continues_after(failure)):
        return node.step.without_result(context, failure)
    if on_error == "fail":
        failure.resumable = False
    return None


def conclude(context: Context, node: Node, visit: Visit, outcome: Outcome | None) -> bool:
    """Applies what a step did, and records it. Without an outcome, the branch stays as it failed."""
    turn, frame, branch = context.turn, context.frame, context.branch
    if writes := context.pending:
        context.store(writes)
        context.pending, visit.wrote = {}, writes
        if UNSET in writes.values():
            visit.wrote = {name: value for name, value in writes.items() if value is not UNSET}
            visit.removed = [name for name, value in writes.items() if value is UNSET]
    if context.logs:
        visit.logs, context.logs = context.logs, []
    if branch.journal:
        visit.calls = branch.journal[:]
        branch.journal, context.calls_made = branch.journal if outcome is None else [], 0

    if isinstance(outcome, (Next, Finish)):
        if outcome.input is not None:
            visit.input = branch.input = outcome.input
            if outcome.sayable is not None:
                branch.unsaid = as_text(outcome.input.get("text")) if outcome.sayable else ""
        branch.signal = branch.wait = branch.memory = None
    else:
        visit.waiting = outcome is not None

    if frame.version != turn.record.version:
        visit.bot, visit.version = frame.bot, frame.version
    turn.record.visits.append(visit)
    if turn.tracing:
        turn.outbox.append(Snapshot(visit, node.step.type, context.input, dict(context.variables)))

    if isinstance(outcome, Next):
        visit.exit = outcome.exit or None
        return _leave(context, node, outcome)
    if isinstance(outcome, Finish):
        finish(context, outcome)
    elif isinstance(outcome, Wait):
        _wait(context, outcome)
    return False


def _leave(context: Context, node: Node, outcome: Next) -> bool:
    branch, targets, only = context.branch, node.routes.get(outcome.exit, ()), outcome.only
    if only is not None and not only and targets:
        meeting = context.graph.meeting(node, targets)
        targets, only = [meeting] if meeting else [], None
    if not targets:
        return finish(context, None)
    if len(targets) > 1 or only:
        split(context.frame, branch, node, outcome.exit, context.turn.state.next_id(), only)
        return False
    branch.previous, branch.node = node.id, targets[0].id
    if not branch.forks:
        return True
    arrive(context.frame, branch, context.graph)
    return branch.phase is Phase.READY


def finish(context: Context, outcome: Finish | None) -> bool:
    """Finishes a branch, at an End or Output or, without an outcome, where its edges do."""
    frame, branch = context.frame, context.branch
    merge_writes(frame.writes, branch.writes)
    result, sort = Result(branch.order), "edge"
    if context.parent:
        result.input, result.unsaid = branch.input, branch.unsaid
    if outcome:
        result.ending, result.output = outcome.ending, outcome.output
        sort = "end" if outcome.ending else "output" if outcome.output is UNSET else "json"
    if (outcome or context.parent) and (
        sort not in frame.results or result.order < frame.results[sort].order
    ):
        frame.results[sort] = result
    branch.phase, branch.input, branch.writes = Phase.DONE, {}, {}
    return False


def _wait(context: Context, outcome: Wait) -> None:
    turn, branch = context.turn, context.branch
    # A question that is put again is still the one that the user has seen.
    seen = branch.wait.seq if branch.wait else 0
    due = None if outcome.seconds is None else turn.ports.now() + outcome.seconds
    branch.wait = OpenWait(
        turn.state.next_id(),
        outcome.kind,
        outcome.seconds,
        due,
        outcome.title,
        outcome.group,
        outcome.question,
        seen,
    )
    if outcome.input is not None:
        branch.input, branch.unsaid = outcome.input, ""
    branch.memory, branch.signal = outcome.memory, outcome.reply
    branch.phase = Phase.WAITING if outcome.reply is None else Phase.READY
    if outcome.kind in (WaitKind.APPROVAL, WaitKind.HANDOFF):
        turn.run.marks.clear()


async def _enter(context: Context, outcome: Enter) -> None:
    branch = context.branch
    graph = await context.turn.load(outcome.bot, outcome.version)
    first = Branch(outcome.node or graph.entry.id, outcome.input, previous=outcome.node and branch.node)
    if outcome.input is branch.input:
        first.unsaid = branch.unsaid
    branch.child = Frame(outcome.bot, outcome.version, [first], outcome.kind)
    branch.phase, branch.memory, branch.signal = Phase.INSIDE, outcome.memory, None
