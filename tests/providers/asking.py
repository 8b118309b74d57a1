import pytest

from bots.providers.complete import complete
from flows.engine.calls import ModelCall, ModelMessage
from flows.engine.errors import StepError


def user(text):
    return ModelMessage("user", text)


def bot(text):
    return ModelMessage("assistant", text)


async def ask(provider, on_text=None, **fields):
    usual = {"model": "tiny" if provider == "ollama" else "", "system": "", "messages": [user("Hi")]}
    return await complete(ModelCall(provider=provider, **usual | fields), "key-1", on_text)


async def failure(provider, on_text=None, **fields):
    with pytest.raises(StepError) as caught:
        await ask(provider, on_text, **fields)
    return caught.value
