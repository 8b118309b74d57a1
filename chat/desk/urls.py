from bots.api.conventions import router
from chat.desk.api.bots import BotReportViewSet
from chat.desk.api.inbox import ApprovalViewSet, InboxViewSet
from chat.desk.api.sessions import SessionViewSet

routes = router()
routes.register("api/sessions", SessionViewSet)
routes.register("api/approvals", ApprovalViewSet, basename="approval")
routes.register("api/inbox", InboxViewSet, basename="inbox")
routes.register("api/bots", BotReportViewSet, basename="bot-report")

urlpatterns = routes.urls
