"""Puts secrets into a request, and takes them out of whatever comes back."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from bots.cache import Cached
from bots.outbound.addresses import canonical_host, is_allow_listed
from bots.outbound.echoes import echo_pattern
from bots.outbound.models import Secret
from flows.engine.errors import StepError, did_you_mean
from flows.engine.placeholders import SecretText, Template
from flows.engine.values import Json

MASK = "[secret]"
# A host may repeat what an earlier request gave it. Values shorter than this could be ordinary words.
DISTINCTIVE_CHARACTERS = 12

CREDENTIAL_HEADER = re.compile(
    r"auth|cookie|token|secret|passw|session|signature|(?<!idempotency-)key", re.IGNORECASE
)


class _Stored(NamedTuple):
    value: str
    hosts: frozenset[str]


def _load(_: None) -> dict[str, _Stored]:
    return {secret.name: _Stored(secret.value, frozenset(secret.hosts)) for secret in Secret.objects.all()}


_stored = Cached(_load)


class Disclosure:
    """One outside call's secrets: `reveal` them, `check` each URL before it is called, `scrub` the answer."""

    def __init__(self, stored: Mapping[str, _Stored]) -> None:
        self._stored = stored
        self._hidden: set[str] = set()
        self.used: set[str] = set()

    @classmethod
    async def open(cls) -> Self:
        return cls(await _stored.get(None))

    def reveal(self, value: Json, escape: Callable[[str], str] = str) -> Json:
        """`value` with every `SecretText` in it made text."""
        if isinstance(value, SecretText):
            return value.reveal(lambda name: escape(self._use(name)))
        if isinstance(value, dict):
            return {key: self.reveal(inner) for key, inner in value.items()}
        return [self.reveal(inner) for inner in value] if isinstance(value, list) else value

    def headers(self, templates: Mapping[str, str]) -> dict[str, str]:
        """Stored headers, with each `{{secret.NAME}}` filled in."""
        return self.reveal(
            {name: Template(text).outbound(lambda _: None) for name, text in templates.items()}
        )

    def check(self, url: str) -> None:
        """Raises unless all that has been revealed may go to `url`."""
        try:
            parts = urlsplit(url)
            host = canonical_host(parts.hostname or "")
            protected = parts.scheme == "https" or is_allow_listed(host, parts.port or 80)
        except ValueError:
            raise StepError("bad_url", "The URL's host or port is not valid.", permanent=True) from None
        for name in sorted(self.used):
            if host not in self._stored[name].hosts:
                raise _refusal(f'The secret "{name}" may not be sent to {host}. Add that to its hosts.')
            if not protected:
                raise _refusal(f'The secret "{name}" may go to {host} only over HTTPS.')
        self._hidden.update(
            secret.value
            for secret in self._stored.values()
            if host in secret.hosts and len(secret.value) >= DISTINCTIVE_CHARACTERS
        )

    def scrub(self, value: Json) -> Json:
        """Text, or any JSON, with the secrets masked."""
        # The longest first, in case one holds another.
        patterns = [echo_pattern(secret) for secret in sorted(self._hidden, key=len, reverse=True)]

        def clean(item: Json) -> Json:
            if isinstance(item, str):
                for pattern in patterns:
                    item = pattern.sub(MASK, item)
            elif isinstance(item, dict):
                return {clean(key): clean(inner) for key, inner in item.items()}
            elif isinstance(item, list):
                return [clean(inner) for inner in item]
            elif isinstance(item, int | float) and str(item) in self._hidden:
                return MASK
            return item

        return clean(value) if patterns else value

    def _use(self, name: str) -> str:
        if name not in self._stored:
            raise _refusal(f'No secret is called "{name}".{did_you_mean(name, self._stored)}')
        value = self._stored[name].value
        if not value:
            raise _refusal(f'The secret "{name}" was stored under another SECRET_KEY. Enter its value again.')
        self.used.add(name)
        self._hidden.add(value)
        return value


def _refusal(message: str) -> StepError:
    return StepError("secret_not_allowed", message, permanent=True)
