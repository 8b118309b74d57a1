"""The sentences that LiteBot itself says, and the phrases that repair a conversation.

A bot's own `wording` comes first, then the file for its language in `locales/`, then English.
"""

import json
import re
from functools import lru_cache
from pathlib import Path

from flows.engine.bot import BotSettings

LOCALES = Path(__file__).with_name("locales")

# Steps add the sentences of their own. A "phrases." entry lists alternatives, separated by commas.
DEFAULTS: dict[str, str] = {
    "apology": "Sorry, something went wrong on my side. Please try again.",
    "stopped": "Stopped.",
    "holding": "I'm still working on your request, and will get back to you here.",
    "cancelled": "All right, I've cancelled that.",
    "nothingBefore": "There is no earlier question that I can go back to.",
    "cannotChange": "I can't change that answer now.",
    "changed": "I've changed {label} to {answer}.",
    "phrases.back": "go back",
    "phrases.restart": "start over, start again",
    "phrases.cancel": "",
    "phrases.change": "change my, change the, change",
    "phrases.skip": "skip",
}


@lru_cache(maxsize=64)
def _language(locale: str) -> dict[str, str]:
    language = re.split("[-_]", locale)[0].lower()
    file = LOCALES / f"{language}.json"
    return json.loads(file.read_bytes()) if language.isalpha() and file.is_file() else {}


def translated(locale: str) -> dict[str, str]:
    return DEFAULTS | _language(locale)


def sentence(bot: BotSettings, key: str, **details: str) -> str:
    text = bot.wording.get(key) or _language(bot.locale).get(key) or DEFAULTS[key]
    return re.sub(r"\{(\w+)\}", lambda found: details.get(found[1], found[0]), text) if details else text


def plain(text: str) -> str:
    """Text as it is compared with a phrase or a label."""
    return " ".join(text.casefold().replace("_", " ").split()).strip(".!?¡¿。！ ")


@lru_cache(maxsize=256)
def _split(listed: str) -> tuple[str, ...]:
    return tuple(filter(None, map(plain, listed.split(","))))


def phrases(bot: BotSettings, name: str) -> tuple[str, ...]:
    """The ways to say "back", "restart", "cancel", "change" or "skip". The slash form always works."""
    return (f"/{name}", *_split(sentence(bot, f"phrases.{name}")))


@lru_cache(maxsize=1024)
def _openings(locale: str, wording: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    bot = BotSettings(id="", name="", locale=locale, wording=dict(wording))
    return tuple(phrase for name in ("back", "restart", "cancel", "change") for phrase in phrases(bot, name))


def may_be_repair(bot: BotSettings, words: str) -> bool:
    """One comparison rules out nearly every answer."""
    return words.startswith(_openings(bot.locale, tuple(bot.wording.items())))
