"""Paging through sessions, and searching them, in a bounded time however many are stored.

Sessions are read a window at a time, in the order of an index, and tested here. A search that runs out of
time says where it stopped, and the next page goes on from there.
"""

import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.db.models import QuerySet
from msgspec import json

from bots.models import Bot
from bots.refusals import Refusal
from chat.desk import stays
from chat.desk.models import Stay
from chat.models import Session, Turn, Variable, read_messages
from flows.engine.values import as_text

WINDOW = 250
SEARCH_SECONDS = 0.3

# Of some sessions, those that hold a case-folded text.
Finder = Callable[[Sequence[str], str], set[str]]


def in_answers(session_ids: Sequence[str], text: str) -> set[str]:
    rows = Variable.objects.filter(session__in=session_ids).values_list("session_id", "value")
    return {pk for pk, value in rows.iterator() if text in as_text(json.decode(value)).casefold()}


def in_messages(session_ids: Sequence[str], text: str) -> set[str]:
    rows = Turn.objects.filter(session__in=session_ids).values_list("session_id", "messages")
    return {pk for pk, said in rows.iterator() if any(text in m.text.casefold() for m in read_messages(said))}


class Position(NamedTuple):
    at: datetime
    session_id: str

    def __str__(self) -> str:
        return f"{self.at:%Y%m%dT%H%M%S.%f}_{self.session_id}"

    @classmethod
    def parse(cls, text: str) -> "Position":
        at, _, session_id = text.partition("_")
        try:
            return cls(datetime.strptime(at, "%Y%m%dT%H%M%S.%f").replace(tzinfo=UTC), session_id)
        except ValueError:
            raise Refusal(400, "invalid_request", "`after` must come from the page before.") from None


class Found(NamedTuple):
    sessions: list[Session]
    # Where the next page begins. A page that is not full and has one ran out of time.
    next: Position | None


class Selection(NamedTuple):
    """Sessions without the previews, newest first: a bot's by their start, all bots' by their last turn."""

    bot: Bot | None = None
    status: str = ""
    search: str = ""
    finder: Finder = in_answers

    def page(self, size: int, after: Position | None = None) -> Found:
        if self.bot and after is None:
            stays.catch_up()
        if self.search and (named := self._named()):
            return Found(named, None)
        deadline = time.monotonic() + SEARCH_SECONDS
        wanted: list[Position] = []
        while True:
            window, matches = self._window(after, max(size + 1, WINDOW))
            wanted += matches
            after = wanted[size - 1] if len(wanted) > size else window
            if len(wanted) > size or after is None or time.monotonic() > deadline:
                break
        ids = [position.session_id for position in wanted[:size]]
        rows = Session.objects.in_bulk(ids)
        return Found([rows[pk] for pk in ids if pk in rows], after)

    def _named(self) -> list[Session]:
        named = Session.objects.real().filter(pk=self.search)
        if self.bot and not Stay.objects.filter(bot=self.bot, session=self.search).exists():
            named = named.filter(bot=self.bot)
        return [session for session in named if self.status in ("", session.status)]

    def _window(self, after: Position | None, size: int) -> tuple[Position | None, list[Position]]:
        """Where the window ends, if there may be more, and the sessions in it that match."""
        sessions = Session.objects.real()
        if self.bot:
            rows = _newest(sessions.filter(bot=self.bot), "created_at", after, size)
            moved = _before(Stay.objects.filter(bot=self.bot), "created_at", "session_id", after)
            if ids := list(moved.values_list("session_id", flat=True)[:size]):
                # The database merges them, since its order of ids may not be Python's.
                rows = _newest(
                    sessions.filter(pk__in=ids + [row[1] for row in rows]), "created_at", None, size
                )
        else:
            rows = _newest(sessions, "updated_at", after, size)
        matches = [Position(at, pk) for at, pk, status in rows if self.status in ("", status)]
        if self.search:
            found = self.finder([match.session_id for match in matches], self.search.casefold())
            matches = [match for match in matches if match.session_id in found]
        return Position(*rows[-1][:2]) if len(rows) == size else None, matches


def _newest(sessions: QuerySet[Session], clock: str, after: Position | None, size: int) -> list[Any]:
    return list(_before(sessions, clock, "pk", after).values_list(clock, "pk", "status")[:size])


def _before(rows: QuerySet[Any], clock: str, key: str, position: Position | None) -> QuerySet[Any]:
    if position:
        # One commit gives many sessions the same time.
        rows = rows.filter(**{f"{clock}__lte": position.at})
        rows = rows.exclude(**{clock: position.at, f"{key}__gte": position.session_id})
    return rows.order_by(f"-{clock}", f"-{key}")
