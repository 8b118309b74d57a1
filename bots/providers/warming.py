"""A provider's SDK takes seconds to import. After a restart, no user should wait for that."""

from contextlib import suppress

from bots import background, directory
from bots.providers.connections import connect
from bots.providers.endpoints import resolve
from flows.engine.errors import StepError


@background.job
async def connect_to_providers_in_use() -> None:
    for name in {bot.provider for bot in await directory.everyone() if bot.provider}:
        # One that has no key says so when it is called.
        with suppress(StepError):
            await connect(await resolve(name))
