"""The ASGI application. Turns are served ahead of Django, whose request cycle costs several turns' time."""

import os
import re
import sys

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "litebot.settings")

from django.core.asgi import get_asgi_application

django_application = get_asgi_application()


from chat.transports import health, http, pages, socket  # noqa: E402
from chat.transports.consumers import Receive, Send  # noqa: E402
from chat.transports.gate import Scope  # noqa: E402
from chat.transports.mcp.consumer import McpConsumer  # noqa: E402
from chat.transports.openai import consumers as openai  # noqa: E402
from chat.transports.voice.socket import VoiceSocket  # noqa: E402
from litebot import lifecycle  # noqa: E402

HTTP_ROUTES = {
    "/api/chat": http.ChatConsumer.as_asgi(),
    "/api/chat/preview": http.PreviewConsumer.as_asgi(),
    "/healthz": health.HealthConsumer.as_asgi(),
    "/metrics": health.MetricsConsumer.as_asgi(),
    "/mcp": McpConsumer.as_asgi(),
    "/mcp/": McpConsumer.as_asgi(),
    "/v1/chat/completions": openai.CompletionsConsumer.as_asgi(),
    "/v1/models": openai.ModelsConsumer.as_asgi(),
}
SOCKET_ROUTES = {
    "/chat": socket.ChatSocket.as_asgi(),
    "/voice": VoiceSocket.as_asgi(),
}
# Tried in order, for a path that is not among the exact ones.
HTTP_PATTERNS = [
    (re.compile(r"/api/chat/bots/[^/]*"), pages.BotConsumer.as_asgi()),
    (re.compile(r"/api/chat/(?P<sessionId>[^/]+)/messages"), http.TranscriptConsumer.as_asgi()),
    (re.compile(r"/v1/models/.*", re.DOTALL), HTTP_ROUTES["/v1/models"]),
    (re.compile(r"/v1/.*", re.DOTALL), openai.UnknownRouteConsumer.as_asgi()),
]


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "lifespan":
        await lifecycle.lifespan(receive, send)
    elif scope["type"] == "websocket":
        await SOCKET_ROUTES.get(scope["path"], refuse_socket)(scope, receive, send)
    elif route := HTTP_ROUTES.get(scope["path"]):
        await route(scope, receive, send)
    else:
        for pattern, route in HTTP_PATTERNS:
            if found := pattern.fullmatch(scope["path"]):
                await route(scope | {"url_route": {"kwargs": found.groupdict()}}, receive, send)
                return
        await django_application(scope, receive, send)  # type: ignore[arg-type]


async def refuse_socket(scope: Scope, receive: Receive, send: Send) -> None:
    await receive()
    await send({"type": "websocket.close"})


if "daphne.server" in sys.modules:
    lifecycle.attach_to_daphne()
