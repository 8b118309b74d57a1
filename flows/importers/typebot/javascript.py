"""Typebot's JavaScript as UO Script."""

import json
import re
from textwrap import indent

from flows.engine.values import Json
from flows.importers.typebot.variables import PLACEHOLDER, Variables

_TYPED = """\
// As in Typebot, a text that spells a number, a list or the like is read as one.
function typed(value) {
  if (typeof value !== "string") return Array.isArray(value) ? [...value] : value;
  try { return JSON.parse(value); } catch { return value; }
}"""
_OUTSIDE_THE_SANDBOX = re.compile(
    r"(?<![\w.$\"'/-])(?:(?:fetch|setTimeout|setInterval|require|alert)(?=\()"
    r"|await(?= )|async(?= function| ?\(| \w+ ?=>)|Promise(?=\(|\.\w)"
    r"|(?:window|document|localStorage|sessionStorage|navigator|Intl|Typebot|crypto)(?=\.\w)"
    r"|(?<=new )(?:XMLHttpRequest|URLSearchParams|URL)\b)"
)


def literal(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)


def stored(name: str) -> str:
    return f"UO_Data.session_storage.{name}"


def missing_feature(code: str) -> str | None:
    """The first thing that the code uses and the sandbox lacks."""
    return match[0] if (match := _OUTSIDE_THE_SANDBOX.search(code)) else None


def text(template: str, variables: Variables) -> str:
    """An expression for a text with Typebot's placeholders."""
    pieces = []
    for number, piece in enumerate(PLACEHOLDER.split(template)):
        if number % 2 == 0:
            pieces += [literal(piece)] if piece else []
        elif key := variables.find(piece):
            pieces.append(f'String({stored(variables.names[key])} ?? "")')
    return " + ".join(pieces) or '""'


class Script:
    """Collects statements. Typebot's placeholders in them become local variables."""

    def __init__(self, variables: Variables) -> None:
        self.variables = variables
        self.lines: list[str] = []
        self._read: dict[str, None] = {}

    def local(self, name: str) -> str:
        self._read[name] = None
        return f"${name}"

    def code(self, source: str) -> str:
        def local(match: re.Match[str]) -> str:
            key = self.variables.find(match[1])
            return self.local(self.variables.names[key]) if key else "undefined"

        return PLACEHOLDER.sub(local, source.strip())

    def assign(self, name: str, source: str, on_error: str) -> None:
        """Stores what an expression, or a body with a `return`, comes to."""
        body = self.code(source)
        body = body if re.search(r"\breturn\b", body) else f"return {body}"
        # Indenting would change a text that spans lines.
        body = body if "`" in body else indent(body, "    ")
        self.lines += [
            "try {",
            f"  const result = (() => {{\n{body}\n  }})();",
            f'  {stored(name)} = typeof result === "number" && !isFinite(result) ? null : (result ?? null);',
            "} catch (error) {",
            "  console.log(String(error));",
            *([f"  {on_error}"] if on_error else []),
            "}",
        ]

    def __str__(self) -> str:
        reads = [f"let ${name} = typed({stored(name)});" for name in self._read]
        return "\n".join([*reads, *self.lines, *(["", _TYPED] if reads else [])])
