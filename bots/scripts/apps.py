from django.apps import AppConfig
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from flows.engine.limits import MEGABYTE


class ScriptsConfig(AppConfig):
    name = "bots.scripts"

    def ready(self) -> None:
        # To the kernel and to QuickJS, a limit of zero means none at all.
        if not 0.01 <= settings.LIMITS.script_seconds <= 3600:
            raise ImproperlyConfigured("LITEBOT_MAX_SCRIPT_SECONDS must be between 0.01 and 3600.")
        if not MEGABYTE <= settings.LIMITS.script_bytes < 2048 * MEGABYTE:
            raise ImproperlyConfigured(
                f"LITEBOT_MAX_SCRIPT_BYTES counts bytes, from {MEGABYTE} (1 MB) to just under 2 GB."
            )
