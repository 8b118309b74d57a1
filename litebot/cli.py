"""`litebot X` and `python manage.py X`."""

import os
import sys
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from litebot.flow_commands import scratch


def main() -> None:
    settings = os.environ.setdefault("DJANGO_SETTINGS_MODULE", "litebot.settings")
    if sys.argv[1:2] == ["flow"]:
        scratch.stand_in_for_missing_folder("LITEBOT_DATA", "litebot-data")
    try:
        # Left to itself, Django hides a bad setting behind "Unknown command".
        import_module(settings)
        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
