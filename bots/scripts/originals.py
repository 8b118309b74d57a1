"""Gives back what JavaScript forgets about a value that a script only passed along.

JavaScript cannot tell 1.0 from 1, and puts an object's numeric keys first, in rising order.
"""

import json
import re
from collections.abc import Iterable
from functools import cached_property

from flows.engine.values import Json

# Learning a larger field would take longer than the script may.
MAX_CHARACTERS = 2**20

_FORGETTABLE = re.compile(r'\.0\b|"\d+":')
# `total = order.sum;` and `{total: order.sum}`: a number has no identity, so only the source shows a copy.
_COPY = re.compile(
    r"\b(\w+)['\"\]]* *[=:] *(?:[\w$.?\[\]'\"]{0,200}[.'\"])?(\w+)(?:['\"]\]|\[\d+\])* *(?:[;,}\r\n]|$)"
)


class Originals:
    def __init__(self, fields: Iterable[tuple[str, str]], script: str) -> None:
        """`fields` are the names and JSON texts of all that `script` was given."""
        self._fields = [(name, text) for name, text in fields if len(text) <= MAX_CHARACTERS]
        self._script = script

    def restore(self, name: str, value: Json) -> Json:
        if type(value) not in (dict, list, int) or not self._known:
            return value
        seen = repr(value)
        source = self._copied_from.get(name, name)
        for candidate in (self._copied_from.get(source), source, name, None):
            if (candidate, seen) in self._known:
                return self._known[candidate, seen]
        if isinstance(value, dict):
            return {key: self.restore(key, inner) for key, inner in value.items()}
        return [self.restore(name, item) for item in value] if isinstance(value, list) else value

    @cached_property
    def _copied_from(self) -> dict[str, str]:
        return dict(_COPY.findall(self._script))

    @cached_property
    def _known(self) -> dict[tuple[str | None, str], Json]:
        """Originals by name and by how JavaScript hands them back. Objects and lists also under no name."""
        known: dict[tuple[str | None, str], Json] = {}

        def learn(name: str, value: Json) -> Json:
            seen: Json
            if type(value) is dict:
                seen = {key: learn(key, value[key]) for key in sorted(value, key=_javascript_order)}
            elif type(value) is list:
                seen = [learn(name, item) for item in value]
            elif type(value) in (int, float) and abs(value) < 2**53 and value == int(value):
                seen = int(value)
            else:
                return value
            text = repr(seen)
            known.setdefault((name, text), value)
            if type(seen) is not int:
                known.setdefault((None, text), value)
            return seen

        if any(_FORGETTABLE.search(text) for _, text in self._fields):
            for name, text in self._fields:
                learn(name, json.loads(text))
        return known


def _javascript_order(key: str) -> int:
    is_index = key.isdecimal() and len(key) <= 10 and str(int(key)) == key and int(key) < 2**32 - 1
    return int(key) if is_index else 2**32
