"""The export file: the JSON that `POST /api/bots` takes, with a `formatVersion`."""

import json
import re
from collections import Counter

from flows import decoding
from flows.engine.values import Json, JsonObject

FORMAT_VERSION = 1
# What the server says about a stored bot. An import ignores them, so a GET can be posted back.
READ_ONLY = ("version", "liveVersion", "createdAt", "updatedAt", "warnings")
KEY_ORDER = (
    "$schema",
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
_NODE_ORDER = ("id", "type", "position", "data")
_EDGE_ORDER = ("id", "source", "sourceHandle", "target")
_STRING_OR_NON_NUMBER = re.compile(r'"(?:[^"\\]|\\.)*+"|(NaN|Infinity)')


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
    """The bot in an export, without what describes the file and the read-only fields."""
    if not isinstance(content, dict):
        raise ExportError("An export is a JSON object, which begins with {.")
    version = content.get("formatVersion", FORMAT_VERSION)
    if type(version) not in (int, float) or version % 1 or version < 1:
        raise ExportError(f"formatVersion must be a whole number without quotes, such as {FORMAT_VERSION}.")
    if version > FORMAT_VERSION:
        raise ExportError(
            f"This export has formatVersion {version}, from a newer LiteBot; this one reads formatVersion "
            f"{FORMAT_VERSION}. Upgrade LiteBot to use it."
        )
    dropped = ("$schema", "formatVersion", *READ_ONLY)
    return {key: value for key, value in content.items() if key not in dropped}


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


def as_file(bot: JsonObject) -> str:
    """One value to a line, so that an edit shows in a diff as the lines it touched."""
    content = export(bot)
    graph: Json = content.get("_visualFlow")
    if is_graph(graph):
        nodes, edges = map(_ordered_node, graph["nodes"]), (_ordered(e, _EDGE_ORDER) for e in graph["edges"])
        content["_visualFlow"] = _ordered(
            graph | {"nodes": list(nodes), "edges": list(edges)}, ("nodes", "edges")
        )
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def _ordered_node(node: Json) -> Json:
    """Within a field's value the order is the author's: it shows in forms and requests."""
    if not isinstance(node, dict):
        return node
    inner = {key: _ordered(node[key], ("label",)) for key in ("position", "data") if key in node}
    return _ordered(node | inner, _NODE_ORDER)


def _ordered(value: Json, first: tuple[str, ...]) -> Json:
    if not isinstance(value, dict):
        return value
    return {key: value[key] for key in (*first, *sorted(value)) if key in value}


def text_of(content: bytes) -> str:
    """A file as any editor saves it."""
    try:
        return decoding.text_of(content)
    except ValueError as error:
        raise ExportError(str(error)) from None


def syntax_error(text: str) -> str | None:
    """Where an edited file stops being JSON, or sets one key twice and so would lose a value."""
    if not text.strip():
        return "The file is empty."
    try:
        json.loads(text, object_pairs_hook=_without_repeats, parse_int=str)
        if "NaN" in text or "Infinity" in text:
            # Python reads these, and JSON has neither.
            for match in _STRING_OR_NON_NUMBER.finditer(text):
                if match[1]:
                    raise json.JSONDecodeError(f"{match[1]} is no number", text, match.start())
    except json.JSONDecodeError as error:
        reason = error.msg.removesuffix(" at").removesuffix(" starting")
        return f"Line {error.lineno}, column {error.colno}: this is not valid JSON. {reason}.{_hint(error)}"
    except ExportError as error:
        return str(error)
    except RecursionError:
        return "The JSON is nested too deeply."
    return None


def _without_repeats(pairs: list[tuple[str, Json]]) -> None:
    found = dict(pairs)
    if len(found) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        place = f'The object with the id "{str(found["id"])[:100]}"' if "id" in found else "An object"
        raise ExportError(f'{place} has the key "{key[:100]}" twice. Keep one.')


def _hint(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if rest.startswith(("}", "]")) and before.endswith(","):
        return " Remove the comma before this."
    if rest.startswith("```"):
        return " Remove the code fence (```)."
    if rest.startswith(("//", "/*", "#")):
        return " JSON has no comments."
    if rest.startswith(("'", "“", "”", "‘")):
        return ' Use straight double quotes (").'
    if rest.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return " Resolve the merge conflict."
    return "" if rest.strip() else " The file ends too early."
