"""Logs go to stderr, as text or as one JSON object a line."""

import json
import logging
from datetime import UTC, datetime
from typing import Any

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        # Plain values only: Django attaches the whole request, whose query may hold anything.
        extra = {
            name: value
            for name, value in vars(record).items()
            if name not in _STANDARD_FIELDS and isinstance(value, str | int | float)
        }
        return json.dumps(extra | entry)


def configuration(log_format: str, level: str) -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {
            "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
            "json": {"()": JsonFormatter},
        },
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": log_format}},
        # Libraries stay at WARNING whatever the level: below it, HTTP clients log URLs and headers.
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            **{package: {"level": level.upper()} for package in ("litebot", "chat", "bots", "flows")},
            "django": {"handlers": [], "level": "WARNING"},
            # These warn of every 4xx, which would let any stranger fill the log.
            "django.request": {"level": "ERROR"},
            "django.channels.server": {"level": "ERROR"},
        },
    }
