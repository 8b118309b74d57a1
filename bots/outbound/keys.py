"""Text that is encrypted in the database."""

import base64
from functools import lru_cache
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.db import models
from django.utils.crypto import salted_hmac


@lru_cache(4)
def _cipher_for(*keys: str) -> MultiFernet:
    derived = (salted_hmac("litebot.encrypted-field", "", key, algorithm="sha256").digest() for key in keys)
    return MultiFernet(Fernet(base64.urlsafe_b64encode(key)) for key in derived)


def _cipher() -> MultiFernet:
    return _cipher_for(settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)


class Unreadable(str):
    """A value that no current key decrypts. It reads as empty, and saving it keeps what was stored."""

    stored: str


class EncryptedField(models.TextField):
    """Encrypts with `SECRET_KEY`, and decrypts with that or any of `SECRET_KEY_FALLBACKS`."""

    def from_db_value(self, stored: str | None, *_: Any) -> str | None:
        if not stored:
            return stored
        try:
            return _cipher().decrypt(stored).decode()
        except InvalidToken:
            value = Unreadable()
            value.stored = stored
            return value

    def get_prep_value(self, value: str | None) -> str | None:
        if isinstance(value, Unreadable):
            return value.stored
        return value and _cipher().encrypt(value.encode()).decode()
