"""The secret key, which signs sign-ins and encrypts stored secrets."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

KEY_FILE = "secret.key"


def stored_key(folder: Path) -> str:
    """The folder's key, made on first use."""
    path = folder / KEY_FILE
    if not path.exists():
        _create(path)
    if key := path.read_text().strip():
        return key
    raise ImproperlyConfigured(f"{path} is empty. Put back the one from a backup.")


def _create(path: Path) -> None:
    # A link appears whole and never replaces a file, so processes that start together agree on one key.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(secrets.token_urlsafe(48))
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)
