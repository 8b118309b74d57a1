from django.contrib import admin
from django.urls import path, re_path
from django.views.generic import RedirectView, TemplateView

from bots import views
from bots.api.bots import BotViewSet
from bots.api.builder import BuilderViewSet
from bots.api.conventions import router
from bots.api.schema import SchemaView

routes = router()
routes.register("api/bots", BotViewSet)
routes.register("api/visual-builder", BuilderViewSet, basename="visual-builder")

canvas = admin.site.admin_view(views.canvas)

urlpatterns = [
    *routes.urls,
    path("api/schema", SchemaView.as_view(), name="api-schema"),
    path("api/docs", TemplateView.as_view(template_name="bots/api_docs.html"), name="api-docs"),
    # The project includes this module after every other application's routes.
    re_path(r"^api/", views.unknown_route),
    path("admin/builder/", canvas, name="builder"),
    path("admin/builder/<slug:slug>/", canvas, name="builder"),
    path("", RedirectView.as_view(pattern_name="admin:index")),
]
