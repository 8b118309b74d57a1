import io
import wave
from array import array

import pytest
from playwright.sync_api import expect

from tests.browser.widgets import Chat, Site
from tests.support.flows import ask, chain, end, start
from tests.support.services import program
from tests.voice.calls import SPEAKING, wav

ORDER = chain(start(), ask("Which size?", "size"), end("One {{size}}.", endType="hangup"))


@pytest.fixture
def chat(browser, tmp_path):
    """In a Chromium whose microphone hears a pause, a second of sound, and then nothing."""
    recording = tmp_path / "microphone.wav"
    recording.write_bytes(wav((2, 0), (1, 0.5), (1, 0)))
    flags = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={recording}%noloop",
    ]
    with browser.browser_type.launch(executable_path=program("chromium"), args=flags) as chromium:
        yield Chat(chromium.new_page())


def test_the_chat_page_hears_the_microphone_and_plays_the_reply(voice_server, speech, chat):
    speech.will_hear("Large")
    speech.on(SPEAKING, wav((2, 0.1), rate=8000))
    bot = voice_server.create_bot(ORDER, public=True, voiceRunsFlow=True)
    chat.page.goto(f"{voice_server.url}/chat/{bot}")
    chat.button("Talk").click()
    expect(chat.notice).to_have_text("Listening…")
    expect(chat.bubbles).to_have_text(["Which size?", "Large", "One Large."])
    expect(chat.notice).to_have_text("Speaking. Talk to interrupt.")
    expect(chat.notice).to_have_text("This conversation has ended.")
    expect(chat.button("Talk")).to_have_attribute("aria-pressed", "false")

    [upload] = speech.uploads
    with wave.open(io.BytesIO(upload[upload.index(b"RIFF") :])) as heard:
        assert (heard.getframerate(), heard.getnchannels()) == (16_000, 1)
        assert max(array("h", heard.readframes(heard.getnframes()))) > 1000
    assert speech.said == ["One Large."]


def test_in_the_widget_speaking_cuts_a_long_greeting_short(voice_server, speech, model, chat):
    speech.will_hear("Are you open?")
    speech.on(SPEAKING, wav((40, 0), rate=8000), wav((0.2, 0.1), rate=8000))
    model.will("Good morning.", "We are.")
    with Site() as site:
        bot = voice_server.create_bot(ORDER, public=True, provider="openai", allowedOrigins=[site.url])
        chat.page.goto(site.embed(voice_server, bot, open="true"))
        chat.button("Talk").click()
        expect(chat.bubbles).to_have_text(["Which size?", "Good morning.", "Are you open?", "We are."])
        expect(chat.notice).to_have_text("Listening…")
        chat.button("Talk").click()
        chat.type("Small")
        expect(chat.last).to_have_text("One Small.")
