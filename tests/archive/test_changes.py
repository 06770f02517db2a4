"""When a spot changed for good, and visits' previews."""

import io
import json
import re
import socket
import time
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest
from PIL import Image
from playwright.sync_api import expect

from bench.support.footage import seconds_of, spelled
from bench.support.planted import FRAGMENTED, Take
from bench.support.processes import ffmpeg, wait_for
from bench.support.program import balances, watchword
from tests.conftest import start_server
from tests.support.browser import Traffic, button, check_accessible, chromium
from tests.support.scene import make_scene, watching

START = int(time.time()) - 4 * 3600
START_TEXT = spelled(START).replace("+00:00", "Z")
TAKEN, GAP = START + 133.4, (START + 300, START + 3600)
PERIOD = {"from": spelled(START), "to": spelled(START + 7200)}
# The walker of the scene hides it every 6 s.
PARCEL, BOX = "drawbox=160:120:24:24:0xe0c080:fill", "0.49,0.49,0.095,0.12"
MASK = [[0.4, 0.4], [0.7, 0.4], [0.7, 0.7], [0.4, 0.7]]


def with_parcel(scene, file, when, seconds, *options, then="null"):
    hidden = "between(mod(t,6),2.7,3.3)"
    graph = f"{PARCEL}:enable='({when})*not({hidden})',{then}"
    encoding = f"-t {seconds} -c:v libx264 -preset veryfast -bf 0 -sc_threshold 0 -g 100"
    ffmpeg("-stream_loop", -1, "-i", scene, "-vf", graph, *encoding.split(), *options, file)
    return file


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """In the yard a parcel is taken. After a gap it is back, and then the picture is larger, and on its side."""
    folder = tmp_path_factory.mktemp("changes")
    scene = make_scene(folder / "scene.mp4", "-c:v libx264")
    there, taking, gone, larger = (
        with_parcel(scene, folder / f"{index}.mp4", when, 30, *FRAGMENTED, then=then)
        for index, (when, then) in enumerate([(1, "null"), ("lt(t,13.4)", "null"), (0, "null"), (1, "scale=400:300")])
    )
    ffmpeg("-display_rotation", -90, "-i", larger, "-c", "copy", *FRAGMENTED, turned := folder / "turned.mp4")
    for first, files in (START, [there] * 4 + [taking] + [gone] * 5), (GAP[1], [there] * 4 + [turned] * 4):
        for index, file in enumerate(files):
            for camera in ["yard"] if file == turned else ["yard", "masked"]:
                Take(file).plant(folder / "data", camera, first + 30 * index)
    watchword("check", "--repair", "--data", folder / "data")

    # On the porch, each walker brings the parcel or takes it.
    porch = with_parcel(scene, folder / "porch.mp4", "between(t,3,9)", 12, "-g", 20)
    cameras = {name: {"url": str(scene), "enabled": False} for name in ["yard", "masked"]}
    cameras["masked"]["privacy_masks"] = [MASK]
    cameras["porch"] = watching(porch, record="continuous")
    with ExitStack() as stack:
        yield start_server(stack, folder, "--data", folder / "data", cameras=cameras, alerts={"visits": {"gap": "2s"}})


def ask(server, camera="yard", **query):
    return server.http.get(
        f"/api/v1/cameras/{camera}/changes", params={"box": BOX, "at": spelled(START), **PERIOD, **query}
    )


def picture(server, path):
    return Image.open(io.BytesIO(server.http.get(path).raise_for_status().content)).convert("L")


def test_changes_are_found_between_keyframes_and_across_gaps_and_rotations(server):
    answer = ask(server).json()
    taken, back = answer["changes"]
    assert seconds_of(taken["time"]) == pytest.approx(TAKEN, abs=0.5)
    assert (taken["in_gap"], taken["doubt"]) == (False, "none")
    before, after = (picture(server, taken[side]["picture"]).getpixel((172, 132)) for side in ["before", "after"])
    assert before > 170 > after
    assert back["in_gap"]
    assert [seconds_of(back[side]["time"]) for side in ["before", "after"]] == pytest.approx(GAP, abs=1)
    assert 60 < answer["shortest_stay"] <= 150

    on_its_side = ask(server, box="0.39,0.49,0.12,0.095", at=spelled(GAP[1] + 200)).json()["changes"]
    assert [seconds_of(each["time"]) for each in on_its_side] == pytest.approx([TAKEN, GAP[1]], abs=0.5)
    assert ask(server, box="0.1,0.45,0.1,0.15").json()["changes"] == []


def test_progress_comes_on_request(server):
    *steps, last = (json.loads(event.removeprefix("data: ")) for event in ask(server, stream=1).text.split("\n\n")[:-1])
    shares = [step["progress"] for step in steps]
    assert shares and shares == sorted(shares)
    assert last == ask(server).json()


