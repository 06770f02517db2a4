"""Adding, drawing on, tuning and steering a camera, in Chromium."""

import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from bench.support.accuracy import MODELS
from bench.support.processes import free_port, wait_for
from bench.support.program import camera_path
from tests.conftest import start_server
from tests.support.browser import DESKTOP, LANDSCAPE, PHONE, Traffic, button, check_accessible, in_reach
from tests.support.drawing import click, drag, enter, near, pixel, start_drawing, wait_until_saved
from tests.support.odd_cameras import PASSWORD, USERNAME
from tests.support.onvif_camera import OnvifCamera

MARKUP = "<img src=x onerror=alert(1)>"
SQUARE = [[0.2, 0.2], [0.6, 0.2], [0.6, 0.6], [0.2, 0.6]]
HAS_COLOUR = """(canvas, [r, g, b]) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height)
    .data.some((value, i, all) => i % 4 === 0 && value === r && all[i + 1] === g && all[i + 2] === b)"""
MOTION_COLOUR, REGION_COLOUR = [0xFF, 0x4D, 0x8D], [0xA3, 0xE6, 0x35]


@pytest.fixture(scope="module")
def console(tmp_path_factory, shared_data):
    with ExitStack() as stack:
        detector = {"model": "yolox-nano", "region": {"label_score": 0.6}}
        server = start_server(stack, tmp_path_factory.mktemp("setup"), "--models", MODELS, detector=detector)
        server.wait_for_models()
        yield server


@pytest.fixture
def page(browser, console):
    with browser.new_page() as opened:
        yield opened
    for camera in console.get("/api/v1/cameras")["cameras"]:
        console.http.delete(camera_path(camera["id"])).raise_for_status()


@pytest.fixture
def open_setup(page, console, rtsp):
    """Opens the setup of a new camera. What it gives reads the camera, once the page has saved it."""

    def open_page(section="zones", **settings):
        console.put("gate", **{"url": rtsp.url("h264"), "labels": ["unknown"], **settings})
        # A page that is cut off from live updates keeps the state that it first read.
        console.wait_for_state("gate", "online")
        page.goto(f"{console.origin}/#/cameras/gate/setup/{section}")
        expect(page.locator(".picture[data-mode=video]")).to_be_visible()
        return lambda: wait_until_saved(page) or console.get(camera_path("gate"))

    return open_page


class Finger:
    """Playwright can only tap, so touches go through Chromium's own protocol."""

    def __init__(self, page):
        self.page, self.session = page, page.context.new_cdp_session(page)
        self.session.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def drag(self, *points):
        for kind, point in zip(["touchStart"] + ["touchMove"] * len(points), points, strict=False):
            x, y = pixel(self.page, point)
            self.session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        self.session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def tap(self, *points):
        for point in points:
            self.drag(point)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_shapes_are_drawn_and_edited_by_touch_on_a_phone(page, open_setup):
    page.set_viewport_size(PHONE)
    finger = Finger(page)
    saved = open_setup()
    check_accessible(page, "setup-empty")

    start_drawing(page, "zone")
    finger.tap(*SQUARE)
    check_accessible(page, "setup-drawing")
    page.locator(".canvas").scroll_into_view_if_needed()
    finger.tap(SQUARE[0])
    assert saved()["zones"]["Zone 1"]["polygon"] == near(*SQUARE)

    finger.drag(SQUARE[2], (0.65, 0.7), (0.7, 0.8))
    finger.drag((0.4, 0.2), (0.4, 0.15), (0.4, 0.1))
    finger.drag((0.4, 0.45), (0.45, 0.45), (0.5, 0.45))
    assert saved()["zones"]["Zone 1"]["polygon"] == near((0.3, 0.2), (0.5, 0.1), (0.7, 0.2), (0.8, 0.8), (0.3, 0.6))
    finger.tap((0.5, 0.1))
    button(page, "Remove point").click()
    assert saved()["zones"]["Zone 1"]["polygon"] == near((0.3, 0.2), (0.7, 0.2), (0.8, 0.8), (0.3, 0.6))

    start_drawing(page, "privacy mask")
    expect(page.get_by_role("main")).to_contain_text("It is black for everyone")
    finger.drag((0.01, 0.01), (0.1, 0.1), (0.2, 0.3))
    [mask] = saved()["privacy_masks"]
    assert (mask[0], mask[1:]) == ([0, 0], near((0.2, 0), (0.2, 0.3), (0, 0.3)))
    check_accessible(page, "setup-privacy")


