"""The admin's look and its sidebar. The settings import this, so it cannot import models."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

# Sections of (title, icon, the model's name in admin URLs).
SECTIONS = {
    "": [("Bots", "smart_toy", "bots_bot")],
    "Desk": [
        ("Inbox", "inbox", "desk_inboxitem"),
        ("Conversations", "forum", "desk_conversation"),
        ("Results", "table_chart", "desk_result"),
        ("Analytics", "monitoring", "desk_botanalytics"),
    ],
    "Resources": [
        ("Tools", "build", "tools_httptool"),
        ("Knowledge", "menu_book", "knowledge_knowledgebase"),
        ("MCP servers", "hub", "mcp_mcpserver"),
        ("Providers", "neurology", "providers_provider"),
        ("Secrets", "lock", "outbound_secret"),
    ],
    "Access": [
        ("Tokens", "key", "bots_token"),
        ("Users", "person", "auth_user"),
        ("Groups", "group", "auth_group"),
    ],
}
INDIGO = {
    "50": "#eef2ff",
    "100": "#e0e7ff",
    "200": "#c7d2fe",
    "300": "#a5b4fc",
    "400": "#9aa4fb",
    "500": "#818cf8",
    "600": "#4f46e5",
    "700": "#4338ca",
    "800": "#3730a3",
    "900": "#312e81",
    "950": "#1e1b4b",
}


def navigation(request: HttpRequest) -> list[dict[str, Any]]:
    sections: dict[str, list[dict[str, str]]] = {title: [] for title in SECTIONS}
    sections[""].append({"title": "Home", "icon": "home", "link": reverse("admin:index")})
    for section, entries in SECTIONS.items():
        for title, icon, model in entries:
            if request.user.is_superuser or not model.startswith("auth_"):
                link = reverse(f"admin:{model}_changelist")
                sections[section].append({"title": title, "icon": icon, "link": link})
    sections["Access"].append({"title": "API reference", "icon": "api", "link": reverse("api-docs")})
    return [{"title": title, "items": items} for title, items in sections.items()]


UNFOLD = {
    "SITE_TITLE": "LiteBot",
    "SITE_HEADER": "LiteBot",
    "SITE_SYMBOL": "conversion_path",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda request: f"{settings.STATIC_URL}chat/icon.svg"}],
    "SHOW_VIEW_ON_SITE": False,
    "COLORS": {"primary": INDIGO},
    "STYLES": [lambda request: f"{settings.STATIC_URL}admin.css"],
    "SCRIPTS": [lambda request: f"{settings.STATIC_URL}admin.js"],
    "LOGIN": {"form": "bots.login.LoginForm"},
    "DASHBOARD_CALLBACK": "bots.home.dashboard",
    "SIDEBAR": {"navigation": navigation},
}
