from bots.api.conventions import router
from bots.outbound.api import SecretViewSet

routes = router()
routes.register("api/secrets", SecretViewSet)

urlpatterns = routes.urls
