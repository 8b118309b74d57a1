"""What the desk's pages share. They only read: their buttons call the REST API."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.db.models import Max
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.views.decorators.http import require_safe

from bots.admin_base import ModelAdmin
from bots.models import Bot
from bots.refusals import Refusal
from chat.desk import sessions
from chat.desk.browsing import Finder, Position, Selection
from flows.engine.state import Status

PAGE = 50


class Pages(ModelAdmin):
    """Stands in the admin for the sidebar and the sign-in. Django's own list would count every row."""

    def get_urls(self) -> list[URLPattern]:
        return [self.route("", self.overview, "changelist")]

    def overview(self, request: HttpRequest) -> HttpResponse:
        raise NotImplementedError

    def route(self, pattern: str, view: Callable[..., HttpResponse], name: str) -> URLPattern:
        def page(request: HttpRequest, **parts: Any) -> HttpResponse:
            try:
                return view(request, **parts)
            except Refusal as refusal:
                messages.warning(request, refusal.message)
                return HttpResponseRedirect(reverse(f"admin:desk_{self.opts.model_name}_changelist"))

        name = f"desk_{self.opts.model_name}_{name}"
        return path(pattern, self.admin_site.admin_view(require_safe(page)), name=name)

    def show(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        title = str(self.opts.verbose_name_plural).capitalize()
        context = {**self.admin_site.each_context(request), "opts": self.opts, "title": title, **context}
        return TemplateResponse(request, f"desk/{template}.html", context)

    def may_edit(self, request: HttpRequest) -> bool:
        return False


def number_in(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 18 else None


def choose_bot(request: HttpRequest, *, or_any: bool) -> dict[str, Any]:
    """The bots to offer, and the one asked for. With `or_any`, the last active one stands in for none."""
    newest = Bot.objects.values("slug").annotate(newest=Max("pk")).values("newest")
    bots = list(Bot.objects.filter(pk__in=newest).only("slug", "name", "archived_at"))
    bots.sort(key=lambda bot: bot.archived_at is not None)
    wanted = request.GET.get("bot")
    if or_any and bots and not wanted:
        wanted = sessions.listed().values_list("bot__slug", flat=True).first() or bots[0].slug
    chosen = sessions.bot_named(wanted) if wanted else None
    if wanted and chosen is None:
        raise Refusal(404, "not_found", f'No bot has the id "{wanted[:100]}".')
    return {"bots": bots, "bot": chosen}


def browse(request: HttpRequest, bot: Bot | None, finder: Finder) -> dict[str, Any]:
    status, search, after = (request.GET.get(name, "").strip() for name in ("status", "search", "after"))
    selection = Selection(bot, status, search, finder)
    found = selection.page(PAGE, Position.parse(after) if after else None)
    return {
        "selection": selection,
        "statuses": list(Status),
        "found": found,
        "older": found.next and str(found.next),
        "ran_out_of_time": found.next and len(found.sessions) < PAGE,
    }
