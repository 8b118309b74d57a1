"""Whether a time is given on the clock of some other place."""

import re
from datetime import datetime
from functools import lru_cache

from flows.answers.date_forms import DateFinder
from flows.answers.folding import fold, whole
from flows.answers.language import Language, language_of
from flows.answers.sentence import says_more

# The zones of the oceans are named with everyday words, such as Wake and Christmas.
_ON_LAND = ("Africa/", "America/", "Asia/", "Australia/", "Europe/")
_LAST_WORDS = (
    r"^(?P<before>[^@]*)(?<!the )@ \(?(?:<in_place> )?(?P<name>[^\d\s,;.!?@]+(?: [^\d\s,;.!?@]+)?)[.!?]*$"
)
_NO_PLACE = (
    "^(?:<sequel>|<approval>|<okay>|<filler>|<wish>)|<proposal>|<bookable>|<breakfast>|<lunch>|<dinner>"
)


def is_elsewhere(frame: str, now: datetime, language: Language) -> bool:
    """True for "@ EST" and "@ in London", unless that is the bot's own zone."""
    own = re.escape(_city(str(now.tzinfo)))
    frame = whole(f"(?:in )?{own}(?: time)?").sub("", frame).strip()
    if language.has("<zone>", frame) or _beside_a_place(language).search(frame):
        return True
    # No list has every town, so an unknown word or two after a bare time may be one.
    for day in reversed(DateFinder(language, now.date()).find(frame)):
        frame = f"{frame[: day.start]} {frame[day.end :]}"
    last = language.pattern(_LAST_WORDS).search(" ".join(frame.split()))
    if not last or says_more(last["before"], language):
        return False
    return says_more(last["name"], language) and not language.has(_NO_PLACE, last["name"])


def _city(zone: str) -> str:
    return fold(zone.rpartition("/")[2].replace("_", " "))


@lru_cache(maxsize=64)
def _beside_a_place(language: Language) -> re.Pattern[str]:
    """Matches a time next to a country, or to a city that a zone is named after."""
    from babel.core import get_global

    names = set()
    for zone in get_global("zone_territories"):
        if zone.startswith(_ON_LAND):
            names |= {_city(zone), fold(language.locale.time_zones.get(zone, {}).get("city", ""))}
    for locale in (language.locale, language_of("en-US").locale):
        names |= set(map(fold, locale.territories.values()))
    place = "|".join(map(re.escape, sorted(filter(None, names))))
    return whole(
        rf"@,? ?\(?(?:{language.source('in_place')} )?(?:{place})|(?=[^@]{{1,30}}@)(?:{place})(?: time)?,? ?@"
    )
