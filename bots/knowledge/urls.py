from bots.api.conventions import router
from bots.knowledge.api import DocumentViewSet, KnowledgeBaseViewSet

routes = router()
routes.register("api/knowledge-bases", KnowledgeBaseViewSet)
routes.register(r"api/knowledge-bases/(?P<id>[\w-]+)/documents", DocumentViewSet)

urlpatterns = routes.urls