@pytest.mark.parametrize("size", [PHONE, LANDSCAPE], ids=["upright", "landscape"])
def test_a_small_screen_shows_the_picture_with_the_controls_that_act_on_it(page, open_setup, size):
    page.set_viewport_size(size)
    open_setup()
    start_drawing(page, "privacy mask")
    click(page, *SQUARE)
    assert all(in_reach(each) for each in [page.locator(".canvas"), button(page, "Cancel"), button(page, "Finish")])
    button(page, "Finish").click()
    button(page, "Delete Privacy mask 1").scroll_into_view_if_needed()
    click(page, SQUARE[2])
    assert in_reach(button(page, "Remove point"))

    page.get_by_role("link", name="Tuning").click()
    slider = page.get_by_role("slider", name="Longest gap")
    slider.focus()
    assert in_reach(slider) and in_reach(page.locator(".screen"))

    page.get_by_role("link", name="Back to the camera").click()
    whole = min(size["height"] - 50, (size["width"] - 24) * 3 / 4)
    wait_for(lambda: whole <= page.locator(".tile .screen").bounding_box()["height"] < size["height"], "a large tile")


def test_a_tab_that_is_behind_brings_back_no_zone_and_drops_no_mask(page, console, open_setup):
    page.route_web_socket("**/live?*", lambda _: None)
    open_setup(zones={"porch": {"polygon": SQUARE}})
    click(page, (0.4, 0.4))
    console.patch("gate", zones=None)
    enter(page.get_by_label("Name", exact=True), "drive")
    expect(page.get_by_role("main")).to_contain_text("The zone “porch” has been removed, perhaps in another tab.")

    start_drawing(page, "privacy mask")
    console.patch("gate", privacy_masks=[SQUARE])
    drag(page, (0.7, 0.7), (0.9, 0.9))
    expect(page.get_by_role("main")).to_contain_text("The privacy masks have been changed")
    camera = console.get(camera_path("gate"))
    assert (camera.get("zones", {}), camera["privacy_masks"]) == ({}, [SQUARE])
    button(page, "Finish").click()
    wait_until_saved(page)
    assert len(console.get(camera_path("gate"))["privacy_masks"]) == 2


def test_a_new_address_for_a_saved_password_is_refused_with_the_way_out(page, console, rtsp, locked):
    console.put("gate", url=f"rtsp://127.0.0.1:{free_port()}/x", username=USERNAME, password=PASSWORD)
    dialog = page.get_by_role("dialog")
    password = dialog.get_by_label("Password", exact=True)
    page.goto(f"{console.origin}/#/cameras/gate")

    def change_address(url):
        button(page, "Change source").click()
        enter(dialog.get_by_label("URL"), url)
        expect(password).to_have_accessible_description(re.compile("Type the camera's password again.$"))
        expect(password).to_be_focused()

    change_address(locked)
    enter(password, PASSWORD)
    expect(page.locator("[data-camera=gate]")).to_contain_text("Live")
    change_address(rtsp.url("h264"))
    dialog.get_by_label("It needs no password at this address").check()
    button(dialog, "Save").click()
    expect(dialog).to_have_count(0)
    assert console.get(camera_path("gate"))["url"] == rtsp.url("h264")

    button(page, "Remove").click()
    expect(dialog).to_contain_text("Its footage is kept")
    button(dialog, "Remove camera").click()
    expect(page.get_by_text("No cameras yet")).to_be_visible()


def test_shapes_are_drawn_and_edited_by_keyboard(page, open_setup):
    saved = open_setup()
    button(page, "Draw a motion mask").press("Enter")
    expect(page.get_by_role("application", name="New motion mask")).to_be_focused()
    press(page, "Space", *["Shift+ArrowRight"] * 4, "Space", *["Shift+ArrowDown"] * 4, "Space", "Enter")
    assert saved()["motion"]["masks"] == [[[0.5, 0.5], [0.7, 0.5], [0.7, 0.7]]]

    expect(page.get_by_role("application", name="Move Motion mask 1")).to_be_focused()
    press(page, "Shift+ArrowUp", "Tab", "ArrowLeft", "Tab", "Enter", "Shift+ArrowUp")
    assert saved()["motion"]["masks"] == [near((0.495, 0.45), (0.6, 0.4), (0.7, 0.45), (0.7, 0.65))]
    press(page, "Delete")
    assert saved()["motion"]["masks"] == [[[0.495, 0.45], [0.7, 0.45], [0.7, 0.65]]]
    press(page, "Delete")
    assert saved()["motion"]["masks"] == []
    press(page, "Control+z")
    assert len(saved()["motion"]["masks"]) == 1


