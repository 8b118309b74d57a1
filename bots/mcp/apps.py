from django.apps import AppConfig
from django.core import checks


class McpConfig(AppConfig):
    name = "bots.mcp"
    verbose_name = "MCP"

    def ready(self) -> None:
        # Models cannot be imported until the applications are loaded.
        from bots import cache, references
        from bots.mcp import configured, servers
        from bots.mcp.models import McpServer

        cache.watch(McpServer)
        checks.register(configured.check_file)
        references.register(
            "mcpServer", servers.everyone, servers.FIX, lambda: [{"id": id} for id in servers.everyone()]
        )
