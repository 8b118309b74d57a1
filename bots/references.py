"""Which tools, providers, bots and other named things exist, for warnings and pickers."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from flows.engine.errors import did_you_mean
from flows.engine.values import JsonObject

NOUNS = {
    "promptBot": "prompt bot",
    "flowBot": "flow bot",
    "knowledgeBase": "knowledge base",
    "mcpServer": "MCP server",
}


class Use(Protocol):
    """A name that a node, or the bot itself (no `node_id`), relies on."""

    @property
    def kind(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def node_id(self) -> str | None: ...
    @property
    def label(self) -> str: ...


class _Kind(NamedTuple):
    names: Callable[[], Iterable[str]]
    fix: str | Callable[[str], str]
    describe: Callable[[], Iterable[JsonObject]] | None


_kinds: dict[str, _Kind] = {}


def register(
    kind: str,
    names: Callable[[], Iterable[str]],
    fix: str | Callable[[str], str],
    describe: Callable[[], Iterable[JsonObject]] | None = None,
) -> None:
    """`fix` is the sentence that ends a warning, or makes it from the missing name.

    `describe` gives the rows of the builder's picker, where a name alone is not enough.
    """
    _kinds[kind] = _Kind(names, fix, describe)


def names(kind: str) -> list[str]:
    return sorted(_kinds[kind].names()) if kind in _kinds else []


def rows(kind: str) -> list[JsonObject]:
    if kind in _kinds and (describe := _kinds[kind].describe):
        return list(describe())
    return [{"id": name, "name": name} for name in names(kind)]


def warnings(uses: Iterable[Use], provider: str) -> list[JsonObject]:
    """An `unknown_reference` for each use of something missing. `provider` is the bot's own."""
    known: dict[str, list[str]] = {}
    found = []
    for use in uses:
        if use.kind not in known:
            known[use.kind] = names(use.kind)
        name = use.name or (provider if use.kind == "provider" else "")
        if use.kind in _kinds and name not in known[use.kind]:
            where = f'Node "{use.label}"' if use.node_id else "This bot"
            message = f"{where}: {_problem(use.kind, name, known[use.kind])}"
            found.append({"code": "unknown_reference", "message": message, "nodeId": use.node_id})
    return found


def _problem(kind: str, name: str, known: list[str]) -> str:
    if kind == "provider" and not name:
        return "a model is needed, but no provider is chosen. Choose one in the bot's settings."
    fix = _kinds[kind].fix
    advice = f"{did_you_mean(name, known)} {fix if isinstance(fix, str) else fix(name)}"
    if kind == "provider":
        return f'the provider "{name}" is not set up.{advice}'
    return f'no {NOUNS.get(kind, kind)} is called "{name}".{advice}'
