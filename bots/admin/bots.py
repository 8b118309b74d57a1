"""Bots: the list, settings, versions and archiving. Every change goes through `bots.publishing`."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from bots import graphs, home, publishing
from bots.access import can_edit
from bots.admin.forms import BotForm
from bots.admin_base import ModelAdmin
from bots.models import Bot
from bots.refusals import Refusal
from flows.models import FlowVersion

SHOWN_VERSIONS = 20


def _tab(title: str, *fields: str) -> tuple[str, Any]:
    return title, {"classes": ["tab"], "fields": fields}


class DraftsFilter(admin.SimpleListFilter):
    title = "versions"
    parameter_name = "drafts"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "The newest is not live")]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return home.with_drafts(queryset) if self.value() else queryset


@admin.register(Bot)
class BotAdmin(ModelAdmin):
    form = BotForm
    list_display = ["name", "slug", "kind", "status", "updated_at", "shortcuts"]
    list_filter = ["public", DraftsFilter]
    search_fields = ["name", "slug", "description"]
    actions = None
    change_form_template = "admin/bots/bot/form.html"
    add_label = "Create Bot"
    empty_text = "Draw a bot as a flow, or write it as one prompt."

    def get_queryset(self, request: HttpRequest) -> Any:
        return Bot.objects.active()

    def has_delete_permission(self, request: HttpRequest, obj: Bot | None = None) -> bool:
        """Bots are archived instead, which keeps their transcripts."""
        return False

    def get_readonly_fields(self, request: HttpRequest, obj: Bot | None = None) -> list[str]:
        return ["slug"] if obj else []

    def get_fieldsets(self, request: HttpRequest, obj: Bot | None = None) -> Any:
        model = ("provider", "model", "system_prompt")
        if not can_edit(request):
            shown = ("name", "slug", "description", "public", *model, "uses", "time_zone", "locale")
            return [(None, {"fields": shown})]
        is_flow = obj is not None and obj.is_flow
        return [
            _tab("General", "name", "slug", "description", *(() if is_flow else model), "public"),
            *([_tab("Model", *model, "assist", "voice_runs_flow")] if is_flow else []),
            _tab("Tools and knowledge", "tools", "knowledge_bases", "mcp_servers"),
            _tab("Sites and routing", "allowed_origins", "keywords", "routing_group"),
            _tab("Language", "time_zone", "locale", "wording"),
        ]

    def get_form(
        self, request: HttpRequest, obj: Bot | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        if not can_edit(request):
            kwargs["form"] = ModelForm
        return super().get_form(request, obj, change, **kwargs)

    # Columns

    @admin.display
    def kind(self, bot: Bot) -> str:
        return "Flow" if bot.is_flow else "Prompt"

    @admin.display
    def status(self, bot: Bot) -> str:
        return render_to_string("bots/status.html", {"bot": bot})

    @admin.display(description="")
    def shortcuts(self, bot: Bot) -> str:
        return render_to_string("bots/shortcuts.html", {"bot": bot, "has_builder": settings.VISUAL_EDITOR})

    @admin.display(description="Tools and knowledge")
    def uses(self, bot: Bot) -> str:
        return ", ".join([*bot.tools, *bot.knowledge_bases, *bot.mcp_servers]) or "None"

    # Pages

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        publish = guarded(require_POST(self.publish_view))
        return [
            path("<int:pk>/versions/<int:number>/publish/", publish, name="bots_bot_publish"),
            path("<int:pk>/archive/", guarded(self.archive_view), name="bots_bot_archive"),
            *super().get_urls(),
        ]

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        has_chosen = request.method == "POST" or "prompt" in request.GET or not settings.VISUAL_EDITOR
        if has_chosen or not can_edit(request):
            return super().add_view(request, form_url, extra_context)
        return self._page(request, "create.html", title="Create Bot", **home.ways_to_start(request))

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except Refusal as refusal:
            messages.error(request, refusal.message)
            return redirect("admin:bots_bot_changelist")

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        context |= {"show_save_and_add_another": False, "show_save_and_continue": False}
        if bot := context["original"]:
            versions = bot.flow.versions.defer(*FlowVersion.GRAPH_FIELDS)
            context |= {
                "bot": bot,
                "warnings": graphs.warnings(bot) if request.method == "GET" else [],
                "versions": versions if "versions" in request.GET else versions[:SHOWN_VERSIONS],
                "base_url": home.base_url(request),
                "has_builder": settings.VISUAL_EDITOR,
            }
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Bot, form: Any, change: bool) -> None:
        saved = publishing.save(obj if change else None, form.as_change(), request.user.get_username())
        obj.pk = saved.bot.pk

    def response_add(self, request: HttpRequest, obj: Bot, post_url_continue: Any = None) -> HttpResponse:
        return self.response_change(request, obj)

    def response_change(self, request: HttpRequest, obj: Bot) -> HttpResponse:
        messages.success(request, f"“{obj}” is saved.")
        return redirect("admin:bots_bot_change", obj.pk)

    def publish_view(self, request: HttpRequest, pk: int, number: int) -> HttpResponse:
        bot = self._editable(request, pk)
        try:
            publishing.publish(bot, number, request.user.get_username(), force="force" in request.POST)
        except Refusal as refusal:
            # Only the validator's verdict is final; an editor may overrule the other checks.
            can_force = refusal.code not in ("invalid_flow", "not_found")
            title = f"Version {number} was not published"
            return self._page(
                request, "refused.html", title=title, original=bot, refusal=refusal, can_force=can_force
            )
        self.log_change(request, bot, f"Published version {number}.")
        messages.success(
            request, f"Version {number} is live. Open conversations finish on their own version."
        )
        return redirect("admin:bots_bot_change", pk)

    def archive_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        bot = self._editable(request, pk)
        if request.method != "POST":
            return self._page(request, "archive.html", title=f"Archive “{bot}”?", original=bot)
        publishing.archive(bot, request.user.get_username())
        self.log_change(request, bot, "Archived.")
        messages.success(request, f"“{bot}” is archived. Its conversations are kept.")
        return redirect("admin:bots_bot_changelist")

    def _editable(self, request: HttpRequest, pk: int) -> Bot:
        if not can_edit(request):
            raise PermissionDenied
        return get_object_or_404(Bot.objects.active(), pk=pk)

    def _page(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        context |= {**self.admin_site.each_context(request), "opts": self.opts}
        return TemplateResponse(request, f"admin/bots/bot/{template}", context)
