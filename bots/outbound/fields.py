"""Named values in a request: headers, queries and forms."""

import re
from urllib.parse import quote, urlencode

from flows.engine.values import JsonObject, as_text

_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


def header_problem(name: str, value: str) -> str | None:
    """Never quotes the value, which may be a secret."""
    if not _NAME.fullmatch(name):
        return f"{name[:100]!r} cannot be the name of a header."
    if _CONTROL.search(value):
        return f"The value of the header {name} holds a line break or another control character."
    return None


def form_encoded(fields: JsonObject) -> str:
    """A list repeats its name, and a null is left out."""
    pairs = [
        (name, as_text(item))
        for name, value in fields.items()
        for item in (value if isinstance(value, list) else [value])
        if item is not None
    ]
    return urlencode(pairs, quote_via=quote)
