from typing import Any

from asgiref.sync import async_to_sync
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.validators import UniqueValidator

from bots.api.conventions import ResourceViewSet, checked
from bots.knowledge.documents import add_upload, check_size, remove_documents
from bots.knowledge.models import Document, KnowledgeBase
from bots.knowledge.search import MAX_TOP_K, search
from bots.refusals import Refusal
from flows.engine.calls import SearchCall


class KnowledgeBaseSerializer(serializers.ModelSerializer):
    id = serializers.SlugField(
        source="slug", max_length=100, validators=[UniqueValidator(KnowledgeBase.objects.all())]
    )

    class Meta:
        model = KnowledgeBase
        fields = ["id", "name"]
        extra_kwargs = {"name": {"required": False}}

    def create(self, validated_data: dict[str, Any]) -> KnowledgeBase:
        return super().create({"name": validated_data["slug"], **validated_data})


class DocumentSerializer(serializers.ModelSerializer):
    progress = serializers.IntegerField(help_text="In percent.")
    chunks = serializers.IntegerField(source="chunk_count")
    embedded = serializers.BooleanField(source="has_vectors", help_text="If not, only keywords find it.")
    createdAt = serializers.DateTimeField(source="created_at")

    class Meta:
        model = Document
        fields = ["id", "name", "status", "error", "progress", "size", "chunks", "embedded", "createdAt"]


class UploadSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)


class QuerySerializer(serializers.Serializer):
    query = serializers.CharField(allow_blank=True)
    topK = serializers.IntegerField(min_value=1, max_value=MAX_TOP_K, default=4)


class PassageSerializer(serializers.Serializer):
    text = serializers.CharField()
    document = serializers.CharField()
    page = serializers.IntegerField(allow_null=True)
    score = serializers.FloatField()


class KnowledgeBaseViewSet(ResourceViewSet):
    """Collections of documents that bots and flows search."""

    queryset = KnowledgeBase.objects.all()
    serializer_class = KnowledgeBaseSerializer
    lookup_field = "slug"
    lookup_url_kwarg = "id"
    viewer_actions = ("search",)

    @extend_schema(request=QuerySerializer, responses=PassageSerializer(many=True))
    @action(detail=True, methods=["post"], pagination_class=None)
    def search(self, request: Request, id: str) -> Response:
        """The passages that best answer a query; none if nothing is relevant."""
        base = self.get_object()
        asked = checked(QuerySerializer, request.data)
        call = SearchCall([base.slug], asked["query"], asked["topK"])
        return Response(PassageSerializer(async_to_sync(search)(call), many=True).data)


class DocumentViewSet(viewsets.ReadOnlyModelViewSet):
    """The files in a knowledge base."""

    queryset = Document.objects.none()
    serializer_class = DocumentSerializer
    parser_classes = [parsers.MultiPartParser]
    lookup_url_kwarg = "document"
    lookup_value_regex = r"\d{1,18}"

    def base(self) -> KnowledgeBase:
        return get_object_or_404(KnowledgeBase, slug=self.kwargs["id"])

    def get_queryset(self) -> QuerySet[Document]:
        return self.base().documents.all()

    @extend_schema(request=UploadSerializer, responses={201: DocumentSerializer})
    def create(self, request: Request, id: str) -> Response:
        """Replaces any document of the same name. Indexing follows in the background."""
        base = self.base()
        files = request.FILES.getlist("file") if request.content_type.startswith("multipart/") else []
        if len(files) != 1:
            # The server drops the end of a body that is far too large, and with it the file.
            check_size("The upload", int(request.META.get("CONTENT_LENGTH") or 0))
            raise Refusal(
                400, "invalid_request", "Send one multipart `file`, as with curl -F file=@guide.pdf."
            )
        return Response(DocumentSerializer(add_upload(base, files[0])).data, status=201)

    @extend_schema(responses={200: None})
    def destroy(self, request: Request, id: str, document: str) -> Response:
        remove_documents(self.base(), self.get_queryset().filter(pk=self.get_object().pk))
        return Response(None)
