from importlib import import_module

from django.apps import AppConfig
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured


class ToolsConfig(AppConfig):
    name = "bots.tools"

    def ready(self) -> None:
        # These need the models, which exist only by now.
        from bots import cache, references
        from bots.tools import registry

        cache.watch(self.get_model("HttpTool"))
        references.register(
            "tool",
            lambda: [spec.name for spec in registry.specs()],
            registry.FIX,
            lambda: [
                {"name": spec.name, "description": spec.description, "parameters": spec.parameters}
                for spec in registry.specs()
            ],
        )
        load_plugins()


def load_plugins() -> None:
    for module in settings.PLUGINS:
        try:
            import_module(module)
        except Exception as error:
            absent = isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}.")
            hint = " Give a module's name, without .py, and put its folder on PYTHONPATH." if absent else ""
            raise ImproperlyConfigured(
                f'The plug-in "{module}" in LITEBOT_PLUGINS cannot be imported: '
                f"{type(error).__name__}: {error}.{hint}"
            ) from error
