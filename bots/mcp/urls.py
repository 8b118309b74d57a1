from bots.api.conventions import router
from bots.mcp.api import McpServerViewSet

routes = router()
routes.register("api/mcp-servers", McpServerViewSet)

urlpatterns = routes.urls
