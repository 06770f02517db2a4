"""The viewer's History and Counts pages and its record button, in Chromium, with the real speech model."""

import csv
import io
import re
import sqlite3
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta

import pytest
from PIL import Image
from playwright.sync_api import expect

from bench.support.accuracy import MIDDLE_LINE
from bench.support.footage import recorded_seconds, recordings
from bench.support.processes import wait_for
from bench.support.program import Server, camera_path
from tests.conftest import start_server
from tests.support.browser import PHONE, Traffic, button, check_accessible, chromium, in_reach
from tests.support.scene import describe_video, watching

MARKUP = "<img src=x onerror=alert(1)>"
FORMULA = "=1+1"

SHOWN_CAPTIONS = "video => [...video.textTracks[0]?.activeCues ?? []].map(cue => cue.text).join(' ')"
NOTE_PHASES = """window.phases = new Set();
    new MutationObserver(() => phases.add(document.querySelector(".replay")?.dataset.phase))
        .observe(document, {subtree: true, childList: true, attributeFilter: ["data-phase"]})"""


@pytest.fixture(scope="module")
def recorder(tmp_path_factory, rtsp, talking, whisper_tiny):
    """A server that records a talking camera, and counts the scene at "gate", which records on request."""
    with ExitStack() as stack:
        stack.enter_context(rtsp.publish("street", talking))
        cameras = {
            "street": {"url": rtsp.url("street"), "labels": ["unknown"], "record": "continuous", "transcribe": True},
            "gate": watching(rtsp.url("h264"), lines={FORMULA: MIDDLE_LINE["middle"]}, record="manual"),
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


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path()


def expect_phase(page, phase):
    expect(page.locator(".replay")).to_have_attribute("data-phase", phase)


def playhead(page):
    return datetime.fromisoformat(page.locator(".transport time").get_attribute("datetime"))


def wait_until_played(page, seconds=0.5):
    expect_phase(page, "ready")
    start = playhead(page)
    wait_for(lambda: playhead(page) > start + timedelta(seconds=seconds), "the footage to play")


def store_events(folder, *events):
    """Puts events of "gate" into the past of a running server."""
    with closing(sqlite3.connect(folder / "data/watchword.db", timeout=30)) as database, database:
        for time, kind, fields in events:
            row = {"camera": "gate", "type": kind, "time_ms": datetime.fromisoformat(time).timestamp() * 1000, **fields}
            marks = ",".join("?" * len(row))
            database.execute(f"INSERT INTO events ({','.join(row)}) VALUES ({marks})", list(row.values()))


def crossing(time, label, direction, heading):
    return time, "line.cross", {"track": 1, "label": label, "line": "door", "direction": direction, "heading": heading}


def test_the_record_button_makes_footage_that_can_be_starred_and_downloaded(page, recorder):
    page.goto(f"{recorder.origin}/#/cameras/gate")
    button(page, "Record").click()
    expect(button(page, "Record")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("[data-camera]")).to_contain_text("Recording")
    wait_for(lambda: recorded_seconds(recorder, "gate") > 1, "footage")
    button(page, "Record").click()
    expect(page.locator("[data-camera]")).not_to_contain_text("Recording")
    assert not recorder.get(camera_path("gate"))["recorder"]["manual"]

    # The range starts in a gap, has one inside, and ends in one.
    recorder.wait_for_frames("gate", 20)
    before = recorded_seconds(recorder, "gate")
    button(page, "Record").click()
    wait_for(lambda: recorded_seconds(recorder, "gate") > before + 1, "more footage")
    button(page, "Record").click()
    page.get_by_role("link", name="History").click()
    expect_phase(page, "ready")
    button(page, "Select range").click()
    selected = page.get_by_role("group", name="Selected range")
    expect(selected).to_contain_text("It starts with the first footage")
    with page.expect_download() as download:
        said = button(page, "Download MP4").evaluate(
            "button => (button.click(), button.closest('.range-bar').querySelector('.hint').textContent)"
        )
    video = describe_video(download.value.path())
    assert int(video["nb_read_frames"]) > 0
    assert float(video["duration"]) == pytest.approx(int(said.removeprefix("0:")), abs=0.7)

    button(page, "Star").click()
    page.get_by_role("dialog").get_by_label("Note").fill(MARKUP)
    button(page.get_by_role("dialog"), "Star").click()
    button(page, "Stars").click()
    expect(page.locator(".stars li")).to_contain_text(MARKUP)
    assert [star["note"] for star in recorder.get("/api/v1/stars")["stars"]] == [MARKUP]


def test_a_range_with_no_footage_cannot_be_starred(page, recorder):
    page.goto(f"{recorder.origin}/#/history/street?at=2020-01-02T03:04:05Z")
    button(page, "Select range").click()
    button(page, "Star").click()
    expect(page.get_by_role("group", name="Selected range").get_by_role("alert")).to_contain_text("no footage")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_damaged_link_leads_to_its_moment_or_says_why_not(page, recorder):
    page.goto(f"{recorder.origin}/#/history/street?at=2020-01-02T03:04:05.678Z).")
    expect(page.locator(".transport time")).to_have_attribute("datetime", "2020-01-02T03:04:05.678Z")
    page.goto(f"{recorder.origin}/#/history/street?at=2020-01-02T03:0")
    expect(page.get_by_text("The time in this link cannot be read")).to_be_visible()
    page.goto(f"{recorder.origin}/#/history/street.")
    expect(page.get_by_label("Camera", exact=True)).to_have_value("street")
    page.goto(f"{recorder.origin}/#/history/stret")
    expect(page.get_by_text("No camera is named “stret”")).to_be_visible()


def test_another_camera_shows_the_same_moment_and_no_frame_of_the_last(page, recorder):
    camera = page.get_by_label("Camera", exact=True)
    page.goto(f"{recorder.origin}/#/history/gate?at=2020-01-02T03:04:05.678Z")
    expect_phase(page, "gap")
    camera.select_option("street")
    expect(page).to_have_url(re.compile("street"))
    expect_phase(page, "gap")
    expect(page.locator(".transport time")).to_have_attribute("datetime", "2020-01-02T03:04:05.678Z")

    def brightest():
        # The page's content policy refuses an added style sheet.
        page.locator(".stage-notice").evaluate("(notice) => { notice.style.opacity = 0; }")
        stage = page.locator(".stage").screenshot()
        picture = Image.open(io.BytesIO(stage)).convert("L")
        return picture.crop((20, 20, picture.width - 20, picture.height - 20)).getextrema()[1]

    page.get_by_role("button", name="Next footage").click()
    wait_until_played(page)
    assert brightest() > 100
    page.route("**/cameras/gate/timeline*", lambda _: None)
    camera.select_option("gate")
    expect_phase(page, "loading")
    assert brightest() < 20
    page.unroute_all(behavior="ignoreErrors")


def test_an_event_plays_at_once_and_playing_outlasts_a_restart(page, serve, rtsp, tmp_path):
    page.add_init_script(NOTE_PHASES)
    server = serve()
    page.goto(server.origin)
    server.put("gate", **watching(rtsp.url("h264"), record="events"))
    page.locator("[data-event-id]", has_text="Camera online").get_by_role("link", name="Play this moment").click()
    wait_until_played(page)
    assert not {"gap", "failed"} & set(page.evaluate("[...phases]"))

    server.stop()
    expect_phase(page, "retrying")
    reached = playhead(page)
    with Server(tmp_path, port=int(server.origin.rpartition(":")[2])):
        wait_until_played(page)
        assert playhead(page) > reached


def test_a_removed_camera_is_reached_until_its_footage_is_deleted(page, serve, rtsp):
    server = serve()
    server.put("gate", **watching(rtsp.url("h264"), record="continuous"))
    wait_for(lambda: recorded_seconds(server, "gate") > 2, "footage")
    server.http.delete(camera_path("gate")).raise_for_status()

    for path in ["counts", "history"]:
        page.goto(f"{server.origin}/#/{path}")
        expect(page.get_by_label("Filter by camera")).to_contain_text("gate (removed)")
    expect_phase(page, "ready")
    expect(page.locator("[data-event-id]", has_text="Camera online")).to_be_visible()
    check_accessible(page, "removed-camera")

    button(page, "Delete footage").click()
    assert recordings(server, "gate")
    button(page.get_by_role("dialog"), "Delete footage").click()
    expect_phase(page, "gap")
    assert recordings(server, "gate") == []


def test_the_past_on_a_phone_in_the_night_when_the_clocks_go_back(browser, serve, tmp_path):
    """Today's line lies flat, and was upright then."""
    flat = {"door": {"from": [0, 0.5], "to": [1, 0.5]}}
    server = serve(cameras={"gate": watching("rtsp://127.0.0.1:9/", enabled=False, zones={}, lines=flat)})
    year = datetime.now(UTC).year - 1
    day = f"{year}-11-{7 - datetime(year, 11, 1).weekday():02}"
    store_events(
        tmp_path,
        crossing(f"{day}T05:10Z", "car", "left_to_right", "right"),
        crossing(f"{day}T06:10Z", "car", "left_to_right", "right"),
        crossing(f"{day}T06:20Z", "car", "right_to_left", "right"),
        crossing(f"{day}T06:30Z", "person", "left_to_right", "right"),
        crossing(f"{day}T08:00Z", "dog", "left_to_right", "right"),
        crossing(f"{day}T08:01Z", "dog", "left_to_right", "up"),
        (f"{day}T06:00:10Z", "motion.start", {}),
        (f"{day}T06:00:27Z", "motion.end", {}),
    )
    for_programs = server.http.get(f"/api/v1/counts?from={day}T08:00:00Z&to={day}T09:00:00Z&format=csv")
    assert for_programs.text.splitlines()[1:] == [f"{day}T08:00:00.000Z,gate,line,door,left_to_right,dog,2"]

    phone = {"viewport": PHONE, "has_touch": True, "timezone_id": "America/New_York", "locale": "en-US"}
    with browser.browser.new_page(**phone) as page:
        page.goto(f"{server.origin}/#/counts")
        page.get_by_label("Day").fill(day)
        page.get_by_label("Filter by label").select_option("car")
        legend = page.locator(".legend")
        expect(legend).to_have_text(re.compile("In all.*Going right 3.*Going left 0"))
        page.locator("rect[data-series]").last.tap()
        expect(legend).to_have_text(re.compile(r"1:00\sAM EST.*Going right 2"))

        text = downloaded(page, button(page, "Download as CSV")).read_text("utf-8-sig")
        assert [line for line in text.splitlines() if not line.endswith(",0")][1:] == [
            f"{day}T01:00:00-04:00,America/New_York,gate,line,door,going right,car,1",
            f"{day}T01:00:00-05:00,America/New_York,gate,line,door,going right,car,2",
        ]

        page.get_by_text("As a table").tap()
        expect(page.get_by_role("link", name="1:00 AM EDT")).to_be_visible()
        page.get_by_role("link", name="1:00 AM EST").tap()
        expect(page.locator(".what", has_text="Person")).to_have_text("Person crossed “door”, going right")
        assert in_reach(button(page, "Full screen"))
        for _ in range(4):
            button(page, "Zoom in").tap()
        bar, lane = page.locator(".motion-bars path"), page.locator(".motion-bars")
        expect(bar).to_have_attribute("d", re.compile(r"h\d\d"))
        assert 60 * bar.bounding_box()["width"] / lane.bounding_box()["width"] == pytest.approx(17, abs=0.5)

        page.go_back()
        expect(page.get_by_label("Filter by label")).to_have_value("car")
        expect(legend).to_contain_text("Going right 3")


def test_search_text_stays_text(page, recorder):
    page.goto(f"{recorder.origin}/#/history")
    page.get_by_role("searchbox").fill(MARKUP)
    expect(page.get_by_text(f"Nothing heard matches “{MARKUP}”")).to_be_visible()
    expect(page.locator("img[src=x]")).to_have_count(0)
    page.get_by_role("searchbox").fill("cou")
    expect(page.get_by_text("“cou” matches only as a whole word")).to_be_visible()


def test_counts_show_as_a_chart_and_download_as_csv(page, recorder):
    wait_for(lambda: recorder.events(camera="gate", type="line.cross"), "a crossing")
    page.goto(recorder.origin)
    page.get_by_role("link", name="Counts", exact=True).click()
    chart = page.get_by_role("region", name=FORMULA)
    expect(chart.get_by_role("img")).to_have_accessible_name(re.compile(r"[1-9]\d* in all"))

    text = downloaded(page, button(page, "Download as CSV")).read_text("utf-8-sig")
    row = next(row for row in csv.DictReader(text.splitlines()) if row["kind"] == "line" and int(row["count"]) > 0)
    assert (row["camera"], row["name"], row["direction"]) == ("gate", f"'{FORMULA}", "going right")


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
