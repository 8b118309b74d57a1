"""What an operator can do about a session. The API and the admin both come here, so they refuse alike."""

from asgiref.sync import async_to_sync
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from bots.access import Caller
from bots.models import Scope
from bots.refusals import Refusal
from chat.desk.inbox import FAILURES, TAKEOVERS, Kind
from chat.models import InboxEntry, Session, read_state
from chat.runtime import erasing, turns
from chat.runtime.requests import check_length
from flows.engine.events import Event, OperatorMessage, Release, Retry, Settle
from flows.engine.state import Status
from flows.engine.values import JsonObject


def _submit(session_id: str, event: Event) -> JsonObject:
    return async_to_sync(turns.submit)(session_id, event)


def may_act(caller: Caller, group: str) -> bool:
    """An entry for a group is its members' to act on, editors or not. Any other is an editor's."""
    if group and caller.user_id is not None:
        return User.objects.filter(Q(is_superuser=True) | Q(groups__name=group), pk=caller.user_id).exists()
    return caller.scope == Scope.EDITOR


def _check(caller: Caller, group: str) -> None:
    if not may_act(caller, group):
        who = f'a member of the group "{group}"' if group else "an editor"
        raise Refusal(403, "forbidden", f"Only {who} may act on this.")


def _check_open(entry: InboxEntry, caller: Caller, *kinds: str) -> None:
    _check(caller, entry.group)
    if entry.kind not in kinds:
        raise Refusal(
            409, "wrong_kind", f'This entry is of the kind "{entry.kind}", which has no such action.'
        )
    if entry.status != InboxEntry.Status.OPEN:
        by = f" by {entry.closed_by}" if entry.closed_by else ""
        raise Refusal(409, "already_decided", f"This is closed: {entry.get_status_display().lower()}{by}.")


def decide(entry: InboxEntry, caller: Caller, approved: bool, comment: str = "") -> JsonObject:
    _check_open(entry, caller, Kind.APPROVAL)
    check_length(comment)
    return _submit(entry.session_id, Settle(entry.number, approved, caller.name, comment))


def can_retry(entry: InboxEntry) -> bool:
    if entry.kind not in FAILURES or entry.status != InboxEntry.Status.OPEN:
        return False
    state = read_state(entry.session.state)
    return state.status is Status.FAILED and state.run is not None and state.run.failed_at == entry.seq


def retry(entry: InboxEntry, caller: Caller) -> JsonObject:
    _check_open(entry, caller, *FAILURES)
    return _submit(entry.session_id, Retry(entry.seq, caller.name))


def dismiss(entry: InboxEntry, caller: Caller, comment: str = "") -> None:
    """Closes an entry that no run waits on, and leaves its session as it is."""
    _check_open(entry, caller, *FAILURES, Kind.ESCALATION)
    check_length(comment)
    if entry.kind == Kind.ESCALATION and entry.session.status == Status.HANDOFF:
        raise Refusal(409, "in_handoff", "A person has taken this conversation over. Hand it back instead.")
    if not _dismiss(InboxEntry.objects.filter(pk=entry.pk), caller, comment):
        raise Refusal(409, "already_decided", "Somebody else has just closed this.")


def dismiss_failed_runs(caller: Caller, up_to: int) -> int:
    """An outage leaves thousands. Calls whose outcome is unknown stay, since each needs checking."""
    _check(caller, "")
    return _dismiss(InboxEntry.objects.filter(kind=Kind.FAILED, pk__lte=up_to), caller, "")


def _dismiss(entries: QuerySet[InboxEntry], caller: Caller, comment: str) -> int:
    closed = {"closed_at": timezone.now(), "closed_by": caller.name, "comment": comment}
    return entries.filter(status=InboxEntry.Status.OPEN).update(status=InboxEntry.Status.DISMISSED, **closed)


def _check_takeover(session: Session, caller: Caller) -> None:
    entries = session.inbox.filter(status=InboxEntry.Status.OPEN, kind__in=TAKEOVERS)
    for group in set(entries.values_list("group", flat=True)) or {""}:
        _check(caller, group)


def reply(session: Session, caller: Caller, text: str) -> JsonObject:
    _check_takeover(session, caller)
    check_length(text)
    return _submit(session.pk, OperatorMessage(text, caller.name))


def release(session: Session, caller: Caller) -> JsonObject:
    _check_takeover(session, caller)
    return _submit(session.pk, Release(caller.name))


def erase(session: Session) -> None:
    async_to_sync(erasing.erase)([session.pk])
