import pytest

from bots.providers.kinds import BUILT_IN


@pytest.fixture(autouse=True)
def no_providers(monkeypatch):
    for kind in BUILT_IN.values():
        monkeypatch.delenv(kind.variable, raising=False)


@pytest.fixture
def hosted(no_providers, model, monkeypatch):
    for name, value in (model.environment | {"OLLAMA_BASE_URL": model.origin}).items():
        monkeypatch.setenv(name, value)


@pytest.fixture(params=["openai", "anthropic", "gemini", "ollama"])
def provider(request, hosted):
    return request.param


@pytest.fixture(params=["whole", "streamed"])
def on_text(request):
    return [].append if request.param == "streamed" else None
