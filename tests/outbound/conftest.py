import pytest

from bots import cache


@pytest.fixture
def allowed(api, settings, transactional_db):
    """This process may call `api`."""
    settings.OUTBOUND_ALLOW = [api.address]
    cache.drop()
