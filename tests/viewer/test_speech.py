"""The viewer's Speech page, in Chromium, with the real model."""

import json
import re

import pytest
from playwright.sync_api import expect

from bench.support.accuracy import MODELS, SHARED
from tests.support.browser import Traffic, button, check_accessible, chromium

CLIP = SHARED / "data/speech/jfk.wav"
CALL = SHARED / "data/speech/meetings/sample.wav"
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


def downloaded(page, kind):
    with page.expect_download() as download:
        button(page, f"Download as {kind}").click()
    return download.value.suggested_filename, download.value.path().read_text()


def choose(page, name, content):
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file").click()
    chooser.value.set_files({"name": name, "mimeType": "audio/wav", "buffer": content})
    transcript = page.get_by_role("region", name="Transcript")
    expect(transcript.get_by_role("heading")).to_have_text(name)
    expect(transcript).to_have_attribute("data-phase", "done")
    return transcript


def asks_before_leaving(page):
    return not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def answer_with(page, rows, uncovered=()):
    """Stands in for the model: each row has ten words in four seconds."""
    words = [{"word": f"word{at}", "start": at * 0.4, "end": at * 0.4 + 0.3} for at in range(10 * rows)]
    texts = ["".join(f" {word['word']}" for word in words[10 * row : 10 * row + 10]) for row in range(rows)]
    segments = [{"start": 4 * row, "end": 4 * row + 3.9, "text": text} for row, text in enumerate(texts)]
    events = [
        {"type": "transcript.text.delta", "segments": segments, "words": words, "reached": 1, "length": 1},
        *(
            {"type": "transcript.text.segment", **each, "speaker": "AB"[at // 3 % 2]}
            for at, each in enumerate(segments)
        ),
        {"type": "transcript.text.done", "language": "en", "duration": 4 * rows, "uncovered": uncovered},
    ]
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    page.route("**/v1/audio/transcriptions", lambda route: route.fulfill(body=body, content_type="text/event-stream"))


def test_a_chosen_file_shows_its_words_plays_and_downloads(page, speech_server):
    traffic = Traffic(page)
    page.goto(speech_server.origin)
    page.get_by_role("link", name="Speech").click()
    transcript = choose(page, "<b>門.wav", CLIP.read_bytes())
    expect(transcript).to_contain_text("English")
    expect(transcript.get_by_role("list")).to_contain_text("my fellow Americans", ignore_case=True)

    audio = transcript.locator("audio")
    audio.evaluate("(audio) => { audio.playbackRate = 0; }")  # It stays where it is sent.
    word = transcript.get_by_text("country").last
    word.click()
    expect(word).to_have_attribute("aria-current", "true")
    expect(audio).to_have_js_property("paused", False)
    late = audio.evaluate("(audio) => audio.currentTime")
    assert 9 < late < 11
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    expect(transcript.locator("span[aria-current]")).to_have_text("your")
    assert 9 < audio.evaluate("(audio) => audio.currentTime") < late
    page.keyboard.press("Space")
    expect(audio).to_have_js_property("paused", True)

    assert WORDS.search(downloaded(page, "Text")[1])
    name, subtitles = downloaded(page, "SRT")
    assert name.endswith("門.srt")
    assert re.match(r"1\n00:00:0\d,\d{3} --> 00:00:\d\d,\d{3}\nAnd so", subtitles)
    assert traffic.outside(speech_server.origin) == []
    assert traffic.errors == []


def test_speakers_and_text_are_corrected_and_every_download_has_that(page, serve, whisper_tiny):
    server = serve("--models", MODELS, speech={"model": str(whisper_tiny)})
    traffic = Traffic(page)
    page.goto(f"{server.origin}/#/speech")
    page.get_by_label("Speakers").select_option(label="2 speakers")
    page.get_by_label("Names and terms").fill("Diane, Sheila")
    transcript = choose(page, "call.wav", CALL.read_bytes())
    expect(transcript.get_by_role("list")).to_contain_text(re.compile("Speaker A.*Speaker B.*Speaker A"))
    assert not asks_before_leaving(page)

    name = "<i>Zoë & co"
    button(page, "Rename Speaker A").click()
    page.get_by_role("dialog").get_by_label("Name").fill(name)
    button(page, "Rename").click()
    expect(transcript).not_to_contain_text("Speaker A")

    last = transcript.get_by_role("listitem").last
    last.get_by_role("button", name="Correct the text").click()
    text = last.get_by_role("textbox")
    text.fill(f"{text.input_value()} <b>Amen")
    last.get_by_label("Said by").select_option(label="New speaker")
    check_accessible(page, "speech-correcting")
    text.press("Enter")
    expect(last).to_contain_text(re.compile("Speaker C.*<b>Amen"))
    page.keyboard.press("F2")
    text.fill("Never mind")
    text.press("Escape")
    expect(last).to_contain_text("<b>Amen")
    assert asks_before_leaving(page)

    assert re.fullmatch(f"{name}: .*\nSpeaker B: .*\nSpeaker C: .* <b>Amen\n", downloaded(page, "Text")[1], re.DOTALL)
    expect(transcript).not_to_contain_text("Corrections not downloaded")
    srt, vtt = downloaded(page, "SRT")[1], downloaded(page, "VTT")[1]
    assert f"[{name}]" in srt
    assert "<b>Amen" in srt
    assert max(len(line) for line in srt.splitlines()) <= 42
    assert "<v &lt;i&gt;Zoë &amp; co>" in vtt
    assert re.search("<v Speaker C>[^<]*&lt;b&gt;Amen", vtt)
    assert not asks_before_leaving(page)
    assert traffic.errors == []


def test_speech_without_words_is_shown_played_and_typed_in(page, speech_server):
    answer_with(page, rows=1, uncovered=[{"start": 6, "end": 8}])
    page.goto(f"{speech_server.origin}/#/speech")
    transcript = choose(page, "talk.wav", CLIP.read_bytes())
    expect(transcript).to_contain_text("1 passage without words")
    transcript.locator("audio").evaluate("(audio) => { audio.playbackRate = 0; }")
    transcript.get_by_text("Speech until 0:08, but no words were found").click()
    expect(transcript.locator("audio")).to_have_js_property("currentTime", 6)
    button(page, "Correct the text at 0:06").click()
    page.keyboard.type("Ask not")
    assert re.search(r"00:00:06\.000 --> .*\nAsk not", downloaded(page, "VTT")[1])

    # The corrected one is kept until it would be the eleventh.
    transcript.get_by_role("textbox").fill("Ask")
    for count in range(9):
        page.evaluate(DROP, [f"{count}.wav", [0]])
        expect(transcript).to_contain_text(f"{count}.wavDone")
    page.evaluate(DROP, ["last.wav", [0]])
    button(page.get_by_role("dialog", name="Discard your corrections to “talk.wav”?"), "Cancel").click()
    page.get_by_label("Recent transcripts").select_option(label="talk.wav (corrected)")
    expect(transcript.get_by_role("listitem").last).to_have_text("0:06 Ask")


def test_four_hours_of_words_become_subtitles_in_parts(page, speech_server):
    answer_with(page, rows=3600)
    page.goto(f"{speech_server.origin}/#/speech")
    expect(button(page, "Choose a file")).to_be_enabled()
    page.evaluate(DROP, ["long.wav", [0]])
    # Finding an element by its role is slow among so many.
    with page.expect_download() as download:
        page.locator("[data-phase=done] [aria-label='Download as SRT']").click()
    assert re.findall(r"word(\d+)", download.value.path().read_text()) == [str(at) for at in range(36_000)]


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
    assert transcript.get_by_role("listitem").count() <= 5, "the pieces are joined into sentences"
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
