"""Adding and removing documents. Both hold at once; the slow part follows in `indexing`."""

import time
import unicodedata
from uuid import uuid4

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from bots.knowledge import indexing, leases
from bots.knowledge.models import Document, FilePart, KnowledgeBase
from bots.refusals import Refusal

PART_BYTES = 2**20


def add_document(base: KnowledgeBase, name: str, content: bytes) -> Document:
    """Stores the file for indexing, in place of any document of that name."""
    check_size(name, len(content))
    # macOS spells accented letters in two parts, and that is still the same name.
    name = unicodedata.normalize("NFC", name)[-255:]
    document = Document.objects.create(
        name=name, size=len(content), lease=uuid4(), leased_until=timezone.now() + 4 * leases.LEASE
    )
    for start in range(0, len(content), PART_BYTES):
        if start:
            time.sleep(indexing.PAUSE_SECONDS)
        with leases.writing(document):
            FilePart.objects.create(document=document, content=content[start : start + PART_BYTES])
    with transaction.atomic():
        remove_documents(base, base.documents.filter(name=name))
        leases.update(document, base=base)
        leases.release(document)
    document.base = base
    return document


def add_upload(base: KnowledgeBase, file: UploadedFile) -> Document:
    name = str(file.name)
    check_size(name, file.size or 0)
    return add_document(base, name, file.read())


def remove_documents(base: KnowledgeBase, documents: QuerySet[Document]) -> None:
    """Hides them from search, and takes them from whoever is indexing them."""
    with transaction.atomic():
        # Also the lock that keeps two uploads of one name apart.
        if not KnowledgeBase.objects.filter(pk=base.pk).update(updated_at=timezone.now()):
            raise Refusal(404, "not_found", f'The knowledge base "{base.slug}" has been deleted.')
        documents.update(base=None, lease=None, leased_until=timezone.now())
        transaction.on_commit(indexing.wake)


def check_size(name: str, size: int) -> None:
    if size > settings.LIMITS.document_bytes:
        limit = settings.LIMITS.describe("document_bytes")
        raise Refusal(413, "too_large", f'"{name}" has {size:,} bytes; {limit}.')
