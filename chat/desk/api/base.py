"""What the desk's views share."""

from typing import Any

from drf_spectacular.utils import OpenApiResponse
from rest_framework import viewsets
from rest_framework.request import Request

from bots.api.envelope import Pagination

TURN_REPLY = OpenApiResponse({"type": "object"}, "The turn that this began, as POST /api/chat answers.")
# Far past any real table, and still a number that a database takes.
LARGEST_OFFSET = 10**12


class UncountedPagination(Pagination):
    """Asks for one row more than a page, since counting millions of rows is slow."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        self.request = request
        self.limit = limit = self.get_limit(request) or self.default_limit
        self.offset = offset = min(self.get_offset(request), LARGEST_OFFSET)
        rows = list(queryset[offset : offset + limit + 1])
        self.count = offset + len(rows)
        return rows[:limit]


class DeskViewSet(viewsets.GenericViewSet):
    pagination_class = UncountedPagination
    # Actions that are open to the members of an entry's group, who need not be editors.
    group_actions: tuple[str, ...] = ()

    @property
    def viewer_actions(self) -> tuple[str, ...]:
        """Lets in any member of any group. `chat.desk.actions` checks that it is the right one."""
        return self.group_actions if self.request.user.groups.exists() else ()
