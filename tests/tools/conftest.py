import pytest

from bots import cache
from bots.tools import functions, registry
from flows.engine.calls import ToolCall


@pytest.fixture(autouse=True)
def _no_tools(monkeypatch):
    monkeypatch.setattr(functions, "registered", {})
    monkeypatch.setattr(functions, "fallbacks", {})
    cache.drop()


@pytest.fixture
def call():
    return lambda name, /, **arguments: registry.call(ToolCall(name, arguments), "key-1")
