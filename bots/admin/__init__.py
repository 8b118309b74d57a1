"""The admin's pages for bots, tokens, users and groups."""

from bots.admin import bots, people, tokens

__all__ = ["bots", "people", "tokens"]
