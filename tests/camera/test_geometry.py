"""Pixels that are not square, cameras on their side, and the colours of untagged video."""

import io
import json
import subprocess
from contextlib import ExitStack

import httpx
import pytest
from PIL import Image
from playwright.sync_api import expect

from bench.support.footage import ALL_TIME, is_run_of_loop, picture_hashes, recorded_seconds, recordings, save_clip
from bench.support.processes import ffmpeg, wait_for
from bench.support.program import camera_path, watchword
from tests.camera.test_privacy import LIVE, MASKS, PAST, THUMBNAIL, Client, assert_masked, pictures_in
from tests.conftest import start_server
from tests.support.browser import chromium
from tests.support.odd_cameras import MjpegCamera
from tests.support.scene import BOX_HEIGHT, BOX_TOP, HEIGHT, WIDTH, describe_video, watching
from tests.viewer.test_live import REFUSE_VIDEO_SOCKETS, expect_playing

# How the scene is stored, and the `rotate` that sets it right.
STORED = {
    "wide": ("scale=160:240,setsar=2", 0),
    "tall": ("scale=320:120,setsar=1/2", 0),
    "sideways": ("transpose=cclock", 90),
    "upside-down": ("hflip,vflip", 180),
    "both": ("scale=160:240,setsar=2,transpose=clock", 270),
}
NOT_OF_MJPEG = "video", "index.m3u8", "stream.ts"


@pytest.fixture(scope="module")
def files(tmp_path_factory, clips):
    folder = tmp_path_factory.mktemp("geometry")
    made = {name: folder / f"{name}.mp4" for name in [*STORED, "narrow", "tagged"]} | {"container": folder / "a.mkv"}
    filters = {name: graph for name, (graph, _) in STORED.items()} | {"narrow": "scale=160:240,setsar=1"}
    for name, graph in filters.items():
        ffmpeg("-i", clips["h264"], "-vf", graph, "-preset", "veryfast", "-bf", 0, "-g", 10, made[name])
    ffmpeg("-i", made["narrow"], "-c", "copy", "-aspect", "4:3", made["container"])
    ffmpeg("-display_rotation", -90, "-i", made["upside-down"], "-c", "copy", made["tagged"])
    return made


def rotate_of(name):
    return STORED[name][1] if name in STORED else 90 * (name == "tagged")


@pytest.fixture(scope="module")
def askew(tmp_path_factory, rtsp, files):
    """Over RTSP only the bitstream tells the pixels' shape."""
    folder = tmp_path_factory.mktemp("askew")
    with ExitStack() as stack:
        stack.enter_context(rtsp.publish("both", files["both"]))
        cameras = {
            "container": watching(files["container"], record="continuous"),
            "both": watching(rtsp.url("both"), rotate=270, record="continuous"),
            "masked": watching(rtsp.url("both"), rotate=270, record="continuous", privacy_masks=MASKS),
            "mjpeg": watching(
                stack.enter_context(MjpegCamera(files["both"], folder)).url, rotate=270, record="continuous"
            ),
        }
        server = start_server(stack, folder, cameras=cameras)
        wait_for(lambda: all(server.events(camera=name, type="line.cross") for name in cameras), "crossings")
        wait_for(lambda: all(recorded_seconds(server, name) > 2 for name in cameras), "footage")
        yield server


def is_upright(picture):
    """The scene's ground grows brighter downwards, and not sideways."""
    (top_left, top_right), (bottom_left, bottom_right) = (
        [picture.convert("L").resize((4, 8), Image.BOX).getpixel((x, y)) for x in (0, 3)] for y in (0, 7)
    )
    return min(bottom_left, bottom_right) > max(top_left, top_right) + 20


def shown_size(data):
    """As a player shows it."""
    options = "-v error -i - -frames:v 1 -vf scale='iw*max(sar,1)':'ih/min(if(sar,sar,1),1)' -c:v png -f image2pipe -"
    png = subprocess.run(["ffmpeg", *options.split()], input=data, capture_output=True, check=True).stdout
    return Image.open(io.BytesIO(png)).size


def analyze(folder, file, *options, **settings):
    (config := folder / "analyze.yml").write_text(json.dumps({"cameras": {"gate": watching(file) | settings}}))
    return watchword("analyze", file, "--config", config, *options).stdout


