from flows.engine.config import Routed, Seconds, Text, field
from flows.engine.context import Context
from flows.engine.events import Decision, Signal
from flows.engine.outcomes import Next, Outcome, Wait
from flows.engine.state import WaitKind
from flows.engine.step import Category, Step


class ApprovalConfig(Routed):
    title: Text = field("", "Title", "What the operator reads in the inbox.", control="template")
    group: str = field("", "Group", "Who may decide. Empty for any editor.", control="group")
    timeout_seconds: Seconds | None = field(None, "Time-out", "Seconds until the `timeout` exit is taken.")


class Approval(Step[ApprovalConfig]):
    """Pauses until an operator approves or rejects it in the inbox."""

    type = "approval"
    label = "Approval"
    category = Category.CONTROL
    icon = "badge-check"
    summary = ("title",)
    exits = ("approved", "rejected", "timeout")
    plain_edge_serves = ("approved",)
    breaks_loops = has_effect = True

    async def run(self, context: Context) -> Outcome:
        config = self.config
        title = config.title.text(context.lookup).strip() or self.node.label
        return Wait(WaitKind.APPROVAL, config.timeout_seconds, title, config.group)

    async def resume(self, context: Context, signal: Signal) -> Outcome:
        decision = signal if isinstance(signal, Decision) else Decision(False)
        approval = {"approved": decision.approved, "by": decision.by, "comment": decision.comment}
        exit_name = "timeout" if decision is not signal else "approved" if decision.approved else "rejected"
        return Next(exit_name, context.input | {"approval": approval}, sayable=None)
