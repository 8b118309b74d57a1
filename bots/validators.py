"""What a bot's settings may hold, for the API and the admin alike. Each returns the value to store."""

import zoneinfo
from contextlib import suppress
from functools import cache
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError

from flows.engine.errors import did_you_mean
from flows.engine.values import JsonObject
from flows.engine.wording import DEFAULTS

DEFAULT_PORTS = {"http": 80, "https": 443}


@cache
def time_zones() -> list[str]:
    return sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})


def clean_time_zone(name: str) -> str:
    if name == "UTC":
        return name
    for zone in time_zones():
        if zone.lower() == name.lower().replace(" ", "_"):
            return zone
    hint = did_you_mean(name, time_zones()) or " Use a name such as Europe/Oslo."
    raise ValidationError(f'"{name}" is not a time zone.{hint}')


def clean_locale(tag: str) -> str:
    """As browsers need it, also from a POSIX name such as de_DE.UTF-8."""
    from babel.core import Locale, UnknownLocaleError, get_locale_identifier, parse_locale

    with suppress(ValueError, UnknownLocaleError):
        clean = get_locale_identifier(parse_locale(tag.replace("_", "-"), sep="-")[:4], sep="-")
        if Locale.parse(clean, sep="-").language != "root":
            return clean
    raise ValidationError(f'"{tag}" is not a known locale. Use a tag such as en-US or de.')


def clean_origin(address: str) -> str:
    """As a browser writes it in the Origin header, whichever page of the site was pasted."""
    if address == "*":
        return address
    try:
        parts = urlsplit(address)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        host = ""
    if not host or parts.scheme not in DEFAULT_PORTS or set(host) & set("*;,'\" \t"):
        raise ValidationError(f'"{address}" is not an origin. Write it like https://shop.example.com.')
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, DEFAULT_PORTS[parts.scheme]) else f":{port}")


def clean_wording(sentences: dict[str, str]) -> dict[str, str]:
    for key in sentences:
        if key not in DEFAULTS:
            raise ValidationError(f'No built-in sentence is called "{key}".{did_you_mean(key, DEFAULTS)}')
    return sentences


def clean_metadata(metadata: JsonObject) -> JsonObject:
    """Anything may be stored, but the keys that LiteBot reads must have their types."""
    keywords = metadata.get("keywords")
    if keywords is not None and not (
        isinstance(keywords, list) and all(isinstance(k, str) for k in keywords)
    ):
        raise ValidationError("keywords must be a list of strings.")
    if not isinstance(metadata.get("routingGroup"), str | None):
        raise ValidationError("routingGroup must be a string.")
    if not isinstance(metadata.get("isVisualBuilder"), bool | None):
        raise ValidationError("isVisualBuilder must be true or false.")
    return metadata
