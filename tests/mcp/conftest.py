import pytest

from bots.mcp.models import McpServer
from tests.mcp.warehouse import OverHttp


@pytest.fixture
def store(transactional_db, settings):
    """Starts a server, and stores it as "warehouse"."""
    started = []

    def start(headers=None, **options):
        started.append(remote := OverHttp(**options))
        settings.OUTBOUND_ALLOW = [remote.address]
        McpServer.objects.create(slug="warehouse", url=remote.url, headers=headers or {})
        return remote

    yield start
    for remote in started:
        remote.stop()


@pytest.fixture(params=["stateless", "with sessions"])
def remote(request, store):
    return store(old=request.param == "with sessions")
