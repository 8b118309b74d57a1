"""Files that can become a bot: LiteBot's own, and other products'."""

from flows import exports
from flows.engine.limits import Limits
from flows.engine.scripts import Scripts
from flows.engine.values import Json, JsonObject
from flows.importers import typebot


def read(content: Json, scripts: Scripts, limits: Limits) -> tuple[JsonObject, list[str]]:
    """The bot, and notes on what was approximated or left out. Runs nothing. Raises ExportError."""
    if typebot.is_export(content):
        return typebot.convert(content, scripts, limits)
    return exports.read_file(content), []
