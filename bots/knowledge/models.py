"""Knowledge bases, their documents, and what search reads."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class KnowledgeBase(models.Model):
    slug = models.SlugField(
        "id", max_length=100, unique=True, help_text="Bots and flows refer to it by this."
    )
    name = models.CharField(max_length=200)
    # Moves when vectors come or documents go, which tells every process to refresh those it has in memory.
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name


class Document(models.Model):
    """One upload. Without a base it is invisible: either still arriving, or removed and not yet erased."""

    class Status(models.TextChoices):
        INDEXING = "indexing"
        READY = "ready"
        FAILED = "failed"

    base = models.ForeignKey(KnowledgeBase, models.SET_NULL, null=True, related_name="documents")
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    status = models.CharField(max_length=10, choices=Status, default=Status.INDEXING, db_index=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    # Indexing resumes from these.
    chunk_count = models.PositiveIntegerField(default=0)
    stored = models.PositiveIntegerField(default=0)
    embedded = models.PositiveIntegerField(default=0)
    embedded_with = models.CharField(max_length=40, blank=True)

    lease = models.UUIDField(null=True)
    leased_until = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["base", "name"], name="one_document_for_a_name")]

    def __str__(self) -> str:
        return self.name

    def content(self) -> bytes:
        return b"".join(self.parts.values_list("content", flat=True))

    @property
    def progress(self) -> int:
        """In percent. Embedding takes about four times as long as all that comes before it."""
        if self.status != self.Status.INDEXING:
            return 100
        weight = 0 if settings.EMBEDDINGS == "none" else 4
        return 99 * (self.stored + weight * self.embedded) // ((1 + weight) * max(self.chunk_count, 1))

    @property
    def has_vectors(self) -> bool:
        return 0 < self.chunk_count == self.embedded


class FilePart(models.Model):
    """The uploaded bytes, in parts so that no write keeps SQLite's lock from a turn for long."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="parts")
    content = models.BinaryField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Part of document {self.document_id}"


class Chunk(models.Model):
    document = models.ForeignKey(Document, models.CASCADE, related_name="chunks", db_index=False)
    # The key of the base, which outlives the base until the chunk is erased.
    base = models.BigIntegerField()
    position = models.PositiveIntegerField()
    page = models.PositiveIntegerField(null=True)
    text = models.TextField()
    terms = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "position"], name="one_chunk_at_a_position")
        ]

    def __str__(self) -> str:
        return self.text[:50]


class Term(models.Model):
    """In how many of a base's chunks a term stands. The key holds both: see `keywords.key`."""

    count = models.BigIntegerField()

    def __str__(self) -> str:
        return str(self.pk)


class Vector(models.Model):
    """A chunk's embedding. With pgvector it is in a further column, and `values` is empty."""

    chunk = models.OneToOneField(Chunk, models.CASCADE)
    base = models.BigIntegerField()
    document = models.BigIntegerField()
    model = models.CharField(max_length=40)
    values = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["base", "model", "id"])]

    def __str__(self) -> str:
        return f"Vector of chunk {self.chunk_id}"
