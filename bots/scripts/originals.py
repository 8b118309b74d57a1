"""Gives back what JavaScript forgets about a value that a script only passed along.

JavaScript cannot tell 1.0 from 1, and puts an object's numeric keys first, in rising order.
"""

import json
import re
from collections.abc import Iterable

from flows.engine.values import Json

_FORGETTABLE = re.compile(r'\.0\b|"\d+":')
# `total = order.sum;` and `{total: order.sum}`: a number has no identity, so only the source shows a copy.
_COPY = re.compile(
    r"\b(\w+)['\"\]]* *[=:] *(?:[\w$.?\[\]'\"]{0,200}[.'\"])?(\w+)(?:['\"]\]|\[\d+\])* *(?:[;,}\r\n]|$)"
)


class Originals:
    def __init__(self, fields: Iterable[tuple[str, str]], script: str) -> None:
        """`fields` are the names and JSON texts of all that `script` was given."""
        self._known: dict[tuple[str | None, str], Json] = {}
        fields = list(fields)
        if any(_FORGETTABLE.search(text) for _, text in fields):
            self._copied_from = dict(_COPY.findall(script))
            for name, text in fields:
                self._learn(name, json.loads(text))

    def _learn(self, name: str, value: Json) -> Json:
        """Returns `value` as JavaScript would hand it back."""
        seen: Json
        if isinstance(value, dict):
            seen = {key: self._learn(key, value[key]) for key in sorted(value, key=_javascript_order)}
        elif isinstance(value, list):
            seen = [self._learn(name, item) for item in value]
        elif type(value) in (int, float) and abs(value) < 2**53 and value == int(value):
            seen = int(value)
        else:
            return value
        text = json.dumps(seen)
        self._known.setdefault((name, text), value)
        if not isinstance(seen, int):
            self._known.setdefault((None, text), value)
        return seen

    def restore(self, name: str, value: Json) -> Json:
        if not self._known or type(value) not in (dict, list, int):
            return value
        text = json.dumps(value)
        source = self._copied_from.get(name, name)
        for candidate in (self._copied_from.get(source), source, name, None):
            if (candidate, text) in self._known:
                return self._known[candidate, text]
        if isinstance(value, dict):
            return {key: self.restore(key, inner) for key, inner in value.items()}
        return [self.restore(name, item) for item in value] if isinstance(value, list) else value


def _javascript_order(key: str) -> int:
    is_index = re.fullmatch("0|[1-9][0-9]{0,9}", key) and int(key) < 2**32 - 1
    return int(key) if is_index else 2**32
