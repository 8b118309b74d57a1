from django.contrib import admin
from django.urls import include, path

from litebot import flow_schema

APPLICATIONS = [
    "bots.tools",
    "bots.outbound",
    "bots.knowledge",
    "bots.mcp",
    "chat.testing",
    "chat.desk",
    "chat.transports",
    "bots",
]

urlpatterns = [
    path("api/visual-builder/schema", flow_schema.view),
    *(path("", include(f"{application}.urls")) for application in APPLICATIONS),
    path("admin/", admin.site.urls),
]
