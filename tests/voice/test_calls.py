import re
import subprocess
import sys

import pytest
from websockets.exceptions import ConnectionClosedOK

from tests.support import api
from tests.support.flows import ask, chain, end, node, start, tool
from tests.support.model import Answer
from tests.support.server import ROOT
from tests.voice.calls import AUDIO, HEARING, SPEAKING, dial

ORDER = chain(
    start(),
    ask("Which size?", "size", options=["Small", "Large"]),
    tool("record", {"text": "voice {{size}}"}),
    end("One {{size}}. Goodbye!", endType="hangup"),
)


def test_a_flow_is_spoken_and_hangs_up_after_its_last_words(voice_server, speech):
    speech.will_hear(" Large.")
    with dial(voice_server, botId=voice_server.create_bot(ORDER, voiceRunsFlow=True, locale="en-GB")) as call:
        assert call.listen(2) == ["Which size?", "Small, Large"]
        call.speak()
        assert call.expect("heard")["text"] == "Large."
        assert call.listen(2) == ["One Large.", "Goodbye!"]
        assert call.frames[-1]["audio"] == AUDIO
        with pytest.raises(ConnectionClosedOK):
            call.expect("speech")
    assert AUDIO in speech.uploads[0]
    assert b'name="language"\r\n\r\nen\r\n' in speech.uploads[0]
    assert len(voice_server.tool_calls("voice Large")) == 1


def test_by_default_a_flow_bot_uses_its_prompt_without_the_tools_of_its_flow(voice_server, speech, model):
    settings = {"provider": "openai", "systemPrompt": "You answer the phone.", "tools": ["record", "lookUp"]}
    with dial(voice_server, botId=voice_server.create_bot(ORDER, **settings)) as call:
        assert call.listen() == ["Hello from the model."]
    assert "You answer the phone." in model.requests[0].system
    assert list(model.requests[0].tools) == ["lookUp"]


def test_a_call_does_not_join_a_flow_that_it_would_not_follow(voice_server, speech):
    with dial(voice_server, sessionId=voice_server.talk(ORDER).turn()["sessionId"]) as call:
        assert call.expect("error")["code"] == "flow_running"


def test_speech_starts_at_the_first_sentence_and_stops_when_interrupted(voice_server, speech, model):
    # A server's first speech loads the SDK, which can take longer than the model's answer.
    with dial(voice_server, botId=voice_server.create_bot(ORDER, voiceRunsFlow=True)) as call:
        call.listen(2)
    model.will(Answer("We are open. And" + " so" * 40 + " on. The end.", pause=0.05), "Until six.")
    speech.will_hear("Until when?")
    with dial(voice_server, botId=voice_server.create_bot(provider="openai")) as call:
        assert call.listen() == ["We are open."]
        assert "message" not in [frame["type"] for frame in call.frames]
        call.send("interrupt")
        call.expect("interrupted")
        call.speak()
        assert call.listen() == ["Until six."]
    assert speech.said[2:] == ["We are open.", "Until six."]
    assert model.requests[1].texts("user")[-1] == "Until when?"


def test_utterances_are_answered_in_order_and_silence_is_no_turn(voice_server, speech):
    flow = chain(start(), ask("Name?", "name"), ask("City?", "city"), end("{{name}} from {{city}}"))
    speech.on(HEARING, api.Answer({"text": "Ann"}, delay=0.2), {"text": " "}, {"text": "Oslo"})
    with dial(voice_server, botId=voice_server.create_bot(flow, voiceRunsFlow=True)) as call:
        for _ in range(3):
            call.speak()
        assert [call.expect("turn")["response"] for _ in range(3)] == ["Name?", "City?", "Ann from Oslo"]


def test_an_operator_is_heard(voice_server, speech):
    bot = voice_server.create_bot(chain(start(), node("handoff"), end()), voiceRunsFlow=True)
    with dial(voice_server, botId=bot) as call:
        voice_server.create(f"/api/sessions/{call.expect('turn')['sessionId']}/reply", text="Maya here.")
        assert call.listen() == ["Maya here."]


def test_nobody_gets_recognition_without_being_admitted(voice_server, speech):
    private, public = (voice_server.create_bot(ORDER, voiceRunsFlow=True, public=p) for p in (False, True))
    session = voice_server.talk(public).turn()["sessionId"]
    for attempt, code in [
        ({"botId": private}, "not_authenticated"),
        ({"sessionId": session}, "not_authenticated"),
        ({"botId": public, "origin": "http://127.0.0.1:1"}, "origin_not_allowed"),
        ({"botId": "nobody"}, "unknown_bot"),
        ({}, "invalid_request"),
    ]:
        with dial(voice_server, signed_in=False, **attempt) as call:
            call.speak()
            assert [call.expect("error")["code"] for _ in range(2)] == [code, "invalid_request"]

    with dial(voice_server, signed_in=False, botId=public, greet=False) as call:
        call.expect("ready")
        assert voice_server.editor.put(f"/api/bots/{public}", json={"public": False}).is_success
        call.speak()
        assert call.expect("error")["code"] == "not_authenticated"
    assert speech.requests == []


def test_an_utterance_past_the_limit_is_refused_by_name(voice_server, speech):
    with dial(voice_server, botId=voice_server.create_bot(ORDER), greet=False) as call:
        call.speak(bytes(2**20 + 1))
        assert "LITEBOT_MAX_UTTERANCE_BYTES" in call.expect("error")["message"]
    assert speech.requests == []


def test_a_failing_provider_is_explained_in_the_log_and_the_call_goes_on(voice_server, speech):
    broken = api.Answer({"error": {"message": "No such voice"}}, status=400)
    speech.on(SPEAKING, broken, AUDIO)
    speech.on(HEARING, broken, {"text": "small"})
    with dial(voice_server, botId=voice_server.create_bot(ORDER, voiceRunsFlow=True)) as call:
        for _ in range(2):
            error = call.expect("error")
            assert error["code"] == "speech_failed"
            assert "No such voice" not in error["message"]
            call.speak()
        assert call.listen() == ["One Small."]
    assert "No such voice" in voice_server.log


def test_speech_counts_towards_the_daily_budget_of_anonymous_callers(new_server, speech):
    server = new_server(**speech.environment, LITEBOT_MAX_ANONYMOUS_MODEL_CALLS=2).start()
    bot = server.create_bot(ORDER, voiceRunsFlow=True, public=True)
    with dial(server, signed_in=False, botId=bot) as call:
        call.listen(2)
        call.speak()
        assert call.expect("error")["code"] == "speech_failed"
    assert speech.uploads == []


def test_without_a_provider_the_call_names_the_setting(server):
    with dial(server, botId=server.create_bot(ORDER)) as call:
        assert "LITEBOT_SPEECH_PROVIDER" in call.expect("error")["message"]


def test_the_example_in_the_manual_runs(voice_server, speech, model, tmp_path):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/voice.md").read_text(), re.DOTALL)
    voice_server.create_bot(id="reception", provider="openai")
    speech.will_hear("Are you open?")
    model.will("Yes, until six. Do come by.")
    (tmp_path / "question.wav").write_bytes(AUDIO)
    environment = {"LITEBOT_URL": voice_server.url, "LITEBOT_TOKEN": voice_server.token}
    printed = subprocess.check_output(
        [sys.executable, "-c", example], cwd=tmp_path, env=environment, text=True, timeout=60
    )
    assert printed == "You: Are you open?\nBot: Yes, until six.\n"
    assert (tmp_path / "answer.mp3").read_bytes() == AUDIO
