from django.apps import AppConfig


class ProvidersConfig(AppConfig):
    name = "bots.providers"
    verbose_name = "Models"

    def ready(self) -> None:
        # Models cannot be imported until the applications are loaded.
        from bots import cache, references
        from bots.providers import endpoints
        from bots.providers.models import Provider

        cache.watch(Provider)
        references.register("provider", endpoints.ready, endpoints.fix, endpoints.rows)
