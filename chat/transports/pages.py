"""The chat page, the widget's script, and what the widget needs to know about a bot."""

import asyncio
import json
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page, require_safe

from bots import directory
from bots.access import caller_for_cookie
from bots.models import Scope
from chat.runtime import access, routing, turns
from chat.runtime.requests import SessionRequest, Visitor, parse
from chat.transports.consumers import HttpConsumer
from chat.transports.voice import speech
from flows.engine.bot import BotSettings

STRINGS = Path(__file__).with_name("strings")

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)


@require_safe
@never_cache
async def chat_page(request: HttpRequest, bot_id: str) -> HttpResponse:
    bot = await directory.find(bot_id)
    if bot is None:
        return _page(request, 404, problem="There is no bot at this address.")
    if not bot.public:
        caller = await caller_for_cookie(request.COOKIES.get(settings.SESSION_COOKIE_NAME, ""))
        if caller is None:
            return redirect_to_login(request.path, "admin:login")
        if caller.scope != Scope.EDITOR:
            return _page(request, 403, problem="This bot is not public, so only editors may chat with it.")
    return _page(request, 200, bot=bot)


def _page(request: HttpRequest, status: int, **context: object) -> HttpResponse:
    response = render(request, "chat/page.html", context, status=status)
    response["Content-Security-Policy"] = POLICY
    return response


@require_safe
@cache_control(public=True, max_age=300)
@gzip_page
@conditional_page
def widget_script(request: HttpRequest) -> HttpResponse:
    script = (settings.ASSETS / "static/chat/widget.js").read_bytes()
    for_any_site = {"Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin"}
    return HttpResponse(script, content_type="text/javascript; charset=utf-8", headers=for_any_site)


class BotConsumer(HttpConsumer):
    """GET /api/chat/bots/ID, for whoever may chat with that bot."""

    method = "GET"

    async def handle(self, body: bytes) -> None:
        visitor = await self.gate.visitor()
        bot = await self.admit(self.scope["path"].rpartition("/")[2], visitor)
        strings, direction = await asyncio.to_thread(_interface, bot.locale)
        joins = speech.joins_text_sessions(bot)
        data = {
            "id": bot.id,
            "name": bot.name,
            "description": bot.description,
            "locale": bot.locale,
            "timeZone": bot.time_zone,
            "direction": direction,
            "strings": strings,
            # A session token opens no second session, so it is no use for a call that needs its own.
            "voice": speech.is_on() and (joins or access.may_use(bot, visitor)),
            "voiceJoinsSession": joins,
            "maxMessageCharacters": settings.LIMITS.message_characters,
        }
        await self.send_json(200, {"success": True, "data": data}, (b"cache-control", b"no-store"))

    async def admit(self, bot_id: str, visitor: Visitor) -> BotSettings:
        bot = await directory.find(bot_id)
        if bot and self.gate.session_token:
            query = parse(dict(parse_qsl(self.scope["query_string"].decode("latin-1"))), SessionRequest)
            session = await turns.admit(query.session_id, visitor, self.gate.session_token)
            if bot.pk == session.first_bot:
                return bot
        return await routing.first_bot(bot_id, None, visitor)


@cache
def _interface(tag: str) -> tuple[dict[str, str], str]:
    """The interface strings and the direction of writing for a locale."""
    from babel import Locale

    locale = Locale.parse(tag, sep="-")
    files = [STRINGS / f"{language}.json" for language in ("en", locale.language)]
    strings = {key: text for f in files if f.exists() for key, text in json.loads(f.read_bytes()).items()}
    return strings, locale.text_direction
