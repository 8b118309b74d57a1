"""The export file: the JSON that `POST /api/bots` takes, with a `formatVersion`."""

from flows.engine.values import Json, JsonObject

FORMAT_VERSION = 1
# What the server says about a stored bot. An import ignores them, so a GET can be posted back.
READ_ONLY = ("version", "liveVersion", "createdAt", "updatedAt", "warnings")
KEY_ORDER = (
    "formatVersion",
    "id",
    "name",
    "description",
    "provider",
    "model",
    "systemPrompt",
    "tools",
    "knowledgeBases",
    "mcpServers",
    "public",
    "allowedOrigins",
    "timeZone",
    "locale",
    "wording",
    "assist",
    "voiceRunsFlow",
    "metadata",
    "_visualFlow",
    "tests",
)


class ExportError(ValueError):
    """The content is not an export that this release can read."""


def is_graph(value: Json) -> bool:
    return isinstance(value, dict) and all(isinstance(value.get(key), list) for key in ("nodes", "edges"))


def export(bot: JsonObject) -> JsonObject:
    """`bot` as an export. The graph keeps its own key order, which users see in forms and requests."""
    content = {key: value for key, value in bot.items() if key not in READ_ONLY and value is not None}
    content["formatVersion"] = FORMAT_VERSION
    return {key: content[key] for key in KEY_ORDER if key in content} | content


def read(content: Json) -> JsonObject:
    """The bot in an export, without `formatVersion` and the read-only fields."""
    if not isinstance(content, dict):
        raise ExportError("An export is a JSON object.")
    version = content.get("formatVersion", FORMAT_VERSION)
    if type(version) is not int or version < 1:
        raise ExportError(f"formatVersion must be a whole number, such as {FORMAT_VERSION}.")
    if version > FORMAT_VERSION:
        raise ExportError(
            f"This export has formatVersion {version}, from a newer LiteBot; this one reads formatVersion "
            f"{FORMAT_VERSION}. Upgrade LiteBot to use it."
        )
    return {key: value for key, value in content.items() if key not in ("formatVersion", *READ_ONLY)}


def read_file(content: Json) -> JsonObject:
    """The bot in an export, or one made for a flow file, which holds only `nodes` and `edges`."""
    bot = read(content)
    if is_graph(bot):
        return {"name": "Untitled bot", "metadata": {"isVisualBuilder": True}, "_visualFlow": bot}
    if "_visualFlow" in bot and not (bot["_visualFlow"] is None or is_graph(bot["_visualFlow"])):
        raise ExportError("_visualFlow must be an object with the lists `nodes` and `edges`.")
    if "_visualFlow" not in bot and "name" not in bot:
        raise ExportError("This is neither a LiteBot export nor a flow with `nodes` and `edges`.")
    return bot
