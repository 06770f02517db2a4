"""The viewer, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from bench.support.processes import wait_for
from tests.support.browser import Traffic, chromium
from tests.support.scene import watching

PAINTED_PIXELS = """canvas => canvas.width && canvas.getContext("2d")
    .getImageData(0, 0, canvas.width, canvas.height).data.filter((value, i) => i % 4 === 3 && value > 0).length"""


@pytest.fixture
def page(require):
    with chromium(require) as browser:
        yield browser.new_page()


def test_a_camera_added_in_the_form_plays_with_boxes_and_events(page, serve, rtsp):
    server = serve()
    traffic = Traffic(page)

    page.goto(server.origin)
    page.get_by_role("button", name="Add camera").first.click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Name").fill("<b>gate")
    dialog.get_by_label("URL").fill(rtsp.url("h264"))
    dialog.get_by_role("button", name="Add camera").click()
    expect(page.locator("[data-camera]")).to_contain_text("<b>gate")
    server.patch("<b>gate", labels=["unknown"])

    picture = page.locator("[data-camera] .picture[data-mode=video]")

    def position():
        return picture.locator("video").evaluate("video => video.currentTime")

    start = wait_for(position, "the video to start")
    wait_for(lambda: position() > start + 1, "the video to advance")
    # The camera has no zones or lines, so all that is painted belongs to tracks.
    wait_for(lambda: picture.locator("canvas.overlay").evaluate(PAINTED_PIXELS) > 100, "a box")
    started = wait_for(lambda: server.events(type="object.start"), "a track")[0]
    expect(page.locator(f'[data-event-id="{started["id"]}"]')).to_be_visible()

    assert traffic.outside(server.origin) == []

    page.get_by_role("link", name="Speech").click()
    expect(page.locator("video")).to_have_count(0)
    traffic.requests.clear()
    # The figures are polled more seldom than a playing camera asks for video.
    for _ in range(2):
        page.wait_for_event("request", lambda request: request.url.endswith("/stats"))
    assert [url for url in traffic.requests if "/cameras/" in url] == []
    assert traffic.errors == []


def test_diagnostics_follow_the_ledger_and_name_an_offline_camera(page, serve, relay):
    server = serve(cameras={"gate": watching(relay.url("h264"))})
    page.goto(f"{server.origin}/#/diagnostics")
    page.locator("[data-stage=decode]").press("Enter")
    ledger = page.get_by_role("region", name="Ledger: Decode")

    def shown():
        return int(ledger.locator("[data-count=completed]").inner_text().replace(",", ""))

    first = wait_for(shown, "decoded frames")
    wait_for(lambda: shown() > first, "the ledger to move")
    assert shown() <= server.stage("gate", "decode")["completed"]
    expect(ledger).to_contain_text("All accounted for")
    expect(page.get_by_role("region", name="Overload")).to_contain_text(re.compile(r"Step \d of \d"))
    expect(page.get_by_role("region", name="Disk")).to_contain_text(re.compile(r"Free [\d.,]+\s\w+"))

    relay.mode = "drop"
    expect(page.locator(".verdict")).to_contain_text('"gate" is offline')
