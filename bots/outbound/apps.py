from django.apps import AppConfig


class OutboundConfig(AppConfig):
    name = "bots.outbound"
    verbose_name = "Outside calls"

    def ready(self) -> None:
        # These need the models, which exist only by now.
        from bots import cache, references
        from bots.outbound.models import Secret

        cache.watch(Secret)
        references.register(
            "secret",
            lambda: Secret.objects.values_list("name", flat=True),
            "Add it under Secrets in the admin.",
            lambda: Secret.objects.values("name"),
        )
