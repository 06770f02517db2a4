"""The viewer, in Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from bench.processes import PATIENCE, wait_for

PAINTED_PIXELS = """canvas => canvas.width && canvas.getContext("2d")
    .getImageData(0, 0, canvas.width, canvas.height).data.filter((value, i) => i % 4 === 3 && value > 0).length"""


@pytest.fixture
def page(require):
    found = (shutil.which(name) for name in ["chromium", "chromium-browser", "google-chrome"])
    program = require(next(filter(None, found), None), "Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program,
            chromium_sandbox=os.geteuid() != 0,
            args=["--disable-background-networking", "--no-proxy-server"],
        )
        opened = browser.new_page()
        opened.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        yield opened
        browser.close()


def test_a_camera_added_in_the_form_plays_with_boxes_and_events(page, serve, rtsp):
    server = serve()
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("websocket", lambda socket: requests.append(socket.url.replace("ws", "http", 1)))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error.message))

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

    assert [url for url in requests if not url.removeprefix("blob:").startswith((f"{server.origin}/", "data:"))] == []
    assert errors == []
