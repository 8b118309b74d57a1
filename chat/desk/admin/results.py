"""The table of a bot's sessions and their answers."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from chat.desk import results
from chat.desk.admin.base import Pages, browse, choose_bot
from chat.desk.browsing import in_answers
from chat.desk.models import Result

MOST_COLUMNS = 40


@admin.register(Result)
class ResultAdmin(Pages):
    def overview(self, request: HttpRequest) -> HttpResponse:
        choice = choose_bot(request, or_any=True)
        if choice["bot"] is None:
            return self.show(request, "no_bots")
        page = browse(request, choice["bot"], in_answers)
        rows = results.rows(page["found"].sessions)
        names = results.columns(choice["bot"], {name for row in rows for name in row["variables"]})
        columns = names[:MOST_COLUMNS]
        table = [(row, [row["variables"].get(name) for name in columns]) for row in rows]
        left_out = len(names) - len(columns)
        return self.show(request, "results", columns=columns, rows=table, left_out=left_out, **choice, **page)
