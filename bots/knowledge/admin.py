import io
from collections.abc import Callable
from typing import Any

from asgiref.sync import async_to_sync
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Case, Count, Q, QuerySet, When
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from bots.admin_base import ModelAdmin
from bots.knowledge import embeddings
from bots.knowledge.documents import add_upload, remove_documents
from bots.knowledge.models import Document, KnowledgeBase
from bots.knowledge.search import search
from bots.refusals import Refusal
from flows.engine.calls import SearchCall

Status = Document.Status
DOCUMENTS_PAGE = "admin:knowledge_knowledgebase_documents"


@admin.register(KnowledgeBase)
class KnowledgeBaseAdmin(ModelAdmin):
    fields = ["name", "slug"]
    list_display = ["link", "slug", "contents"]
    list_display_links = None
    search_fields = ["name", "slug"]

    def get_prepopulated_fields(self, request: HttpRequest, obj: KnowledgeBase | None = None) -> Any:
        return {} if obj else {"slug": ["name"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[KnowledgeBase]:
        counts = {status: Count("documents", filter=Q(documents__status=status)) for status in Status.values}
        return super().get_queryset(request).annotate(**counts)

    @admin.display(description="Name", ordering="name")
    def link(self, base: KnowledgeBase) -> str:
        return format_html(
            '<a class="lb-title" href="{}">{}</a>', reverse(DOCUMENTS_PAGE, args=[base.pk]), base
        )

    @admin.display(description="Documents")
    def contents(self, base: KnowledgeBase) -> str:
        counts = {status: getattr(base, status) for status in Status.values}
        return ", ".join(f"{count:,} {status}" for status, count in counts.items() if count) or "None yet"

    def response_post_save_add(self, request: HttpRequest, obj: KnowledgeBase) -> Any:
        return redirect(DOCUMENTS_PAGE, obj.pk)

    response_post_save_change = response_post_save_add

    def get_urls(self) -> list[URLPattern]:
        def route(address: str, view: Callable[..., Any], name: str) -> URLPattern:
            return path(address, self.admin_site.admin_view(view), name=f"knowledge_knowledgebase_{name}")

        return [
            route("<int:pk>/documents/", self.documents_view, "documents"),
            route("<int:pk>/documents/<int:document>/", self.download_view, "download"),
            *super().get_urls(),
        ]

    def documents_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        base = get_object_or_404(self.get_queryset(request), pk=pk)
        may_change = self.has_change_permission(request)
        if request.method == "POST":
            if not may_change:
                raise PermissionDenied
            _change(request, base)
            return redirect(request.get_full_path())
        attention_first = Case(When(status=Status.READY, then=1), default=0)
        documents = Paginator(base.documents.order_by(attention_first, "name"), 50)
        context = {
            "base": base,
            "summary": self.contents(base),
            "documents": documents.get_page(request.GET.get("page")),
            "may_change": may_change,
            "wants_vectors": embeddings.enabled(),
        }
        if "progress" in request.GET:
            return TemplateResponse(request, "admin/knowledge/list.html", context)
        query = request.GET.get("q", "").strip()
        context |= {
            **self.admin_site.each_context(request),
            "title": base.name,
            "opts": self.opts,
            "original": base,
            "query": query,
            "passages": async_to_sync(search)(SearchCall([base.slug], query, 5)) if query else [],
        }
        return TemplateResponse(request, "admin/knowledge/documents.html", context)

    def download_view(self, request: HttpRequest, pk: int, document: int) -> FileResponse:
        found = get_object_or_404(Document, base=pk, pk=document)
        content = io.BytesIO(found.content())
        return FileResponse(
            content, as_attachment=True, filename=found.name, content_type="application/octet-stream"
        )


def _change(request: HttpRequest, base: KnowledgeBase) -> None:
    if (unwanted := request.POST.get("remove", "")).isdecimal():
        remove_documents(base, base.documents.filter(pk=unwanted[:18]))
    for file in request.FILES.getlist("files"):
        try:
            add_upload(base, file)
        except Refusal as refusal:
            messages.error(request, refusal.message)
