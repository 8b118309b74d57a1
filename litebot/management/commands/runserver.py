"""Daphne's `runserver`. As an installed app, Daphne would load Twisted into every other command too."""

from daphne.management.commands.runserver import Command

__all__ = ["Command"]
