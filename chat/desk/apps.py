from django.apps import AppConfig
from django.core import checks


class DeskConfig(AppConfig):
    name = "chat.desk"
    label = "desk"

    def ready(self) -> None:
        # Models cannot be imported until the applications are loaded.
        from bots import background, home
        from chat.desk import inbox, stays, webhook
        from chat.desk.analytics import rollup

        background.job(rollup.keep_counting)
        background.job(stays.keep_up)
        background.job(webhook.keep_announcing)
        checks.register(webhook.check_settings)
        home.attention[:0] = [inbox.attention]
