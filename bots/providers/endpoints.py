"""Which provider a name stands for: one from the environment, else one from the admin."""

import os
from dataclasses import dataclass, field

from bots.cache import Cached
from bots.providers.kinds import BUILT_IN, KINDS, Kind
from bots.providers.models import Provider
from flows.engine.errors import StepError, did_you_mean
from flows.engine.values import JsonObject


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    name: str
    kind: Kind
    url: str
    key: str = field(repr=False)
    default_model: str
    # The deployer chose the URL, so it may be a private address.
    trusted: bool


def from_environment(name: str) -> Endpoint | None:
    kind = BUILT_IN.get(name)
    if kind is None or not _variable(kind.variable):
        return None
    return Endpoint(
        name=name,
        kind=kind,
        url=_variable(kind.url_variable) or kind.url,
        key=_variable(kind.key_variable),
        default_model=kind.default_model,
        trusted=True,
    )


def from_row(provider: Provider) -> Endpoint:
    kind = KINDS[provider.kind]
    return Endpoint(
        name=provider.name,
        kind=kind,
        url=provider.url or kind.url,
        key=provider.key,
        default_model=provider.default_model or kind.default_model,
        trusted=False,
    )


def ready() -> dict[str, Endpoint]:
    stored = {
        provider.name: from_row(provider) for provider in Provider.objects.all() if provider.has_its_key
    }
    return stored | {name: endpoint for name in BUILT_IN if (endpoint := from_environment(name))}


def rows() -> list[JsonObject]:
    """Every provider that a bot could name, for pickers."""
    endpoints = ready()
    defaults = {name: each.default_model for name, each in (BUILT_IN | endpoints).items()}
    return [
        {"name": name, "ready": name in endpoints, "defaultModel": model} for name, model in defaults.items()
    ]


_ready: Cached[None, dict[str, Endpoint]] = Cached(lambda _: ready())


async def resolve(name: str) -> Endpoint:
    if endpoint := from_environment(name):
        return endpoint
    endpoints = await _ready.get(None)
    if name in endpoints:
        return endpoints[name]
    if not name:
        problem = "The bot has no provider."
    elif name in BUILT_IN:
        problem = f'The provider "{name}" is not set up.'
    else:
        problem = f'No provider is called "{name}".{did_you_mean(name, [*endpoints, *BUILT_IN])}'
    raise StepError("model_unavailable", f"{problem} {fix(name)}", permanent=True)


def fix(name: str) -> str:
    """What to do about a name that is not ready to use."""
    if name in BUILT_IN:
        return f"Set {BUILT_IN[name].variable} and restart, or add it under Providers in the admin."
    if name:
        return "Add it, with its key, under Providers in the admin."
    return f"Set the bot's provider to {', '.join(BUILT_IN)} or one added under Providers in the admin."


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
