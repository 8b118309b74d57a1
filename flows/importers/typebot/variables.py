"""Typebot's variables under names that placeholders and scripts can use."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator

from flows.engine.values import RESERVED_NAMES, Json
from flows.importers.typebot import credentials
from flows.importers.typebot.source import Export, Part

PLACEHOLDER = re.compile(r"\{\{([^{}]+)\}\}")
INLINE_CODE = re.compile(r"\{\{=((?:(?!\{\{=).)+?)=\}\}", re.DOTALL)
_JSON_FIELD = re.compile(r'"([\w-]{1,60})"\s{0,9}:\s{0,9}"([^"]{1,200})"')
_QUERY_FIELD = re.compile(r"[?&]([\w-]{1,60})=([^&]{1,200})")
_MAKE_LISTS = ("Append value(s)", "Pop", "Shift")


class Names:
    """Hands out names, each once."""

    def __init__(self, taken: frozenset[str] = frozenset()) -> None:
        self._taken = set(taken)
        self._tries: Counter[str] = Counter()

    def claim(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            self._tries[wanted] += 1
            name = f"{wanted}_{self._tries[wanted] + 1}"
        self._taken.add(name)
        return name


def identifier(title: str, otherwise: str) -> str:
    """In the letters of any script, and fit to follow a dot in JavaScript."""
    letters = (c if f"_{c}".isidentifier() else " " for c in unicodedata.normalize("NFKC", title[:60]))
    name = "_".join("".join(letters).replace("_", " ").split())[:60] or otherwise
    return name if name.isidentifier() else f"{otherwise}_{name}"


class Variables:
    """All by Typebot's ids."""

    def __init__(self, export: Export) -> None:
        rows = [row for row in export.root.parts("variables") if row.text("id")]
        self.titles = {row.text("id"): row.text("name") for row in rows}
        self._by_title = {title.strip(): key for key, title in reversed(self.titles.items())}
        # A script could not store a value under `constructor` and the like as under any other name.
        self._names = Names(RESERVED_NAMES | {"constructor", "toString", "valueOf"})
        wanted = {key: identifier(title, "variable") for key, title in self.titles.items()}
        # Those whose names need no change have the first claim.
        in_order = sorted(wanted, key=lambda key: wanted[key] != self.titles[key])
        self.names = {key: self._names.claim(wanted[key]) for key in in_order}

        initial = {row.text("id"): row.source["value"] for row in rows if row.source.get("value")}
        self.lists = {key for key, value in initial.items() if isinstance(value, list)} | set(_lists(export))
        self.transcripts = {
            block.options.text("variableId")
            for block in export.blocks
            if block.options.text("type") == "Transcript"
        }
        self.constants = _constants(export, initial)
        signing = {self.find(title) for title in _titles_used_to_sign_in(export)}
        self.secrets = {
            key: credentials.secret_name(self.names[key])
            for key, value in self.constants.items()
            if key in self.names and (key in signing or self.is_credential(key, value))
        }
        self.initial = {
            key: value
            for key, value in initial.items()
            if key not in self.secrets and not self.is_credential(key, str(value))
        }

    def find(self, title: str) -> str | None:
        return self._by_title.get(title.strip())

    def fresh(self, title: str) -> str:
        """A name for something that Typebot kept in no variable."""
        return self._names.claim(identifier(title, "answer"))

    def is_credential(self, key: str, value: str) -> bool:
        bare = credentials.split_scheme(value.strip("\"' "))[1]
        return credentials.names_credential(self.titles[key]) and credentials.looks_random(bare)


def _lists(export: Export) -> Iterator[str]:
    for block in export.blocks:
        options = block.options
        if options.text("type") in _MAKE_LISTS or options.text("expressionToEvaluate").startswith("["):
            yield options.text("variableId")
        yield options.text("dynamicVariableId")
        for row in options.parts("responseVariableMapping"):
            if re.search(r"\.(flatMap|map|filter)\(", row.text("bodyPath")):
                yield row.text("variableId")


def _constants(export: Export, initial: dict[str, Json]) -> dict[str, str]:
    """The variables that only ever hold one text, which is written out in the export."""
    values: dict[str, set[str | None]] = defaultdict(set)
    for key, value in initial.items():
        values[key].add(value if isinstance(value, str) else None)
    for block in export.blocks:
        options = block.options
        if block.type == "Set variable" and options.text("type") in ("", "Custom"):
            text = options.text("expressionToEvaluate").strip()
            is_literal = text and not re.search(r"\{\{|\(|return ", text)
            values[options.text("variableId")].add(text.strip("\"'`") if is_literal else None)
            continue
        rows = [row for key in options.source if key != "variablesForTest" for row in options.parts(key)]
        for row in [options, *rows]:
            values[row.text("variableId")].add(None)
    return {key: only for key, found in values.items() if len(found) == 1 and (only := next(iter(found)))}


def _titles_used_to_sign_in(export: Export) -> Iterator[str]:
    for block in export.blocks:
        request: Part = export.request_of(block)
        rows = [*request.parts("headers"), *request.parts("queryParams")]
        fields = [(row.text("key"), row.text("value")) for row in rows]
        fields += _JSON_FIELD.findall(request.text("body")) + _QUERY_FIELD.findall(request.text("url"))
        for name, value in fields:
            if credentials.names_credential(name):
                yield from PLACEHOLDER.findall(value)