def assert_rows_follow_the_box(rows):
    whole = [row for line in rows.splitlines() if 40 < (row := [float(each) for each in line.split(",")])[2] < 220]
    assert len(whole) > 5
    assert all(
        row[3] == pytest.approx(BOX_TOP, abs=10) and row[5] == pytest.approx(BOX_HEIGHT, abs=16) for row in whole
    )
    assert whole[-1][2] - whole[0][2] == pytest.approx(10 * (whole[-1][0] - whole[0][0]), abs=16)


@pytest.mark.parametrize("name", [*STORED, "container", "tagged"])
def test_analyze_sees_the_picture_as_it_is_shown(files, tmp_path, name):
    drawn = tmp_path / "drawn.mp4"
    assert_rows_follow_the_box(
        analyze(tmp_path, files[name], "--format", "mot", "--draw", drawn, rotate=rotate_of(name))
    )
    video = describe_video(drawn)
    assert (video["width"], video["height"]) == (WIDTH, HEIGHT)


def test_analyze_does_not_turn_a_cameras_own_clip_twice(files, tmp_path):
    ffmpeg("-display_rotation", -90, "-i", files["sideways"], "-c", "copy", clip := tmp_path / "clip.mp4")
    assert_rows_follow_the_box(analyze(tmp_path, clip, "--format", "mot", url=str(files["sideways"]), rotate=90))


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv422p", "yuv420p10le"])
def test_untagged_high_definition_video_is_bt709(tmp_path, pixels):
    red = "color=s=1280x720:d=0.12,format=yuv420p,lutyuv=y=63:u=102:v=240"  # BT.601 makes it (233, 0, 2).
    ffmpeg("-f", "lavfi", "-i", red, "-pix_fmt", pixels, "-c:v", "ffv1", file := tmp_path / "red.mkv")
    assert describe_video(file).get("color_space", "unknown") == "unknown"
    analyze(tmp_path, file, "--draw", tmp_path / "drawn.mp4")
    ffmpeg("-i", tmp_path / "drawn.mp4", "-frames:v", 1, tmp_path / "drawn.png")
    assert Image.open(tmp_path / "drawn.png").getpixel((100, 100)) == pytest.approx((255, 0, 0), abs=6)


@pytest.mark.parametrize("camera", ["container", "both", "mjpeg"])
def test_every_picture_is_upright_and_has_its_shape(askew, camera):
    client = Client(askew, camera, "")
    video = askew.get(camera_path(camera))["video"]
    assert (video["width"], video["height"]) == (WIDTH, HEIGHT)
    assert client.event()["direction"] == "left_to_right"
    for route, fetch in (LIVE | PAST).items():
        if route in (THUMBNAIL, "/api/v1/probe") or (camera == "mjpeg" and route.endswith(NOT_OF_MJPEG)):
            continue
        data = fetch(client)
        assert shown_size(data) == (WIDTH, HEIGHT) and is_upright(pictures_in(data)[0]), route


def test_the_viewer_keeps_the_cameras_own_pictures_while_a_program_gets_them_turned(askew, files, tmp_path):
    client = Client(askew, "both", "")
    with httpx.stream("GET", f"{askew.origin}{camera_path('both')}/stream.ts", trust_env=False) as stream:
        pieces = stream.iter_bytes()
        assert next(pieces)
        (live := tmp_path / "live.mp4").write_bytes(client.video())
    video = describe_video(live)
    assert (video["width"], video["height"]) == (240, 160)


def test_a_turned_clip_has_the_cameras_own_pictures(askew, files, tmp_path):
    ffmpeg("-display_rotation", 90, "-i", files["both"], "-c", "copy", tmp_path / "turned.mp4")
    recorded = picture_hashes(save_clip(askew, "both", tmp_path / "clip.mp4"))
    assert len(recorded) > 10 and is_run_of_loop(recorded, picture_hashes(tmp_path / "turned.mp4"))


def test_a_mask_is_in_the_upright_pictures_coordinates(askew):
    client = Client(askew, "masked", "")
    for data in [client.get("snapshot.jpg"), client.video(), client.get("frame.jpg", time=client.event()["time"])]:
        assert_masked(data)
    assert_masked(clip := client.get("clip.mp4", **ALL_TIME))
    assert shown_size(clip) == (WIDTH, HEIGHT)


