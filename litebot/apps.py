from django.apps import AppConfig
from django.core import checks

from litebot.checks import check_settings


class LiteBotConfig(AppConfig):
    name = "litebot"

    def ready(self) -> None:
        checks.register(check_settings, "litebot")
