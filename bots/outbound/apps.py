from django.apps import AppConfig

from bots.outbound.addresses import allow_list


class OutboundConfig(AppConfig):
    name = "bots.outbound"
    verbose_name = "Outside calls"

    def ready(self) -> None:
        # These need the models, which exist only by now.
        from bots import cache, references
        from bots.outbound.models import Secret

        def names() -> list[str]:
            return list(Secret.objects.values_list("name", flat=True))

        allow_list()  # So that a mistake in the setting shows at start-up.
        cache.watch(Secret)
        references.register(
            "secret",
            names,
            "Add it under Secrets in the admin.",
            lambda: [{"name": name} for name in names()],
        )