def test_another_angle_is_refused(askew):
    reply = askew.http.patch(camera_path("both"), json={"rotate": 45})
    assert reply.status_code == 400 and "0, 90, 180 or 270" in reply.text


def turned_back(data, turns):
    """The pictures of a turned camera, as the camera sent them."""
    options = f"-v error -i - -an -vf {','.join(['transpose=cclock'] * turns)} -c:v ffv1 -f nut -"
    return subprocess.run(["ffmpeg", *options.split()], input=data, capture_output=True, check=True).stdout


def test_what_a_mask_hid_stays_hidden_when_the_picture_is_turned(serve, rtsp):
    url = rtsp.url("h264")
    server = serve(cameras={"gate": watching(url, record="continuous", privacy_masks=MASKS)})
    client = Client(server, "gate", url)
    wait_for(lambda: recorded_seconds(server, "gate") > 0, "footage")

    server.patch("gate", rotate=90)
    server.wait_for_frames("gate", 2)
    assert shown_size(client.get("snapshot.jpg")) == (HEIGHT, WIDTH)
    for route in [route for route in LIVE if route != "/api/v1/probe"]:
        assert_masked(turned_back(LIVE[route](client), 1))
    assert_masked(client.probed())

    wait_for(lambda: len(recordings(server, "gate")) == 2, "footage after the turn")
    before, after = sorted(recordings(server, "gate"), key=lambda each: each["start"])
    assert before["end"] < after["start"]
    assert_masked(turned_back(client.get("clip.mp4", **ALL_TIME | {"from": after["start"]}), 1))
    refusal = server.http.get(f"{camera_path('gate')}/clip.mp4", params=ALL_TIME)
    assert refusal.status_code == 409 and "rotation changed" in refusal.text

    server.patch("gate", privacy_masks=[])
    earlier = client.get("clip.mp4", **ALL_TIME | {"to": before["end"]})
    assert shown_size(earlier) == (WIDTH, HEIGHT)
    assert_masked(earlier)


@pytest.fixture(scope="module")
def browser(require):
    with chromium(require) as context:
        yield context


def assert_shown_upright(video):
    assert video.evaluate("video => [video.videoWidth, video.videoHeight]") == [WIDTH, HEIGHT]
    shot = Image.open(io.BytesIO(video.screenshot()))
    side = min(shot.width / WIDTH, shot.height / HEIGHT) * 0.45
    x, y = shot.width / 2, shot.height / 2
    assert is_upright(shot.crop((x - side * WIDTH, y - side * HEIGHT, x + side * WIDTH, y + side * HEIGHT)))


@pytest.mark.parametrize(("camera", "transport"), [("container", "mse"), ("both", "hls")])
def test_the_browser_shows_live_video_upright(browser, askew, camera, transport):
    with browser.new_page() as page:
        if transport == "hls":
            page.add_init_script(REFUSE_VIDEO_SOCKETS)
        page.goto(f"{askew.origin}/#/cameras/{camera}")
        assert_shown_upright(expect_playing(page, transport))


def test_the_browser_shows_footage_upright(browser, askew):
    with browser.new_page() as page:
        page.goto(f"{askew.origin}/#/cameras/both")
        page.get_by_role("link", name="History").click()
        expect(page.locator(".replay")).to_have_attribute("data-phase", "ready")
        assert_shown_upright(page.locator(".replay video"))


def test_the_setup_page_turns_the_picture_with_its_shapes(browser, serve, files):
    mask = [[0.5, 0], [0.6, 0], [0.6, 0.1]]
    server = serve(cameras={"gate": watching(files["sideways"], privacy_masks=[mask])})
    with browser.new_page() as page:
        page.goto(f"{server.origin}/#/cameras/gate/setup")
        page.get_by_role("link", name="General").click()
        page.get_by_label("Rotate").select_option("90")
        wait_for(lambda: page.evaluate("document.querySelector('video')?.videoWidth") == WIDTH, "the turned picture")
        assert_shown_upright(expect_playing(page, "mse"))
    camera = server.get(camera_path("gate"))
    assert camera["privacy_masks"] == [[[1, 0.5], [1, 0.6], [0.9, 0.6]]]
    assert camera["zones"]["porch"]["polygon"] == [[0.6, 0.4], [0.6, 0.7], [0.1, 0.7], [0.1, 0.4]]
