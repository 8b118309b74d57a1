"""`{{path}}` in text, parameters and URLs. Each is parsed once, and filled in one pass."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias
from urllib.parse import quote, unquote

from msgspec import json

from flows.engine.errors import StepError
from flows.engine.limits import MEGABYTE
from flows.engine.values import Json, as_text

Path: TypeAlias = tuple[str, ...]
Lookup: TypeAlias = Callable[[Path], Json]

_NAME = r"[^\s{}.\"':,]+(?: [^\s{}.\"':,]+)*"
_PLACEHOLDER = re.compile(rf"\{{\{{ *({_NAME}(?:\.{_NAME})*) *\}}\}}")
_ORIGIN = re.compile(r"https?://[^/?#\s{}]+(?:[/?#]|$)", re.IGNORECASE)
# A form may leave the field of one source behind when another is picked.
_SOURCE_KEYS = {"source", "value", "variable"}
MOST_FILLED_BYTES = 32 * MEGABYTE


def parse_path(text: str) -> Path:
    """`order.id`, with or without braces around it."""
    return tuple(text.strip().removeprefix("{{").removesuffix("}}").strip().split("."))


def _metered(lookup: Lookup, paths: list[Path]) -> Lookup:
    """For filling one field. Many copies of a value, or two in a loop, could exhaust the memory."""
    if len(paths) < 2:
        return lookup
    room = MOST_FILLED_BYTES

    def charge(path: Path) -> Json:
        nonlocal room
        value = lookup(path)
        room -= len(json.encode(value))
        if room < 0:
            message = f"The placeholders of one field stand for more than {MOST_FILLED_BYTES:,} bytes."
            raise StepError("too_large", message, permanent=True)
        return value

    return charge


@dataclass(frozen=True, slots=True)
class Secret:
    name: str


class SecretText:
    """Filled text with gaps for secrets, which only the outbound client closes.

    The gaps are objects, so that nothing a user types can ever be taken for one. It is no dataclass,
    which msgspec would take apart: a recorded request holds it as text, with `{{secret.NAME}}` in the gaps.
    """

    __slots__ = ("parts",)

    def __init__(self, parts: tuple[str | Secret, ...]) -> None:
        self.parts = parts

    def reveal(self, value_of: Callable[[str], str]) -> str:
        return "".join(part if isinstance(part, str) else value_of(part.name) for part in self.parts)

    def __str__(self) -> str:
        return self.reveal(lambda name: f"{{{{secret.{name}}}}}")


class Template:
    """Text with placeholders."""

    __slots__ = ("_pieces", "is_one_placeholder", "paths", "source")

    def __init__(self, source: str) -> None:
        self.source = source
        split = enumerate(_PLACEHOLDER.split(source))
        self._pieces: list[str | Path] = [parse_path(text) if n % 2 else text for n, text in split if text]
        self.paths = [piece for piece in self._pieces if isinstance(piece, tuple)]
        self.is_one_placeholder = len(self.paths) == len(self._pieces) == 1

    def __bool__(self) -> bool:
        return bool(self.source.strip())

    def text(self, lookup: Lookup) -> str:
        if not self.paths:
            return self.source
        lookup = _metered(lookup, self.paths)
        return "".join([p if isinstance(p, str) else as_text(lookup(p)) for p in self._pieces])

    def value(self, lookup: Lookup) -> Json:
        """As `text`, but a lone placeholder keeps the type of what it names."""
        if self.is_one_placeholder:
            return lookup(self.paths[0])
        return self.text(lookup)

    def outbound(self, lookup: Lookup, escape: Callable[[str], str] = str) -> str | SecretText:
        """As `text`, for an outside call: `{{secret.NAME}}` is left as a gap."""
        lookup = _metered(lookup, self.paths)
        parts: list[str | Secret] = []
        for piece in self._pieces:
            if isinstance(piece, str):
                parts.append(piece)
            elif _names_secret(piece):
                parts.append(Secret(piece[1]))
            else:
                parts.append(escape(as_text(lookup(piece))))
        text = SecretText(tuple(parts))
        return text if self.secrets else str(text)

    @property
    def secrets(self) -> list[str]:
        return [path[1] for path in self.paths if _names_secret(path)]


class UrlTemplate(Template):
    """A URL whose scheme and host are written out, and whose values stay inside their part of it."""

    __slots__ = ()

    def __init__(self, source: str) -> None:
        super().__init__(source.strip())
        if not _ORIGIN.match(self.source):
            raise ValueError(
                "write out the scheme and host, as in https://example.com/{{path}}; "
                "only the path and query can hold placeholders"
            )

    def url(self, lookup: Lookup) -> str | SecretText:
        url = self.outbound(lookup, lambda value: quote(value, safe=""))
        if _dot_segments(str(url)) > _dot_segments(self.source):
            raise StepError("bad_url", 'A value in the path of the URL is "." or "..".', permanent=True)
        return url


def _dot_segments(url: str) -> int:
    path = re.split("[?#]", url, maxsplit=1)[0]
    return sum(unquote(segment) in (".", "..") for segment in path.split("/"))


def _names_secret(path: Path) -> bool:
    return len(path) == 2 and path[0] == "secret"


class Parameters:
    """Any JSON, with placeholders and `{"source": ...}` forms at any depth."""

    __slots__ = ("_tree", "paths", "source")

    def __init__(self, source: Json) -> None:
        self.source = source
        self._tree = _parse(source)
        self.paths = list(_paths(self._tree))

    def value(self, lookup: Lookup) -> Json:
        if self._tree is self.source:
            return self.source
        lookup = _metered(lookup, self.paths)
        return _fill(self._tree, lambda template: template.value(lookup))

    def outbound(self, lookup: Lookup) -> Json:
        """As `value`, with `SecretText` wherever a secret is named."""
        lookup = _metered(lookup, self.paths)
        return _fill(self._tree, lambda t: t.outbound(lookup) if t.secrets else t.value(lookup))


@dataclass(frozen=True, slots=True)
class _Static:
    value: Json


def _parse(source: Json) -> object:
    match source:
        case str() if (template := Template(source)).paths:
            return template
        case {"source": "static", "value": value} if source.keys() <= _SOURCE_KEYS:
            return _Static(value)
        case {"source": "variable", "value": str(name)} if source.keys() <= _SOURCE_KEYS:
            return _reference(name)
        case {"source": "userInput", "variable": str(name)} if source.keys() <= _SOURCE_KEYS:
            return _reference(name)
        case dict():
            return {key: _parse(inner) for key, inner in source.items()}
        case list():
            return [_parse(inner) for inner in source]
    return source


def _reference(name: str) -> Template:
    return Template("{{" + ".".join(parse_path(name)) + "}}")


def _paths(tree: object) -> Iterator[Path]:
    if isinstance(tree, Template):
        yield from tree.paths
    elif isinstance(tree, dict | list):
        for inner in tree.values() if isinstance(tree, dict) else tree:
            yield from _paths(inner)


def _fill(tree: object, fill: Callable[[Template], Json]) -> Json:
    if isinstance(tree, Template):
        return fill(tree)
    if isinstance(tree, dict):
        return {key: _fill(inner, fill) for key, inner in tree.items()}
    if isinstance(tree, list):
        return [_fill(inner, fill) for inner in tree]
    return tree.value if isinstance(tree, _Static) else tree
