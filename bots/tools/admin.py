import asyncio
import json
import time
import uuid
from typing import Any

from asgiref.sync import async_to_sync
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, JsonResponse
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from bots.admin_base import ModelAdmin
from bots.outbound import http
from bots.tools import functions
from bots.tools.endpoints import Endpoint
from bots.tools.forms import HttpToolForm, TrialForm
from bots.tools.models import HttpTool
from flows.engine.errors import StepError
from flows.engine.values import JsonObject

TRIAL_SECONDS = 30
SHOWN_CHARACTERS = 20_000


@admin.register(HttpTool)
class HttpToolAdmin(ModelAdmin):
    form = HttpToolForm
    list_display = ["name", "method", "url", "description"]
    search_fields = ["name", "description", "url"]
    list_after_template = "tools/python_tools.html"
    change_form_outer_after_template = "tools/trial.html"

    class Media:
        css = {"all": ["tools/editor.css"]}
        js = ["tools/editor.js"]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        tools = sorted(functions.registered.values(), key=lambda tool: tool.spec.name)
        return super().changelist_view(request, {**(extra_context or {}), "python_tools": tools})

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.trial_view))
        return [path("try/", view, name="tools_httptool_try"), *super().get_urls()]

    def trial_view(self, request: HttpRequest) -> JsonResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        form = TrialForm(request.POST)
        if not form.is_valid():
            problems = [f"{field.label}: {problem}" for field in form for problem in field.errors]
            return JsonResponse({"ok": False, "summary": "Not sent", "detail": "\n".join(problems)})
        arguments = {
            name.removeprefix("argument."): value
            for name, value in request.POST.items()
            if name.startswith("argument.") and value
        }
        return JsonResponse(async_to_sync(_try)(Endpoint(form.instance), arguments))


async def _try(endpoint: Endpoint, arguments: JsonObject) -> JsonObject:
    report: JsonObject = {"ok": False}
    try:
        call = await endpoint.request(arguments)
        report["request"] = call.subject + ("" if call.body is None else f"\n{_shown(call.body)}")
        began = time.monotonic()
        async with asyncio.timeout(TRIAL_SECONDS):
            response = await http.send(call, str(uuid.uuid4()))
    except StepError as error:
        return report | {"summary": f"Failed with {error.code}", "detail": error.message}
    except TimeoutError:
        return report | {"summary": "Failed with timeout", "detail": f"No answer in {TRIAL_SECONDS} seconds."}
    summary = f"{response.status} in {(time.monotonic() - began) * 1000:.0f} ms"
    return report | {"ok": True, "summary": summary, "detail": _shown(response.body) or "(No body)"}


def _shown(body: Any) -> str:
    text = body if isinstance(body, str) else json.dumps(body, indent=2, ensure_ascii=False)
    return text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "…"
