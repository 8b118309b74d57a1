"""Finds a secret in what a server says, however the server has spelled it."""

import base64
import html
import json
import re
from functools import lru_cache

# A shorter run of base64 would turn up in unrelated text.
MIN_BASE64_CHARACTERS = 6


@lru_cache(256)
def echo_pattern(secret: str) -> re.Pattern[str]:
    # A value such as "Bearer abc123..." may come back without its scheme.
    bare = re.sub(r"(?i)^(bearer|basic|token) +(?=\S{8})", "", secret)
    # Many servers read a header's UTF-8 as Latin-1.
    misread = secret.encode().decode("latin-1")
    forms = dict.fromkeys([secret, bare, misread, *_in_base64(secret), *_in_base64(bare)])
    return re.compile("|".join("".join(map(_spellings, form)) for form in forms))


def _spellings(character: str) -> str:
    """As it is; or escaped for a URL, JSON or HTML, the first two up to twice over."""
    if character.isascii() and character.isalnum():
        return character
    data, units = character.encode(), character.encode("utf-16-be").hex(" ", 2).split()
    literal = {character, html.escape(character), "+" if character == " " else character}
    escaped = [
        "".join(f"%(?:25)?{byte:02x}" for byte in data),
        "".join(rf"\\{{1,2}}u{unit}" for unit in units),
        r"\\{1,3}" + re.escape(json.dumps(character, ensure_ascii=False)[-2]),
        f"&#0*{ord(character)};|&#x0*{ord(character):x};",
    ]
    plain = map(re.escape, sorted(literal, key=len, reverse=True))
    return f"(?:(?i:{'|'.join(escaped)})|{'|'.join(plain)})"


def _in_base64(secret: str) -> list[str]:
    """Alone, and at each of the three offsets that it can have inside longer encoded text."""
    data = secret.encode()
    forms = [base64.b64encode(data).decode()]
    for offset in range(3):
        encoded = base64.b64encode(bytes(offset) + data).decode()
        forms.append(encoded[(offset * 8 + 5) // 6 : (offset + len(data)) * 8 // 6])
    forms += [form.replace("+", "-").replace("/", "_") for form in forms]
    return [form for form in forms if len(form) >= MIN_BASE64_CHARACTERS]
