import gzip
import socket
from dataclasses import replace

import pytest

from bots.providers.kinds import BUILT_IN
from tests.providers.asking import ask, failure
from tests.support import api as http
from tests.support.model import KEY, Answer


@pytest.mark.parametrize(
    ("status", "permanent"), [(400, True), (401, True), (404, True), (429, False), (500, False), (529, False)]
)
async def test_a_refusal_is_one_attempt_and_says_whether_to_try_again(provider, model, status, permanent):
    model.will(Answer("Not today.", status=status))
    error = await failure(provider)
    assert (error.code, error.permanent, len(model.requests)) == ("model_unavailable", permanent, 1)
    assert f'"{provider}" answered {status}: Not today.' in error.message


async def test_a_rate_limit_passes_on_how_long_to_wait(provider, model, on_text):
    model.will(Answer("Slow down.", status=429, headers={"Retry-After": "7"}))
    assert (await failure(provider, on_text)).retry_after == 7


async def test_gemini_says_how_long_to_wait_in_the_body(hosted, model):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "31s"}]
    error = {"code": 429, "message": "Slow down.", "status": "RESOURCE_EXHAUSTED", "details": details}
    model.will(Answer(status=429, body={"error": error}))
    error = await failure("gemini")
    assert (error.retry_after, error.permanent) == (31, False)


async def test_an_empty_account_is_not_a_passing_rate_limit(hosted, model):
    error = {"message": "No credit.", "type": "insufficient_quota", "code": "insufficient_quota"}
    model.will(Answer(status=429, body={"error": error}))
    assert (await failure("openai")).permanent


@pytest.mark.parametrize("name", ["openai", "anthropic", "gemini"])
async def test_a_wrong_key_names_its_variable_and_is_not_repeated(hosted, model, name):
    model.will(Answer(f"{KEY} is not a key.", status=401))
    error = await failure(name)
    assert KEY not in error.message and error.__cause__ is None
    assert f"{name.upper()}_API_KEY" in error.message


async def test_an_answer_cut_off_early_is_an_error(provider, model, on_text):
    model.will(Answer("Take 1", cut=True))
    error = await failure(provider, on_text)
    assert (error.code, error.permanent, len(model.requests)) == ("model_unavailable", False, 1)


@pytest.mark.parametrize(
    "answer", [Answer("Take 1", ending="length"), Answer("Take", ending="filter"), Answer()]
)
async def test_an_unfinished_or_empty_answer_is_bad_output(provider, model, on_text, answer):
    model.will(answer)
    assert (await failure(provider, on_text)).code == "bad_model_output"


async def test_a_call_that_sets_a_token_limit_may_reach_it(provider, model, on_text):
    model.will(Answer("Take 1", ending="length"))
    assert (await ask(provider, on_text, max_tokens=2)).text == "Take 1"


@pytest.mark.parametrize("body", ["<html>Sign in to the network</html>", {"ok": True}, [1]])
async def test_something_that_is_no_model_is_an_error(provider, model, on_text, body):
    model.will(Answer(body=body))
    assert (await failure(provider, on_text)).code == "model_unavailable"


async def test_a_server_that_is_down_may_be_tried_again(hosted, monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_BASE_URL", f"http://127.0.0.1:{unheard.getsockname()[1]}")
        error = await failure("ollama")
    assert "could not be reached" in error.message and not error.permanent


async def test_an_answer_past_the_limit_is_stopped(hosted, model, settings, on_text):
    settings.LIMITS = replace(settings.LIMITS, response_bytes=20)
    model.will("more " * 10)
    error = await failure("openai", on_text)
    assert error.code == "too_large" and "LITEBOT_MAX_RESPONSE_BYTES" in error.message


@pytest.mark.parametrize(
    ("status", "headers", "body"),
    [
        (200, {"Content-Type": "application/json"}, b" " * 3000),
        (500, {}, b" " * 3000),
        (200, {"Content-Type": "application/json", "Content-Encoding": "gzip"}, gzip.compress(b" " * 3000)),
        (200, {"Content-Type": "text/event-stream"}, b"data: " + b"a" * 3000),
        (200, {"Content-Type": "text/event-stream"}, b": wait\n\n" * 3000),
    ],
    ids=["whole", "error", "compressed", "one event", "many events"],
)
async def test_reading_stops_at_the_limit(
    provider, api, monkeypatch, settings, on_text, status, headers, body
):
    settings.LIMITS = replace(settings.LIMITS, response_bytes=2000)
    monkeypatch.setenv(BUILT_IN[provider].url_variable, api.url)
    # The rest never comes, so reading to the end would fail in another way.
    answer = http.Answer(body, status, headers | {"Content-Length": 10**9})
    monkeypatch.setattr(api, "answer", lambda request: answer)
    error = await failure(provider, on_text)
    assert (error.code, error.permanent) == ("too_large", True)


async def test_the_events_around_a_streamed_text_may_pass_the_limit(provider, model, settings):
    settings.LIMITS = replace(settings.LIMITS, response_bytes=2000)
    model.will("go" + " on" * 40)
    assert (await ask(provider, [].append)).text == "go" + " on" * 40
