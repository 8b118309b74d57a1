import pytest

from tests.support.server import Server
from tests.voice.calls import SpeechStandIn


@pytest.fixture(scope="session")
def _speech():
    with SpeechStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def speech(_speech):
    _speech.reset()
    return _speech


@pytest.fixture(scope="session")
def voice_server(stand_ins, _speech):
    with Server(**stand_ins | _speech.environment) as server:
        yield server
