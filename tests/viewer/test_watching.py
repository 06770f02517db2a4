"""Living with the viewer: sound, small streams, groups, order, and the wall display."""

import pytest
from playwright.sync_api import expect

from bench.support.flashing_camera import NOTE_FLASHES_AND_BEEPS, SOUNDS, UNGATHERED, make_flashes
from bench.support.processes import free_port, wait_for
from bench.support.program import Server
from tests.support.accounts import PASSWORD, take_over
from tests.support.browser import button, check_accessible, log_in
from tests.support.scene import watching


def order(page):
    return page.locator("[data-camera]").evaluate_all("tiles => tiles.map(({dataset}) => dataset.camera).join('')")


@pytest.mark.parametrize("sound", SOUNDS)
def test_sound_is_off_until_it_is_asked_for(page, serve, rtsp, tmp_path, sound):
    with rtsp.publish(f"heard-{sound}", make_flashes(tmp_path, sound), options=UNGATHERED):
        server = serve(cameras={"door": {"url": rtsp.url(f"heard-{sound}")}})
        page.add_init_script(NOTE_FLASHES_AND_BEEPS)
        page.goto(server.origin)
        expect(page.locator(".picture[data-transport=mse]")).to_be_visible()
        expect(button(page, "Sound")).to_have_attribute("aria-pressed", "false")
        assert page.evaluate("beeps") == []
        button(page, "Sound").click()
        wait_for(lambda: page.evaluate("beeps.length >= 2"), "beeps")


def test_tiles_take_the_small_stream_and_keep_their_group_and_order(page, serve, rtsp):
    two_streams = watching(rtsp.url("large"), analysis_url=rtsp.url("h264"), groups=["Outside"])
    cameras = {"a": two_streams, "b": watching(rtsp.url("h264")), "c": watching(rtsp.url("h264"), groups="Outside")}
    server = serve(cameras=cameras)
    for name in cameras:
        server.wait_for_state(name, "online")
    page.goto(server.origin)
    expect(page.locator(".picture[data-transport=mse]")).to_have_count(3)
    video = page.locator("[data-camera=a] video")
    expect(video).to_have_js_property("videoWidth", 320)

    def dragged():
        """The browser may take a very quick drag for none."""
        page.locator("[data-camera=c]").drag_to(page.locator("[data-camera=a]"), steps=10)
        page.wait_for_timeout(500)
        return order(page) != "abc"

    wait_for(dragged, "a new order")
    assert order(page) == "cab"
    page.screenshot(path="/tmp/x/drag.png")
    assert order(page) == "cab"
    page.get_by_role("link", name="a", exact=True).press("Shift+ArrowRight")
    wait_for(lambda: order(page) == "cba", "the order by keyboard")
    page.get_by_label("Filter by group").select_option("Outside")
    page.reload()
    wait_for(lambda: order(page) == "ca", "the group")
    check_accessible(page, "groups")
    page.get_by_role("link", name="a", exact=True).click()
    expect(video).to_have_js_property("videoWidth", 640)


def test_a_wall_needs_only_its_link_and_outlasts_a_restart(browser, page, rtsp, tmp_path):
    quiet = {name: {"url": rtsp.url("h264")} for name in "abcd"}
    port = free_port()
    with browser.browser.new_page() as wall:
        playing = wall.locator(".picture[data-transport=mse]")
        with Server(tmp_path, configuration={"cameras": quiet}, port=port) as server:
            take_over(server)
            page.goto(server.origin)
            log_in(page, "owner", PASSWORD)
            button(page, "Wall display").click()
            button(page, "Make link").click()
            wall.goto(page.locator("code.secret").inner_text())
            check_accessible(page, "wall-link")
            page.goto("about:blank")
            expect(playing).to_have_count(4)
            expect(wall.locator("button, a, input")).to_have_count(0)
            server.http.post("/api/v1/cameras/c/visits", json={"name": "doorbell"}).raise_for_status()
            expect(wall.locator("[data-large]")).to_have_attribute("data-camera", "c")
            check_accessible(wall, "wall")
            cookies = server.http.cookies
        expect(playing).to_have_count(0)
        with Server(tmp_path, port=port) as server:
            expect(playing).to_have_count(4)
            server.http.cookies = cookies
            (link,) = server.get("/api/v1/wall-links")["links"]
            server.http.delete(f"/api/v1/wall-links/{link['id']}").raise_for_status()
            expect(wall.get_by_text("This link has been revoked")).to_be_visible()