def test_names_stay_text_and_bad_input_loses_nothing(page, open_setup):
    zones = {"porch": {"polygon": SQUARE, "dwell": "5s"}, "drive": {"polygon": [[0.7, 0.5], [1, 0.5], [1, 1]]}}
    saved = open_setup(zones=zones, lines={"door": {"from": [0.1, 0.8], "to": [0.6, 0.9]}})
    name, dwell = page.get_by_label("Name", exact=True), page.get_by_label("Report a stay after")

    click(page, (0.4, 0.4))
    enter(name, "drive")
    expect(name).to_have_accessible_description("Another zone has this name. Choose a different one.")
    enter(name, "x" * 300)
    expect(name).to_have_accessible_description(re.compile("^Name.* 200"))
    expect(name).to_have_value("x" * 300)
    enter(dwell, "soon")
    expect(dwell).to_have_accessible_description(re.compile("^Report a stay after must be a duration"))
    expect(page.get_by_role("main")).not_to_contain_text("zones.")
    expect(dwell).to_have_value("soon")

    # Choosing another shape saves what was typed, and to the shape that it was typed for.
    name.fill(MARKUP)
    click(page, (0.9, 0.6))
    expect(name).to_have_value("drive")
    assert saved()["zones"] == {MARKUP: zones["porch"], "drive": zones["drive"]}
    expect(page.locator(".canvas")).to_contain_text(MARKUP)
    expect(page.locator("img[src=x]")).to_have_count(0)
    check_accessible(page, "setup-zone")

    button(page, f"Delete {MARKUP}").click()
    assert list(saved()["zones"]) == ["drive"]
    button(page, "Undo").click()
    button(page, "Undo").click()
    assert saved()["zones"] == zones


def test_edits_wait_out_an_outage_and_are_not_left_unasked(page, open_setup):
    saved = open_setup()
    page.context.set_offline(True)
    try:
        start_drawing(page, "line")
        # By keyboard, since the outage's banner moves the picture at any moment.
        press(page, "Space", *["Shift+ArrowDown"] * 4, "Space")
        expect(page.get_by_text("Your changes are not saved yet")).to_be_visible()
        check_accessible(page, "setup-outage")
        with page.expect_event("dialog") as asked:
            page.once("dialog", lambda dialog: dialog.dismiss())
            page.get_by_role("link", name="History").click()
        assert "not saved" in asked.value.message
        page.wait_for_url("**/setup/zones")
    finally:
        page.context.set_offline(False)
    assert list(saved()["lines"]["Line 1"].values()) == near((0.5, 0.5), (0.5, 0.7))


def test_tuning_shows_what_the_analysis_sees_and_why_nothing_was_raised(page, open_setup):
    traffic = Traffic(page)
    saved = open_setup("tuning", labels=["giraffe"])
    tracks = page.get_by_role("list", name="Tracks")
    wait_for(lambda: page.locator(".motion-mask").evaluate(HAS_COLOUR, MOTION_COLOUR), "the motion mask")
    wait_for(lambda: page.locator(".findings-layer").evaluate(HAS_COLOUR, REGION_COLOUR), "a searched region")
    expect(tracks).to_contain_text("this camera's labels")
    page.get_by_label("unknown", exact=True).check()
    expect(tracks).to_contain_text("Raised events")

    region = page.get_by_role("region", name="Region loop")
    score = region.get_by_role("textbox", name="Score to label")
    expect(score).to_have_value("60")
    enter(score, "150")
    expect(region).to_contain_text("Give a number from 0 to 100%.")
    region.get_by_role("slider", name="Score to label").press("ArrowRight")
    enter(region.get_by_role("textbox", name="Interval"), "0,5")
    assert saved()["detector"] == {"region": {"label_score": 0.65, "interval": "0.5s"}}
    expect(region.get_by_role("textbox", name="Interval")).to_have_value("0.5")
    check_accessible(page, "setup-tuning")
    button(region, "Reset to 60%: Score to label").click()
    expect(score).to_have_value("60")
    assert saved()["detector"] == {"region": {"interval": "0.5s"}}

    page.get_by_role("link", name="General").click()
    expect(page.get_by_label("Record", exact=True)).to_have_value("events")
    page.get_by_label("Record", exact=True).select_option("All the time")
    assert saved()["recorder"]["mode"] == "continuous"
    check_accessible(page, "setup-general")
    assert traffic.errors == []


