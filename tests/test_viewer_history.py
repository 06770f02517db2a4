"""The viewer's History and Counts pages and its record button, in Chromium, with the real speech model."""

import csv
import re
from contextlib import ExitStack
from datetime import UTC, datetime

import pytest
from browser import Traffic, button, chromium
from conftest import start_server
from playwright.sync_api import expect
from scene import describe_video, watching

from bench.accuracy import MIDDLE_LINE
from bench.processes import wait_for
from bench.program import camera_path

MARKUP = "<img src=x onerror=alert(1)>"
FORMULA = "=1+1"

SHOWN_CAPTIONS = "video => [...video.textTracks[0]?.activeCues ?? []].map(cue => cue.text).join(' ')"


@pytest.fixture(scope="module")
def recorder(tmp_path_factory, rtsp, talking, whisper_tiny):
    """A server that records a talking camera, and counts the scene at "gate", which records on request."""
    with ExitStack() as stack:
        stack.enter_context(rtsp.publish("street", talking))
        cameras = {
            "street": {"url": rtsp.url("street"), "labels": ["unknown"], "record": "continuous", "transcribe": True},
            "gate": watching(rtsp.url("h264"), lines={FORMULA: MIDDLE_LINE["middle"]}),
        }
        folder = tmp_path_factory.mktemp("history")
        started = start_server(stack, folder, cameras=cameras, speech={"model": str(whisper_tiny)})
        started.wait_for_models()
        yield started


@pytest.fixture(scope="module")
def browser(require):
    """The pages show one local day, so it is about noon there."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", f"Etc/GMT{datetime.now(UTC).hour - 12:+}")
        with chromium(require) as context:
            yield context


@pytest.fixture
def page(browser):
    with browser.new_page() as opened:
        yield opened


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path()


def test_the_record_button_makes_footage_that_can_be_starred_and_downloaded(page, recorder):
    page.goto(f"{recorder.origin}/#/cameras/gate")
    button(page, "Record").click()
    expect(button(page, "Record")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("[data-camera]")).to_contain_text("Recording")
    wait_for(lambda: recorder.get("/api/v1/recordings", camera="gate")["recordings"], "footage")
    button(page, "Record").click()
    expect(page.locator("[data-camera]")).not_to_contain_text("Recording")
    assert not recorder.get(camera_path("gate"))["recorder"]["manual"]

    page.get_by_role("link", name="History").click()
    expect(page.locator(".replay")).to_have_attribute("data-phase", "ready")
    button(page, "Select range").click()
    assert int(describe_video(downloaded(page, button(page, "Download MP4")))["nb_read_frames"]) > 0

    button(page, "Star").click()
    page.get_by_role("dialog").get_by_label("Note").fill(MARKUP)
    button(page.get_by_role("dialog"), "Star").click()
    button(page, "Stars").click()
    expect(page.locator(".stars li")).to_contain_text(MARKUP)
    assert [star["note"] for star in recorder.get("/api/v1/stars")["stars"]] == [MARKUP]


def test_search_text_stays_text(page, recorder):
    page.goto(f"{recorder.origin}/#/history")
    page.get_by_role("searchbox").fill(MARKUP)
    expect(page.get_by_text(f"Nothing heard matches “{MARKUP}”")).to_be_visible()
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_counts_show_as_a_chart_and_download_as_csv(page, recorder):
    wait_for(lambda: recorder.events(camera="gate", type="line.cross"), "a crossing")
    page.goto(recorder.origin)
    page.get_by_role("link", name="Counts", exact=True).click()
    chart = page.get_by_role("region", name=FORMULA)
    expect(chart.get_by_role("img")).to_have_accessible_name(re.compile(r"[1-9]\d* in all"))

    text = downloaded(page, page.get_by_role("link", name="Download as CSV")).read_text("utf-8-sig")
    row = next(row for row in csv.DictReader(text.splitlines()) if row["kind"] == "line")
    assert (row["camera"], row["name"], row["direction"]) == ("gate", f"'{FORMULA}", "left_to_right")
    assert int(row["count"]) > 0


def test_a_word_is_found_and_its_clip_plays_with_captions(page, recorder):
    traffic = Traffic(page)
    page.goto(f"{recorder.origin}/#/history/gate")
    page.get_by_role("searchbox").fill("country")
    hit = page.locator("[data-event-id]", has=page.locator("mark")).last
    expect(hit.locator("mark")).to_contain_text("country", ignore_case=True)
    hit.get_by_role("link").click()

    expect(page.get_by_label("Camera", exact=True)).to_have_value("street")
    video = page.locator("video")
    wait_for(lambda: "country" in video.evaluate(SHOWN_CAPTIONS).lower(), "the word's caption")
    wait_for(lambda: video.evaluate("video => video.played.length && video.videoWidth"), "the picture to play")
    wait_for(lambda: video.evaluate("video => video.webkitAudioDecodedByteCount"), "the sound")
    said = hit.locator("time").get_attribute("datetime")
    wait_for(lambda: page.locator(".transport time").get_attribute("datetime") > said, "playing to pass the word")

    assert traffic.outside(recorder.origin) == []
