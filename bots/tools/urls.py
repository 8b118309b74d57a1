from bots.api.conventions import router
from bots.tools.api import HttpToolViewSet

routes = router()
routes.register("api/tools", HttpToolViewSet)

urlpatterns = routes.urls
