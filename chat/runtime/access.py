"""Who may use which bot and session."""

from django.utils.crypto import constant_time_compare, salted_hmac

from bots import directory
from bots.models import Scope
from bots.refusals import Refusal
from chat.runtime.requests import ChatRequest, PreviewRequest, Visitor
from chat.runtime.sessions import LiveSession
from flows.engine.bot import BotSettings

SESSION_TOKEN_PREFIX = "lbs_"


def session_token(session: LiveSession) -> str:
    """Lets a browser into this one session. The seed keeps it from opening a later one of the same name."""
    signature = salted_hmac("session token", f"{session.state.seed}:{session.id}", algorithm="sha256")
    return SESSION_TOKEN_PREFIX + signature.hexdigest()


def unknown_session() -> Refusal:
    return Refusal(404, "unknown_session", "There is no such session. Send `botId` alone to open a new one.")


def sign_in_needed(what: str) -> Refusal:
    return Refusal(401, "not_authenticated", f"{what} needs a sign-in: send `Authorization: Bearer TOKEN`.")


def check_request(request: ChatRequest, visitor: Visitor) -> None:
    scope = visitor.caller.scope if visitor.caller else None
    if scope == Scope.EDITOR:
        return
    is_preview = isinstance(request, PreviewRequest)
    if scope is None and is_preview:
        raise sign_in_needed("A preview")
    if scope == Scope.VIEWER:
        raise Refusal(403, "forbidden", "A viewer may only read. Chatting needs an editor's or a chat token.")
    if request.trace or is_preview:
        raise Refusal(403, "forbidden", "Only an editor may ask for a trace or a preview.")
    if scope is None and (request.input is not None or request.variables is not None):
        raise Refusal(403, "forbidden", "Only a signed-in caller may send `input` or `variables`.")


def allows_origin(bot: BotSettings, origin: str | None) -> bool:
    return origin is None or origin in bot.allowed_origins or "*" in bot.allowed_origins


def may_use(bot: BotSettings, visitor: Visitor) -> bool:
    return visitor.caller is not None or (bot.public and allows_origin(bot, visitor.foreign_origin))


def check_bot(bot: BotSettings, visitor: Visitor) -> None:
    if visitor.caller is None:
        if not bot.public:
            raise sign_in_needed("This bot is not public, so it")
        _check_origin(bot, visitor)


async def check_session(session: LiveSession, visitor: Visitor, token: str | None) -> None:
    if visitor.caller and not (session.preview and visitor.caller.scope == Scope.CHAT):
        return
    bot = await directory.by_pk(session.first_bot) if session.first_bot else None
    if bot is None:
        raise unknown_session()
    if token is not None and constant_time_compare(token, session_token(session)):
        _check_origin(bot, visitor)
    elif session.private:
        raise sign_in_needed("Without its `sessionToken`, this session")
    else:
        check_bot(bot, visitor)


def _check_origin(bot: BotSettings, visitor: Visitor) -> None:
    if not allows_origin(bot, visitor.foreign_origin):
        message = f"Add {str(visitor.foreign_origin)[:200]} to this bot's allowedOrigins to embed it there."
        raise Refusal(403, "origin_not_allowed", message)
