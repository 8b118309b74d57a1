"""The server that `push` and `pull` talk to."""

from contextlib import suppress
from urllib.parse import quote

from django.core.management import CommandError

from bots.refusals import Refusal
from flows.engine.values import JsonObject
from litebot import environment

DEFAULT_URL = "http://127.0.0.1:3345"
# Publishing runs the bot's tests, which may take a minute.
TIMEOUT_SECONDS = 90


def server_url() -> str:
    return environment.text("LITEBOT_URL", DEFAULT_URL).rstrip("/")


def bot_path(bot_id: str) -> str:
    return f"/api/bots/{quote(bot_id, safe='')}"


def request(method: str, path: str, body: JsonObject | None = None) -> JsonObject:
    """The answer's `data`. Raises the server's Refusal."""
    import httpx2  # Slow to import.

    url, token = server_url(), environment.text("LITEBOT_TOKEN")
    if not (token and token.isascii() and token.isprintable()):
        raise CommandError("Set LITEBOT_TOKEN to an API token. `litebot token NAME` makes one on the server.")
    try:
        response = httpx2.request(
            method,
            url + path,
            json=body,
            headers={"Authorization": f"Bearer {token}"},
            timeout=TIMEOUT_SECONDS,
        )
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise CommandError(f"Cannot reach {url}: {str(error).rstrip('.')}. Check LITEBOT_URL.") from None
    if response.status_code == 401:
        raise CommandError(f"{url} does not accept LITEBOT_TOKEN. It may have been revoked.")
    with suppress(ValueError):
        match response.json():
            case {"success": True, "data": dict(data)}:
                return data
            case {"success": False, "error": {"code": str(code), "message": str(message)} as refused}:
                raise Refusal(response.status_code, code, message, issues=refused.get("issues", []))
    moved = f", pointing to {response.headers['location']}" if response.has_redirect_location else ""
    raise CommandError(
        f"{url} answered {response.status_code}{moved}, not as LiteBot does. Check LITEBOT_URL."
    )
