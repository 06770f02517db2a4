"""The viewer's Speech page, in Chromium, with the real model."""

import re

import pytest
from playwright.sync_api import expect

from bench.support.accuracy import SHARED
from tests.support.browser import Traffic, button, chromium

CLIP = SHARED / "data/speech/jfk.wav"
WORDS = re.compile("what you can do for your country", re.IGNORECASE)

DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


@pytest.fixture(scope="module")
def browser(require, shared_data):
    """Its microphone plays the clip once each time it is opened."""
    microphone = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={CLIP}%noloop"]
    with chromium(require, *microphone, "--use-fake-ui-for-media-stream") as context:
        yield context


@pytest.fixture
def page(browser):
    with browser.new_page() as opened:
        yield opened


def downloaded(page, kind):
    with page.expect_download() as download:
        button(page, f"Download as {kind}").click()
    return download.value.suggested_filename, download.value.path().read_text()


def test_a_chosen_file_shows_its_words_plays_and_downloads(page, speech_server):
    traffic = Traffic(page)
    page.goto(speech_server.origin)
    page.get_by_role("link", name="Speech").click()
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file").click()
    chooser.value.set_files({"name": "<b>門.wav", "mimeType": "audio/wav", "buffer": CLIP.read_bytes()})

    transcript = page.get_by_role("region", name="Transcript")
    expect(transcript).to_have_attribute("data-phase", "done")
    expect(transcript.get_by_role("heading")).to_have_text("<b>門.wav")
    expect(transcript).to_contain_text("English")
    expect(transcript.get_by_role("list")).to_contain_text("my fellow Americans", ignore_case=True)

    last = transcript.get_by_role("listitem").last
    last.click()
    expect(last).to_have_attribute("aria-current", "true")
    expect(transcript.locator("audio")).to_have_js_property("paused", False)

    assert WORDS.search(downloaded(page, "Text")[1])
    name, subtitles = downloaded(page, "SRT")
    assert name.endswith("門.srt")
    assert re.match(r"1\n00:00:0\d,\d{3} --> 00:00:\d\d,\d{3}\nAnd so", subtitles)
    assert traffic.outside(speech_server.origin) == []
    assert traffic.errors == []


def test_a_dropped_file_that_is_refused_shows_the_cause(page, speech_server):
    content = b"<!doctype html><title>Not found</title>"
    refusal = speech_server.http.post("/v1/audio/transcriptions", files={"file": ("talk.mp3", content)})
    page.goto(f"{speech_server.origin}/#/speech")
    expect(button(page, "Choose a file")).to_be_enabled()
    page.evaluate(DROP, ["talk.mp3", list(content)])
    expect(page.get_by_role("main").get_by_role("alert")).to_contain_text(
        refusal.json()["error"]["message"], ignore_case=True
    )
    expect(button(page, "Try again")).to_be_enabled()


def test_the_microphone_shows_its_level_and_words_and_the_last_ones_follow_stop(page, speech_server):
    traffic = Traffic(page)
    page.goto(f"{speech_server.origin}/#/speech")
    page.get_by_label("Language").select_option(label="English")
    button(page, "Speak").click()

    transcript = page.get_by_role("region", name="Transcript")
    expect(transcript.get_by_role("meter")).to_have_attribute("aria-valuenow", re.compile(r"^[1-9]\d"))
    expect(transcript).to_contain_text("can do for you", ignore_case=True)
    button(page, "Stop").click()
    expect(transcript).to_have_attribute("data-phase", "done")
    expect(transcript.locator(".partial")).to_have_count(0)
    assert re.search("fellow Americans.*can do", downloaded(page, "Text")[1], re.IGNORECASE | re.DOTALL)
    assert traffic.outside(speech_server.origin) == []
    assert traffic.errors == []


def test_speech_that_is_turned_off_says_how_to_turn_it_on(page, serve):
    page.goto(f"{serve(speech={'enabled': False}).origin}/#/speech")
    expect(page.get_by_role("main")).to_contain_text("speech: {enabled: true}")


def test_a_failed_speech_model_is_reported_and_nothing_can_be_started(page, serve):
    server = serve(speech={"enabled": True, "model": "nobody/whisper-absent"})
    page.goto(f"{server.origin}/#/speech")
    expect(page.get_by_role("region", name="Problems")).to_contain_text("the speech model did not load")
    expect(button(page, "Speak")).to_be_disabled()
