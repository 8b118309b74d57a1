import sys
from importlib import import_module

from django.apps import AppConfig
from django.core import checks

from litebot.checks import check_settings

# DRF imports `requests` if it can, for its test client alone, and with it 8 MB of encoding detectors.
if "requests" not in sys.modules:
    sys.modules["requests"] = None  # type: ignore[assignment]
    import_module("rest_framework.compat")
    del sys.modules["requests"]


class LiteBotConfig(AppConfig):
    name = "litebot"

    def ready(self) -> None:
        checks.register(check_settings, "litebot")
