"""The live picture in Chromium: over the WebSocket, by each fallback, and after outages."""

import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from bench.support.cameras import Relay
from bench.support.footage import recordings
from bench.support.processes import wait_for
from tests.support.browser import Traffic, chromium
from tests.support.scene import watching

# As a proxy does that passes no WebSocket for video.
REFUSE_VIDEO_SOCKETS = """window.WebSocket = class extends WebSocket {
    constructor(url) { super(url.replace(/\\/video$/, "/nothing")); } }"""
SECONDS_BEHIND = "({buffered, currentTime}) => buffered.length ? buffered.end(buffered.length - 1) - currentTime : 99"
LEFT_HALF = [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]


@pytest.fixture(scope="module")
def browser(require):
    """Without a graphics card it lacks H.265."""
    with chromium(require, "--disable-accelerated-video-decode") as context:
        yield context


def expect_playing(page, transport):
    video = page.locator(f".picture[data-transport={transport}] video")

    def played():
        return video.evaluate("video => video.getVideoPlaybackQuality().totalVideoFrames")

    start = played()
    wait_for(lambda: not start <= played() < start + 8, "the video to advance")
    return video


@pytest.mark.parametrize("camera", ["h264", "b-frames", "two-streams", "long-gop"])
def test_video_comes_over_the_websocket(page, server, camera):
    server.wait_for_state(camera, "online")
    traffic = Traffic(page)
    page.goto(f"{server.origin}/#/cameras/{camera}")
    video = expect_playing(page, "mse")
    # With "long-gop", the cached video is up to 20 s long.
    wait_for(lambda: video.evaluate(SECONDS_BEHIND) < 2.5, "the live edge")
    assert video.evaluate("video => video.videoWidth") == (640 if camera == "two-streams" else 320)
    assert [url for url in traffic.requests if "hls" in url] == []
    assert traffic.errors == []


def test_it_falls_back_to_hls_when_the_socket_is_refused(page, server):
    page.add_init_script(REFUSE_VIDEO_SOCKETS)
    page.goto(f"{server.origin}/#/cameras/h264")
    expect_playing(page, "hls")
    expect(page.locator("[data-camera]")).to_contain_text("over HLS")


@pytest.mark.parametrize("camera", ["h265", "mjpeg"])
def test_a_codec_that_the_browser_lacks_comes_as_mjpeg(page, server, camera):
    page.goto(f"{server.origin}/#/cameras/{camera}")
    still = page.locator(".picture[data-transport=mjpeg] canvas.still")
    first = still.evaluate("canvas => canvas.toDataURL()")
    wait_for(lambda: still.evaluate("canvas => canvas.toDataURL()") != first, "another picture")
    expect(page.locator("[data-camera]")).to_contain_text("as preview")


def test_a_player_that_was_held_up_returns_to_the_live_edge(page, server):
    page.goto(f"{server.origin}/#/cameras/h264")
    video = expect_playing(page, "mse")
    held_at = video.evaluate("video => (video.pause(), video.currentTime)")
    wait_for(lambda: video.evaluate("video => video.currentTime") > held_at + 1, "a jump")
    expect_playing(page, "mse")


def test_it_comes_back_after_the_camera_or_the_server_was_away(page, serve, relay):
    server = serve(cameras={"gate": watching(relay.url("h264"))})
    with Relay(int(server.origin.rpartition(":")[2])) as network:
        page.goto(f"http://127.0.0.1:{network.server_address[1]}/")
        expect_playing(page, "mse")

        relay.mode = "drop"
        expect(page.locator("[data-camera]")).to_contain_text("Check the camera or its source")
        relay.mode = "pass"
        expect_playing(page, "mse")

        network.mode = "drop"
        expect(page.get_by_role("alert")).to_contain_text("No connection to the server")
        network.mode = "pass"
        expect_playing(page, "mse")
        expect(page.locator(".banners")).not_to_contain_text("No connection")


@pytest.mark.parametrize("transport", ["mse", "hls", "mjpeg"])
def test_a_frozen_picture_is_not_marked_live(page, serve, relay, transport):
    server = serve(cameras={"gate": watching(relay.url("h264"))})
    page.add_init_script({"mse": "", "hls": REFUSE_VIDEO_SOCKETS, "mjpeg": "delete window.MediaSource"}[transport])
    with Relay(int(server.origin.rpartition(":")[2])) as network:
        page.goto(f"http://127.0.0.1:{network.server_address[1]}/")
        tile = page.locator("[data-camera]")
        for link in [network, relay]:
            expect(page.locator(".picture")).to_have_attribute("data-transport", transport)
            expect(tile).to_contain_text("Live")
            link.mode = "hang"
            # It goes with the picture, so it was shown before anything else noticed.
            expect(tile.locator(".stalled-note")).to_contain_text("No new picture since")
            expect(tile).not_to_contain_text("Live")
            link.mode = "pass"
        expect(tile).to_contain_text("Live")


def test_privacy_masks_cover_live_and_recorded_video(page, serve, rtsp):
    camera = {"url": rtsp.url("h264"), "labels": ["person"], "record": "continuous", "privacy_masks": [LEFT_HALF]}
    server = serve(cameras={"gate": camera})

    def only_the_left_is_black(video):
        shown = Image.open(io.BytesIO(page.screenshot(clip=video.bounding_box()))).convert("L")
        left, right = (shown.getpixel((int(x * shown.width), shown.height // 5)) for x in [0.45, 0.55])
        return left < 8 and right > 60

    page.goto(server.origin)
    live = expect_playing(page, "mse")
    wait_for(lambda: only_the_left_is_black(live), "the mask on live video")

    start = wait_for(lambda: recordings(server, "gate"), "footage")[0]["start"]
    page.goto(f"{server.origin}/#/history/gate?at={start}")
    expect(page.locator(".replay")).to_have_attribute("data-phase", re.compile("ready|end"))
    wait_for(lambda: only_the_left_is_black(page.locator(".replay .stage")), "the mask on recorded video")
