import asyncio
import time
import uuid
from typing import Any

from asgiref.sync import async_to_sync
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from bots.admin_base import ModelAdmin
from bots.providers import endpoints
from bots.providers.complete import complete
from bots.providers.forms import ProviderForm
from bots.providers.kinds import BUILT_IN
from bots.providers.models import Provider
from flows.engine.calls import ModelCall, ModelMessage
from flows.engine.errors import StepError

TEST_SECONDS = 30


@admin.register(Provider)
class ProviderAdmin(ModelAdmin):
    form = ProviderForm
    list_display = ["name", "kind", "url", "default_model", "key_state"]
    list_before_template = "admin/providers/status.html"

    def get_fields(self, request: HttpRequest, obj: Provider | None = None) -> list[Any]:
        key = "api_key" if self.has_change_permission(request, obj) else "key_state"
        return ["name", "kind", "url", key, "default_model"]

    @admin.display(description="API key")
    def key_state(self, provider: Provider) -> str:
        if not provider.has_its_key:
            return "Stored under another secret key: enter it again"
        return "Stored" if provider.key else "None"

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        ready = endpoints.ready()
        status = {
            "ready": ready.values(),
            "missing": {name: kind for name, kind in BUILT_IN.items() if name not in ready},
            "may_test": self.has_change_permission(request),
        }
        return super().changelist_view(request, status | (extra_context or {}))

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.test_view))
        return [path("test/", view, name="providers_provider_test"), *super().get_urls()]

    def test_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        name, model = request.POST.get("name", ""), request.POST.get("model", "").strip()
        try:
            messages.success(request, async_to_sync(_try)(name, model))
        except StepError as error:
            messages.error(request, error.message)
        except TimeoutError:
            messages.error(request, f'The provider "{name}" did not answer within {TEST_SECONDS} seconds.')
        return redirect("admin:providers_provider_changelist")


async def _try(name: str, model: str) -> str:
    call = ModelCall(name, model, "", messages=[ModelMessage("user", "Say hello in five words.")])
    began = time.monotonic()
    async with asyncio.timeout(TEST_SECONDS):
        reply = await complete(call, str(uuid.uuid4()))
    seconds = time.monotonic() - began
    return f'The provider "{name}" works. It answered in {seconds:.1f} s: {Truncator(reply.text).chars(120)}'
