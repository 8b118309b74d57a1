import pytest

from tests.support.server import Server
from tests.voice.calls import Speech


@pytest.fixture
def speech(api):
    return Speech(api)


@pytest.fixture(scope="session")
def voice_server(stand_ins, _api):
    """The shared `server` has voice off, as a new one does."""
    with Server(**stand_ins | Speech(_api).environment) as server:
        yield server
