from typing import Any

from asgiref.sync import async_to_sync
from django import forms
from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminTextareaWidget

from bots.admin_base import ModelAdmin
from bots.mcp import client, configured, servers
from bots.mcp.models import McpServer, validate_server_headers
from bots.tools.forms import HeadersField
from flows.engine.calls import ToolSpec
from flows.engine.errors import StepError


class McpServerForm(forms.ModelForm):
    headers = HeadersField(
        required=False,
        widget=UnfoldAdminTextareaWidget(attrs={"rows": 3, "spellcheck": "false"}),
        help_text="One on each line, such as Authorization: Bearer {{secret.warehouse}}. "
        "They are stored encrypted, and only editors see their values.",
    )

    class Meta:
        model = McpServer
        fields = ["slug", "url"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["headers"] = self.instance.headers

    def clean_headers(self) -> dict[str, str]:
        headers = self.cleaned_data["headers"]
        validate_server_headers(headers)
        self.instance.headers = headers
        return headers


@admin.register(McpServer)
class McpServerAdmin(ModelAdmin):
    form = McpServerForm
    list_display = ["slug", "url", "header_names", "tools"]
    readonly_fields = ["tools"]
    list_after_template = "admin/mcp/configured.html"

    def get_fields(self, request: HttpRequest, obj: McpServer | None = None) -> list[Any]:
        headers = "headers" if self.has_change_permission(request, obj) else "header_names"
        return ["slug", "url", headers, *(["tools"] if obj else [])]

    @admin.display(description="Headers")
    def header_names(self, server: McpServer) -> str:
        return ", ".join(server.headers) or "None"

    @admin.display(description="Tools")
    def tools(self, server: McpServer) -> str:
        link = '<a href="{}" class="text-primary-600 dark:text-primary-500">List its tools</a>'
        return format_html(link, reverse("admin:mcp_mcpserver_tools", args=[server.slug]))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(
            request, {"configured": list(configured.servers()), **(extra_context or {})}
        )

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.tools_view)
        return [path("tools/<path:server>", view, name="mcp_mcpserver_tools"), *super().get_urls()]

    def tools_view(self, request: HttpRequest, server: str) -> HttpResponse:
        if server not in servers.everyone():
            raise Http404
        context = {**self.admin_site.each_context(request), "opts": self.opts, "title": f"Tools of {server}"}
        try:
            context["tools"] = [(tool, _parameters(tool)) for tool in async_to_sync(client.browse)(server)]
        except StepError as error:
            context["problem"] = error.message
        return TemplateResponse(request, "admin/mcp/tools.html", context)


def _parameters(tool: ToolSpec) -> list[dict[str, Any]]:
    properties, required = tool.parameters.get("properties"), tool.parameters.get("required")
    return [
        {"name": name, "schema": schema, "required": isinstance(required, list) and name in required}
        for name, schema in (properties.items() if isinstance(properties, dict) else ())
    ]
