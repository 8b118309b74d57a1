"""A JSON column that gives back exactly what it was given."""

import json
from typing import Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper


class ExactJSONField(models.JSONField):
    """Stored as text: PostgreSQL's jsonb sorts keys, rewrites numbers and refuses NUL.

    The price is that queries cannot look inside the value.
    """

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        return "text"

    def get_db_prep_value(self, value: Any, connection: BaseDatabaseWrapper, prepared: bool = False) -> str:
        return json.dumps(value, cls=self.encoder, separators=(",", ":"))
