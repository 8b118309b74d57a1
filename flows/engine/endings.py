"""What a run leaves behind when it finishes or fails."""

from flows.engine.errors import StepError
from flows.engine.state import Ending, Failure, Status
from flows.engine.turn import Turn
from flows.engine.variables import unmerged_writes


def raise_flags(turn: Turn, ending: Ending) -> None:
    turn.record.summary.hangup = ending.type == "hangup"
    turn.record.summary.escalate = ending.type == "escalate"


def keep_writes(turn: Turn) -> Failure | None:
    """Each branch's writes have fitted alone. Those that do not fit together are left out."""
    failure = None
    for name, value in unmerged_writes(turn.run.frame).items():
        try:
            turn.variables.check({name: value}, turn.ports.limits)
            turn.write({name: value})
        except StepError as error:
            failure = Failure(error.code, error.message)
    return failure


def abort(turn: Turn, failure: Failure) -> None:
    run = turn.run
    # Trying again takes in every failed branch, so each must allow it: one may have had its effect.
    failures = [failure, *(branch.failure for _, branch in run.frame.walk() if branch.failure)]
    run.failed_at, run.aborted = turn.record.seq, not all(each.resumable for each in failures)
    if run.aborted:
        keep_writes(turn)
    for _, branch in run.frame.walk():
        if branch.journal and branch.journal[-1].effect and branch.journal[-1].outcome == "pending":
            turn.notify(
                "unknown", branch.node, "The turn stopped during a call. Check whether it took place."
            )
    # A call whose outcome is unknown has its notice already, and that one can be retried.
    if failure.code != "cancelled" and not any(n.node_id == failure.node_id for n in turn.notices):
        turn.notify("failed", failure.node_id, failure.message)
    turn.state.status, turn.record.summary.error = Status.FAILED, failure
    turn.say_sentence("stopped" if failure.code == "cancelled" else "apology")


def cancellation() -> Failure:
    return Failure("cancelled", "The turn was cancelled.")
