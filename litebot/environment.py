"""Reads settings from the environment. An empty variable counts as unset; a bad one says what it needs."""

import math
import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured, ValidationError

from bots.validators import clean_origin
from flows.engine.limits import Limits


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def items(name: str) -> list[str]:
    return [item.strip() for item in text(name).split(",") if item.strip()]


def choice(name: str, *choices: str) -> str:
    """One of `choices`; the first is the default."""
    value = text(name, choices[0]).lower()
    if value not in choices:
        raise _bad(name, f"one of {', '.join(choices)}")
    return value


def positive_number(name: str) -> float | None:
    if not text(name):
        return None
    try:
        number = float(text(name))
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise _bad(name, "a number above 0")
    return number


def origin(name: str) -> str:
    """A URL as browsers write it in the Origin header, which is compared letter by letter."""
    if not text(name):
        return ""
    with suppress(ValueError, ValidationError):
        url = urlsplit(text(name))
        if not (url.path.strip("/") or url.query or url.username):
            return clean_origin(text(name))
    raise _bad(name, "an address with no path, like https://bots.example.com")


def folder(name: str, default: str) -> Path:
    """A folder that can be written to, made if need be and then private to its owner."""
    path = Path(text(name, default)).expanduser().resolve()
    try:
        path.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot make {path}: {error.strerror}. Set {name} to a folder.") from None
    if not os.access(path, os.W_OK):
        raise ImproperlyConfigured(f"Cannot write to {path}. Change its owner, or set {name}.")
    return path


def postgres(name: str) -> dict[str, Any]:
    # The value stays out of the message, since it holds a password.
    problem = ImproperlyConfigured(f"{name} must look like postgres://USER:PASSWORD@HOST:5432/DATABASE.")
    if not text(name).startswith(("postgres://", "postgresql://")):
        raise problem
    require_extra("postgres", "psycopg_pool", needed_by=name)
    try:
        database = environ.Env.db_url_config(text(name))
    except ValueError:
        raise problem from None
    if not database.get("NAME"):
        raise problem
    return database


def redis(name: str) -> str:
    if url := text(name):
        if not url.startswith(("redis://", "rediss://", "unix://")):
            raise ImproperlyConfigured(f"{name} must look like redis://HOST:6379/0.")
        require_extra("postgres", "channels_redis", needed_by=name)
    return url


def limits() -> Limits:
    try:
        return Limits.from_environment(os.environ)
    except ValueError as error:
        raise ImproperlyConfigured(str(error)) from None


def require_extra(extra: str, module: str, *, needed_by: str) -> None:
    if find_spec(module) is None:
        raise ImproperlyConfigured(
            f'{needed_by} needs the "{extra}" extra. In the LiteBot checkout, run: pip install ".[{extra}]"'
        )


def _bad(name: str, expected: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"{name} must be {expected}, not {text(name)!r}.")
