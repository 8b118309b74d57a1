"""Keeping the inbox in step with a session: an entry for each approval, handoff and notice."""

from chat.models import InboxEntry
from chat.runtime.writer import InboxChanges, Row
from flows.engine.events import Event, Release, Retry, Settle, Timer
from flows.engine.state import Branch, OpenWait, State, WaitKind
from flows.engine.turn import Turn

Kind, Status = InboxEntry.Kind, InboxEntry.Status
_LISTED = (WaitKind.APPROVAL, WaitKind.HANDOFF)


def _listed(waits: list[tuple[Branch, OpenWait]]) -> dict[int, tuple[str, OpenWait]]:
    return {wait.id: (branch.node, wait) for branch, wait in waits if wait.kind in _LISTED} if waits else {}


def _storable(text: str) -> str:
    return text[:2000].replace("\0", "")


class InboxKeeper:
    """For one turn. Each commit asks it what has changed since the last."""

    def __init__(self, state: State) -> None:
        self.waits = _listed(state.waiting())
        self.escalated = state.escalated
        self.is_first_commit = True

    def changes(self, turn: Turn, waits: list[tuple[Branch, OpenWait]]) -> InboxChanges | None:
        event, session_id = turn.record.event, turn.session_id
        before, self.waits = self.waits, _listed(waits)
        was_escalated, self.escalated = self.escalated, turn.state.escalated
        is_retry, self.is_first_commit = self.is_first_commit and isinstance(event, Retry), False
        if not (before or self.waits or turn.notices or was_escalated or is_retry):
            return None

        def entry(number: int, bot: int | None, kind: str, node: str, title: str, group: str = "") -> Row:
            return session_id, number, turn.record.seq, bot, kind, node, _storable(title), _storable(group)

        def closing(kind: str, status: str, number: int | None = None, seq: int | None = None) -> Row:
            by_hand = status not in (Status.WITHDRAWN, Status.TIMED_OUT)
            by, comment = (getattr(event, name, "") if by_hand else "" for name in ("by", "comment"))
            return session_id, kind, number, seq, status, by, _storable(comment)

        opened = [
            entry(number, turn.bot.pk, wait.kind, node, wait.title, wait.group)
            for number, (node, wait) in self.waits.items()
            if number not in before
        ]
        opened += [entry(n.id, n.bot, n.kind, n.node_id or "", n.message) for n in turn.notices]
        closed = [
            closing(wait.kind, _outcome(event, wait, turn.record.at), number)
            for number, (_, wait) in before.items()
            if number not in self.waits
        ]
        if was_escalated and not self.escalated:
            is_release = isinstance(event, Release)
            closed.append(closing(Kind.ESCALATION, Status.RELEASED if is_release else Status.WITHDRAWN))
        if is_retry and isinstance(event, Retry):
            closed += [closing(kind, Status.RETRIED, seq=event.seq) for kind in (Kind.FAILED, Kind.UNKNOWN)]
        return InboxChanges(opened, closed)


def _outcome(event: Event, wait: OpenWait, at: float) -> str:
    if wait.kind is WaitKind.HANDOFF and isinstance(event, Release):
        return Status.RELEASED
    if isinstance(event, Settle) and event.id == wait.id:
        return Status.APPROVED if event.approved else Status.REJECTED
    return Status.TIMED_OUT if isinstance(event, Timer) and wait.due and wait.due <= at else Status.WITHDRAWN