def test_the_connection_test_names_the_cause_of_a_failure(page, console, locked):
    dialog = page.get_by_role("dialog")
    page.goto(console.origin)
    button(page, "Add camera").first.click()
    dialog.get_by_label("Name").fill(MARKUP)
    dialog.get_by_label("User").fill(USERNAME)
    for url, cause in [(f"rtsp://127.0.0.1:{free_port()}/x", "refused"), (locked, "Login refused")]:
        dialog.get_by_label("URL").fill(url)
        expect(dialog.get_by_role("status")).to_be_empty()
        button(dialog, "Test connection").click()
        expect(dialog.get_by_role("status")).to_contain_text(cause)
    check_accessible(page, "add-failed")
    dialog.get_by_label("Password").fill(PASSWORD)
    button(dialog, "Add camera").click()
    expect(page.get_by_text(f"“{MARKUP}” is added")).to_be_visible()
    check_accessible(page, "add-done")

    page.get_by_role("link", name="Draw zones and lines").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Set up {MARKUP}")
    page.get_by_role("link", name="General").click()
    button(page, "Change source").click()
    button(dialog, "Test connection").click()
    expect(dialog.get_by_role("status")).to_contain_text("Works320×240 · H.264")
    expect(page.locator("img[src=x]")).to_have_count(0)


def test_a_camera_is_found_when_asked_and_added_by_onvif(page, console, rtsp):
    dialog = page.get_by_role("dialog")
    with OnvifCamera(stream=rtsp.url("h264")) as camera:
        searches = []

        def only_at_the_mock(route):
            searches.append(route.request.post_data_json)
            (route.fallback if searches[-1] == {"address": camera.discovery_address} else route.abort)()

        page.route("**/onvif/discover", only_at_the_mock)
        page.goto(console.origin)
        button(page, "Add camera").first.click()
        dialog.get_by_label("Name").fill("dome")
        button(dialog, "ONVIF").click()
        dialog.get_by_text("Find cameras on the network").click()
        dialog.get_by_label("Where to search").fill(camera.discovery_address)
        assert searches == []
        button(dialog, "Search").click()
        found = dialog.get_by_role("button", name=camera.url)
        expect(found).to_be_visible()
        check_accessible(page, "add-found")
        found.click()

        dialog.get_by_label("User").fill(USERNAME)
        dialog.get_by_label("Password").fill("wrong")
        button(dialog, "List streams").click()
        expect(dialog.get_by_role("alert")).to_contain_text("login", ignore_case=True)
        dialog.get_by_label("Password").fill(PASSWORD)
        button(dialog, "List streams").click()
        expect(dialog.get_by_label("View and record")).to_have_value(rtsp.url("h264"))
        expect(dialog.get_by_role("img", name="A picture from the viewed stream")).to_be_visible()
        check_accessible(page, "add-onvif")
        button(dialog, "Add camera").click()
        expect(page.locator("[data-camera=dome]")).to_have_attribute("data-state", "online")
        added = console.get(camera_path("dome"))
        assert (added["url"], added["onvif_url"], added["onvif_profile"]) == (rtsp.url("h264"), camera.url, "main")


def test_the_pad_moves_the_camera_while_it_is_held(page, console, rtsp):
    with OnvifCamera(rate=0.02) as camera:
        login = {"username": USERNAME, "password": "wrong"}
        console.put("dome", url=rtsp.url("h264"), labels=["unknown"], onvif_url=camera.url, **login)
        page.goto(f"{console.origin}/#/cameras/dome")
        expect(page.get_by_role("region", name="Steering")).to_contain_text("Steering is not available")
        console.patch("dome", password=PASSWORD)
        button(page, "Try again").click()

        button(page, "Up and right").hover()
        page.mouse.down()
        wait_for(lambda: page.title() and len(camera.calls("ContinuousMove")) >= 2, "the move to be kept up")
        with page.expect_response("**/ptz/stop"):
            page.mouse.up()
        pan, tilt, zoom = camera.position
        assert not camera.moving and pan > 0 and tilt > 0 and zoom == 0

        page.keyboard.down("+")
        wait_for(lambda: camera.position[2] > 0, "the zoom")
        with page.expect_response("**/ptz/stop"):
            page.keyboard.up("+")
        assert not camera.moving and camera.position[:2] == (pan, tilt)

        camera.rate, view = 10, camera.position
        button(page, "Save this view").click()
        enter(page.get_by_role("dialog").get_by_label("Name"), MARKUP)
        button(page, "Go home").click()
        wait_for(lambda: camera.position == (0, 0, 0), "the home position")
        button(page, MARKUP).click()
        wait_for(lambda: camera.position == view, "the preset")
        check_accessible(page, "steering")
        button(page, f"Delete {MARKUP}").click()
        button(page, "Delete preset").click()
        expect(button(page, MARKUP)).to_have_count(0)
        assert MARKUP not in [name for name, _ in camera.presets.values()]


