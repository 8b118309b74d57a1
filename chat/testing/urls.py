from django.urls import path

from bots.api.conventions import router
from chat.testing.api import FlowTestViewSet, ReplayViewSet

routes = router()
routes.register("api/flow-tests", FlowTestViewSet, basename="flow-test")

urlpatterns = [*routes.urls, path("api/bots/<str:botId>/replay", ReplayViewSet.as_view({"post": "replay"}))]
