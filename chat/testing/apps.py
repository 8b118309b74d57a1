from django.apps import AppConfig
from django.db.models.signals import pre_save


class TestingConfig(AppConfig):
    name = "chat.testing"

    def ready(self) -> None:
        # Models cannot be imported until the applications are loaded.
        from bots import publishing
        from bots.models import Bot
        from chat.testing import guards

        pre_save.connect(guards.require_readable_tests, sender=Bot)
        publishing.checks.append(guards.require_passing_tests)