def test_a_steered_camera_says_that_its_zones_are_suspended_until_they_are_resumed(page, console, rtsp):
    with OnvifCamera(rate=10) as camera:
        login = {"username": USERNAME, "password": PASSWORD}
        console.put("dome", url=rtsp.url("h264"), onvif_url=camera.url, zones={"porch": {"polygon": SQUARE}}, **login)
        page.goto(f"{console.origin}/#/cameras/dome")
        button(page, "Up and right").click(delay=100)
        tile = page.locator("[data-camera=dome]")
        expect(tile).to_contain_text("Zones suspended")
        button(page.get_by_role("region", name="Steering"), "Resume here").click()
        expect(tile).not_to_contain_text("Zones suspended")


def test_shapes_and_detections_are_limited_by_label(page, open_setup):
    saved = open_setup(labels=["person", "car"], zones={"porch": {"polygon": SQUARE}})
    start_drawing(page, "label mask")
    drag(page, (0.7, 0.1), (0.9, 0.4))
    page.get_by_label("Ignore").select_option("car")
    assert {label: len(each["masks"]) for label, each in saved()["objects"].items()} == {"person": 0, "car": 1}
    button(page, "porch zone").click()
    page.get_by_role("checkbox", name="person").check()
    assert saved()["zones"]["porch"]["labels"] == ["person"]

    page.get_by_role("link", name="Tuning").click()
    page.get_by_label("Limits of").select_option("car")
    enter(page.get_by_role("textbox", name="Least size"), "2")
    assert saved()["objects"]["car"]["min_area"] == 0.02
    enter(page.get_by_role("textbox", name="Greatest size"), "1")
    expect(page.get_by_role("region", name="Size and score")).to_contain_text("nothing would fit")


def test_a_mistaken_thing_is_silenced_from_its_event_and_listed_in_the_setup(page, console, rtsp, talking):
    with rtsp.publish("street", talking):
        console.put("street", url=rtsp.url("street"), labels=["person"])
        event = wait_for(lambda: console.events(camera="street", type="object.start"), "a person")[0]
        console.patch("street", enabled=False)
    page.goto(f"{console.origin}/#/cameras/street")
    page.locator(f"[data-event-id='{event['id']}'] button").click()
    for name in ["This is not a person", "Undo", "This is not a person"]:
        button(page, name).click()
    expect(page.get_by_role("dialog")).to_contain_text("Silenced")

    page.goto(f"{console.origin}/#/cameras/street/setup")
    expect(page.locator(".dismissed-box")).to_be_visible()
    button(page, "Remove 1. Not a person").click()
    wait_until_saved(page)
    assert console.get(camera_path("street"))["dismissed"] == []


def test_a_host_and_port_steer_a_camera_of_46_presets_until_it_is_masked(page, console, rtsp):
    with OnvifCamera() as camera:
        camera.presets = {str(number): (f"View {number}", (0, 0, 0)) for number in range(46)}
        console.put("dome", url=rtsp.url("h264"), username=USERNAME)
        page.goto(f"{console.origin}/#/cameras/dome")
        button(page, "Change source").click()
        page.get_by_label("Password").fill(PASSWORD)
        enter(page.get_by_label("Steering address"), f"127.0.0.1:{camera.server_port}")
        steering = page.get_by_role("region", name="Steering")
        expect(button(steering, "View 45")).to_be_attached()
        for size in [DESKTOP, PHONE, LANDSCAPE]:
            page.set_viewport_size(size)
            steering.evaluate("element => element.scrollIntoView({block: 'center'})")
            assert in_reach(button(steering, "Save this view"))

        console.patch("dome", privacy_masks=[SQUARE])
        expect(steering).to_contain_text("Steering is locked")
        expect(steering.get_by_role("button")).to_have_count(0)
