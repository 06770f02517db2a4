"""Every page in Chromium, with markup in its names and words: axe finds nothing serious, and text stays text."""

import json
import re
import sqlite3
import time
from contextlib import ExitStack, closing
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from bench.support.accuracy import MIDDLE_LINE
from bench.support.footage import recordings
from bench.support.processes import wait_for
from tests.conftest import start_server
from tests.support.accounts import PASSWORD, add_user
from tests.support.browser import Traffic, button, check_accessible, chromium, log_in
from tests.support.receivers import WebhookReceiver
from tests.support.scene import ZONES, watching

CAMERA, ZONE, LINE, USER, RULE, SAID = (
    f"<img src=x id={name}>" for name in ["camera", "zone", "line", "user", "rule", "said"]
)
TOKEN = "the-token-of-the-server"
CAMERA_PAGE = f"cameras/{quote(CAMERA)}"


@pytest.fixture(scope="module")
def busy(tmp_path_factory, rtsp, whisper_tiny):
    """A server with something to show on each page."""
    folder = tmp_path_factory.mktemp("accessibility")
    with ExitStack() as stack:
        shapes = {"zones": {ZONE: ZONES["porch"]}, "lines": {LINE: MIDDLE_LINE["middle"]}}
        cameras = {CAMERA: watching(rtsp.url("h264"), record="continuous", **shapes), "away": watching(rtsp.url("no"))}
        alerts = {
            "rules": {RULE: {"zones": [ZONE], "schedule": [{"from": "00:00", "to": "24:00"}]}},
            "webhooks": {"home": stack.enter_context(WebhookReceiver()).settings},
        }
        speech = {"model": str(whisper_tiny), "wyoming": 0}
        server = start_server(stack, folder, cameras=cameras, alerts=alerts, speech=speech, token=TOKEN)
        server.http.headers["Authorization"] = f"Bearer {TOKEN}"
        add_user(server, USER, "admin")
        server.http.post("/api/v1/tokens", json={"user": USER, "label": SAID}).raise_for_status()
        server.wait_for_models()
        wait_for(lambda: server.events(type="zone.exit") and recordings(server, CAMERA), "events and footage")
        # Whisper cannot be made to say it.
        with closing(sqlite3.connect(folder / "data/watchword.db")) as database, database:
            insert = "INSERT INTO events (time_ms, camera, type, text) VALUES (?, ?, 'speech', ?)"
            database.execute(insert, [int(time.time() * 1000), CAMERA, SAID])
        yield server


@pytest.fixture(scope="module")
def browser(require, busy):
    with chromium(require) as context:
        context.request.post(f"{busy.origin}/api/v1/session", data={"name": USER, "password": PASSWORD})
        yield context


def check(page, name, *texts):
    for text in texts:
        expect(page.locator("body")).to_contain_text(text)
    expect(page.locator("img[src=x]")).to_have_count(0)
    check_accessible(page, name)


@pytest.mark.parametrize(
    ("name", "address", "texts"),
    [
        ("cameras", "", [CAMERA, ZONE, LINE, SAID, USER, "Camera offline"]),
        ("camera", CAMERA_PAGE, [CAMERA, ZONE, SAID]),
        ("setup", f"{CAMERA_PAGE}/setup", [CAMERA]),
        ("history", f"history/{quote(CAMERA)}", [CAMERA, ZONE, SAID]),
        ("review", "review", [CAMERA, f"in {ZONE}"]),
        ("search", "search", ["Heat map and area"]),
        ("changes", f"changes?camera={quote(CAMERA)}", ["Who took this?", CAMERA]),
        ("counts", "counts", [CAMERA, ZONE, LINE]),
        ("alerts", "alerts", [RULE, ZONE, "Delivered"]),
        ("diagnostics", "diagnostics", [CAMERA, "Ledger", "Workers"]),
        ("accounts", "accounts", [USER, SAID]),
    ],
)
def test_page(page, busy, name, address, texts):
    traffic = Traffic(page)
    page.goto(f"{busy.origin}/#/{address}")
    expect(page.get_by_role("group", name="Mode", exact=True)).to_be_visible()
    check(page, name, *texts)
    assert traffic.outside(busy.origin) == []


@pytest.mark.parametrize(
    ("name", "address", "opener", "text"),
    [
        ("rule", "alerts", f"Change {RULE}", ZONE),
        ("account", "accounts", f"Change {USER}", USER),
        ("token", "accounts", "Add token", USER),
    ],
)
def test_dialog_opens_and_closes_by_keyboard(page, busy, name, address, opener, text):
    page.goto(f"{busy.origin}/#/{address}")
    button(page, opener).press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(text)
    check(page, name)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(button(page, opener)).to_be_focused()


def test_a_transcript(page, busy):
    segment = {"id": 0, "start": 0, "end": 1, "text": SAID}
    events = [
        {"type": "transcript.text.delta", "delta": SAID, "segments": [segment], "reached": 1, "length": 1},
        {"type": "transcript.text.done", "text": SAID, "language": "en", "duration": 1, "warnings": []},
    ]
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    page.route("**/v1/audio/transcriptions", lambda route: route.fulfill(body=body, content_type="text/event-stream"))
    page.goto(f"{busy.origin}/#/speech")
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file").click()
    chooser.value.set_files({"name": "talk.wav", "mimeType": "audio/wav", "buffer": b"RIFF"})
    check(page, "speech", SAID)


def test_the_login_and_the_way_to_a_page_by_keyboard(browser, busy):
    with browser.browser.new_page() as page:
        page.goto(f"{busy.origin}/#/alerts")
        expect(page.get_by_label("Name")).to_be_focused()
        check(page, "login")
        log_in(page, USER, PASSWORD)
        expect(page).to_have_title(re.compile("^Alerts"))
        expect(button(page, "Add rule")).to_be_enabled()
        button(page, "Skip to the page").press("Enter")
        page.keyboard.press("Tab")
        expect(page.get_by_role("main").locator(":focus")).to_have_count(1)
