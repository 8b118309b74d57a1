"""What turns read on every request (bots, tokens, tools), kept in memory.

A change to a watched model drops everything: at once in this process, and within a second in the others,
which look at a stamp in the database. Changes are rare, so nothing finer is worth its bookkeeping.
"""

import threading
import time
import uuid
import weakref
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from django.db import transaction
from django.db.models import Model
from django.db.models.signals import m2m_changed, post_delete, post_save

from bots.database import in_database
from bots.models import CacheStamp

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

# Past the first age one caller looks at the stamp while the rest carry on; past the second, all do.
REFRESH_SECONDS = 0.5
STALE_SECONDS = 0.9
# A process can die between its commit and its stamp, so nothing is trusted for longer than this.
LIFETIME_SECONDS = 60

_caches: "weakref.WeakSet[Cached[Any, Any]]" = weakref.WeakSet()
_caches_lock = threading.Lock()


class _Stamp:
    value: uuid.UUID | None = None
    read_at = float("-inf")
    asked_at = float("-inf")
    dropped_at = float("-inf")

    def read(self) -> None:
        began = time.monotonic()
        value = CacheStamp.objects.values_list("value", flat=True).first()
        if value != self.value or began - self.dropped_at > LIFETIME_SECONDS:
            drop()
            self.value, self.dropped_at = value, began
        self.read_at = began


_stamp = _Stamp()


class Cached(Generic[K, V]):
    """Remembers what the synchronous `load` returns for up to `size` keys. Exceptions are not remembered."""

    def __init__(self, load: Callable[[K], V], size: int = 4096) -> None:
        self._load = load
        self._size = size
        self._values: dict[K, V] = {}
        with _caches_lock:
            _caches.add(self)

    async def get(self, key: K) -> V:
        now = time.monotonic()
        if now - _stamp.asked_at > REFRESH_SECONDS or now - _stamp.read_at > STALE_SECONDS:
            _stamp.asked_at = now
            await in_database(_stamp.read)
        # A drop replaces the dictionary, so a load that it overtakes is stored where nobody looks.
        values = self._values
        if key in values:
            return values[key]
        value = await in_database(self._load, key)
        if len(values) >= self._size:
            del values[next(iter(values))]
        values[key] = value
        return value


def drop(**_: Any) -> None:
    """Empties every cache of this process."""
    with _caches_lock:
        for cache in _caches:
            cache._values = {}


def changed(**_: Any) -> None:
    """Tells every process. Call it after a write that sends no signal, such as `QuerySet.update`."""
    transaction.on_commit(_announce)


def _announce() -> None:
    drop()
    stamp = CacheStamp(pk=1, value=uuid.uuid4())
    CacheStamp.objects.bulk_create(
        [stamp], update_conflicts=True, update_fields=["value"], unique_fields=["id"]
    )


def watch(*models: type[Model]) -> None:
    for model in models:
        for signal in (post_save, post_delete, m2m_changed):
            signal.connect(changed, sender=model)
