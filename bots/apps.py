from functools import partial

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class BotsConfig(AppConfig):
    name = "bots"

    def ready(self) -> None:
        # Models cannot be imported until the applications are loaded.
        from django.contrib.auth.models import Group, User
        from django.contrib.sessions.models import Session

        from bots import access, cache, references
        from bots.models import Bot, Token
        from flows.models import Flow

        cache.watch(Bot, Flow, Token, User, User.groups.through, Group, Session)
        post_migrate.connect(access.create_editors_group, sender=self)
        post_migrate.connect(cache.drop, sender=self)

        def ids(*is_flow: bool) -> list[str]:
            return [bot.slug for bot in Bot.objects.active() if bot.is_flow in is_flow]

        def describe() -> list[dict[str, object]]:
            return [{"id": bot.slug, "name": bot.name, "isFlow": bot.is_flow} for bot in Bot.objects.active()]

        fix = "Create it under Bots, or choose another."
        references.register("bot", partial(ids, True, False), fix, describe)
        references.register("flowBot", partial(ids, True), fix)
        references.register("promptBot", partial(ids, False), fix)
        references.register(
            "group", lambda: Group.objects.values_list("name", flat=True), "Add it under Groups."
        )