def test_a_masked_spot_reveals_nothing(server):
    answer = ask(server, "masked").json()
    assert (answer["changes"], answer["shortest_stay"]) == ([], None)
    assert picture(server, f"/api/v1/cameras/masked/changes/picture.jpg?time={START_TEXT}").getpixel((172, 132)) < 8


@pytest.mark.parametrize("box", ["", "1,2,3", "0.5,0.5,0.6,0.1", "0,0,0,0", "nan,0,0.1,0.1", "0,0,0.1,0.1,", "a,b,c,d"])
def test_a_bad_box_is_refused(server, box):
    reply = ask(server, box=box)
    assert (reply.status_code, reply.json()["error"]["param"]) == (400, "box")


def test_a_period_without_footage_is_not_found(server):
    assert ask(server, **{"from": spelled(GAP[0] + 5), "to": spelled(GAP[1] - 5)}).status_code == 404


def test_searches_are_bounded_and_end_when_their_clients_leave(server):
    query = {"box": BOX, **PERIOD, "hold": 2, "stream": 1}
    host, port = server.origin.removeprefix("http://").split(":")
    request = f"GET /api/v1/cameras/yard/changes?{urlencode(query)} HTTP/1.1\r\nHost: {host}:{port}\r\n\r\n"
    with ExitStack() as stack:
        for _ in range(6):
            stack.enter_context(socket.create_connection((host, int(port)))).sendall(request.encode())
        wait_for(lambda: server.stage(None, "changes")["refused"] > 0, "a refusal")
    wait_for(lambda: (stage := server.stage(None, "changes"))["queued"] + stage["running"] == 0, "the searches to end")
    stage = server.stage(None, "changes")
    assert stage["cancelled"] > 0 and stage["failed"] == 0 and balances(stage)


def test_the_page_finds_a_change_and_keeps_it_in_the_address(server, require):
    with chromium(require) as browser, browser.new_page() as page:
        traffic = Traffic(page)
        page.goto(f"{server.origin}/#/changes?camera=yard&at={START_TEXT}")
        picker = page.get_by_role("application", name="The spot to search")
        expect(picker.locator("img")).to_have_js_property("naturalWidth", 320)
        expect(button(page, "Draw a box first")).to_be_disabled()
        area = picker.bounding_box()
        for (x, y), then in [((0.48, 0.49), page.mouse.down), ((0.575, 0.61), page.mouse.up)]:
            page.mouse.move(area["x"] + x * area["width"], area["y"] + y * area["height"])
            then()
        expect(page).to_have_url(re.compile(r"box=0\.4[78]"))
        drawn = page.url
        picker.press("ArrowRight")
        expect(page).not_to_have_url(drawn)
        button(page, "Find changes").click()
        expect(page.get_by_role("heading", name="2 changes")).to_be_visible()

        page.reload()
        expect(page.get_by_text("It happened while nothing was recorded.")).to_be_visible()
        expect(page.get_by_alt_text("After the change").first).to_have_js_property("naturalWidth", 320)
        check_accessible(page, "changes")
        assert traffic.errors == []
        played = page.get_by_role("link", name="Play").first.get_attribute("href")
        assert seconds_of(played.removeprefix("#/history/yard?at=")) == pytest.approx(TAKEN - 5, abs=1)


@pytest.fixture(scope="module")
def visits(server):
    """Three that are over, oldest first."""

    def ended():
        found = [visit for visit in server.get("/api/v1/visits", camera="porch")["visits"] if visit["end"]]
        return len(found) >= 3 and found[::-1][:3]

    return wait_for(ended, "three visits")


def test_a_change_names_the_visit_that_passed_through(server, visits):
    visit = visits[1]
    period = {"from": spelled(seconds_of(visit["start"]) - 1), "to": spelled(seconds_of(visit["end"]) + 1)}
    (change,) = ask(server, "porch", hold=2, **period).json()["changes"]
    assert visit["id"] in change["visits"]


def test_a_preview_shows_the_visit_in_eight_frames_and_follows_masks(server, visits):
    path = f"/api/v1/visits/{visits[1]['id']}/preview.jpg"
    strip = picture(server, path)
    assert strip.size == (8 * 320, 240)
    # The walker's dark squares move to the right.
    rows = [[strip.getpixel((320 * frame + x, 104)) for x in range(320)] for frame in range(8)]
    lefts = [next(x for x, level in enumerate(row) if level < 50) for row in rows if min(row) < 50]
    assert len(set(lefts)) >= 6 and lefts == sorted(lefts)

    made = server.stage(None, "previews")["offered"]
    assert picture(server, path) == strip and server.stage(None, "previews")["offered"] == made
    server.patch("porch", privacy_masks=[MASK])
    masked = picture(server, path)
    assert all(masked.getpixel((320 * frame + 172, 132)) < 8 for frame in range(8))
    assert server.http.get("/api/v1/visits/999999/preview.jpg").status_code == 404
