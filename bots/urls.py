from bots.api.bots import BotViewSet
from bots.api.conventions import router

routes = router()
routes.register("api/bots", BotViewSet)

urlpatterns = [*routes.urls]
