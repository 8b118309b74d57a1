"""JSON values: finding one by path, and showing one as text."""

import json
from typing import Any, TypeAlias

Json: TypeAlias = Any
JsonObject: TypeAlias = dict[str, Any]

RESERVED_NAMES = frozenset({"input", "session_storage", "sys", "secret"})

_to_text = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def dig(value: Json, keys: tuple[str, ...]) -> Json:
    """What lies at `keys` below `value`; None where nothing does."""
    for key in keys:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and key.isdecimal() and len(key) < 10 and int(key) < len(value):
            value = value[int(key)]
        else:
            return None
    return value


def as_text(value: Json) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else _to_text(value)


def nests_deeper(value: Json, depth: int) -> bool:
    """Whether `value` has more than `depth` levels of lists and objects."""
    level = [value]
    for _ in range(depth + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return False
        level = [
            inner for item in containers for inner in (item.values() if isinstance(item, dict) else item)
        ]
    return True
