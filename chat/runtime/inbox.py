"""Keeping the inbox in step with a session: an entry for each approval, handoff and notice."""

from collections.abc import Callable

from django.utils import timezone

from chat.models import InboxEntry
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

    def changes(self, turn: Turn, waits: list[tuple[Branch, OpenWait]]) -> Callable[[], None] | None:
        """The writes to make inside the commit's transaction, if any."""
        event, session_id = turn.record.event, turn.session_id
        before, self.waits = self.waits, _listed(waits)
        was_escalated, self.escalated = self.escalated, turn.state.escalated
        is_retry, self.is_first_commit = self.is_first_commit and isinstance(event, Retry), False
        if not (before or self.waits or turn.notices or was_escalated or is_retry):
            return None

        def entry(number: int, kind: str, node: str | None, title: str, group: str = "") -> InboxEntry:
            place = {
                "session_id": session_id,
                "number": number,
                "seq": turn.record.seq,
                "node_id": node or "",
            }
            return InboxEntry(kind=kind, title=_storable(title), group=_storable(group), **place)

        opened = [
            entry(n, w.kind, node, w.title, w.group) for n, (node, w) in self.waits.items() if n not in before
        ]
        opened += [entry(notice.id, notice.kind, notice.node_id, notice.message) for notice in turn.notices]
        closing: list[tuple[dict[str, object], str]] = [
            ({"number": number}, _outcome(event, wait, turn.record.at))
            for number, (_, wait) in before.items()
            if number not in self.waits
        ]
        if was_escalated and not self.escalated:
            closing.append(
                (
                    {"kind": Kind.ESCALATION},
                    Status.RELEASED if isinstance(event, Release) else Status.WITHDRAWN,
                )
            )
        if is_retry and isinstance(event, Retry):
            closing.append(({"seq": event.seq, "kind__in": (Kind.FAILED, Kind.UNKNOWN)}, Status.RETRIED))

        def write() -> None:
            entries = InboxEntry.objects.filter(session_id=session_id, status=Status.OPEN)
            for which, status in closing:
                by_hand = status not in (Status.WITHDRAWN, Status.TIMED_OUT)
                by, comment = (getattr(event, name, "") if by_hand else "" for name in ("by", "comment"))
                closed = {"closed_at": timezone.now(), "closed_by": by, "comment": _storable(comment)}
                entries.filter(**which).update(status=status, **closed)
            # Retrying a failed run brings back the waits that its failure withdrew.
            InboxEntry.objects.bulk_create(
                opened,
                update_conflicts=True,
                unique_fields=["session", "number"],
                update_fields=["status", "closed_at"],
            )

        return write


def _outcome(event: Event, wait: OpenWait, at: float) -> str:
    if wait.kind is WaitKind.HANDOFF and isinstance(event, Release):
        return Status.RELEASED
    if isinstance(event, Settle) and event.id == wait.id:
        return Status.APPROVED if event.approved else Status.REJECTED
    return Status.TIMED_OUT if isinstance(event, Timer) and wait.due and wait.due <= at else Status.WITHDRAWN
