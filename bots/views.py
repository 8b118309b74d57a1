"""The canvas page, and the answer to unknown API paths."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.csrf import csrf_exempt

from bots.access import can_edit
from bots.api.envelope import refused
from bots.models import Bot
from bots.refusals import Refusal


def canvas(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    if not settings.VISUAL_EDITOR:
        raise Http404("The visual builder is turned off.")
    bot = get_object_or_404(Bot.objects.active(), slug=slug) if slug else None
    return render(request, "builder.html", {"bot": bot, "can_edit": can_edit(request)})


@csrf_exempt
def unknown_route(request: HttpRequest) -> HttpResponse:
    hint = "Routes have no trailing slash." if request.path.endswith("/") else "/api/docs lists the routes."
    return refused(Refusal(404, "not_found", f"There is no route {request.path[:200]}. {hint}"))
