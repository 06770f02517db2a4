"""Searching tracks, on two cameras that see a red box and a blue one pass in turn, and on one under infrared."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from bench.support.processes import ffmpeg, wait_for
from bench.support.program import balances
from tests.conftest import start_server
from tests.support.accounts import add_user, bearer, stranger, take_over
from tests.support.browser import Traffic, button, check_accessible, chromium
from tests.support.scene import watching

TRACKS = "/api/v1/tracks"


def two_boxes(file, ground, tint=""):
    """The red one goes right along the top, and the blue one goes left along the bottom."""
    graph = (
        f"color={ground}:s=320x240:r=10[a];color=0xc82020:s=48x64:r=10[r];color=0x2040c8:s=48x64:r=10[b];"
        f"[a][r]overlay=x='130*t-180':y=20[c];[c][b]overlay=x='480-130*t':y=150{tint}"
    )
    ffmpeg("-f", "lavfi", "-i", graph, "-t", 6, "-preset", "veryfast", "-pix_fmt", "yuv420p", file)
    return watching(file)


def found(server, **query):
    return server.get(TRACKS, **query)["tracks"]


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    cameras = {
        "gate": two_boxes(folder / "gate.mp4", "0xb4b4b4"),
        "yard": two_boxes(folder / "yard.mp4", "0x90d080"),
        "night": two_boxes(folder / "night.mp4", "0xb4b4b4", ",hue=s=0"),
    }
    with ExitStack() as stack:
        server = start_server(stack, folder, cameras=cameras)
        wait_for(
            lambda: all(found(server, camera=name, direction=way) for name in cameras for way in ["left", "right"]),
            "both boxes to be described on each camera",
        )
        yield server


def test_tracks_are_found_by_colour_direction_and_area(watched):
    red = found(watched, colour="red", direction="right")
    assert {track["camera"] for track in red} == {"gate", "yard"}
    assert red[0]["id"] in watched.get(f"/api/v1/visits/{red[0]['visit']}")["tracks"]
    assert found(watched, colour="red", direction="left") == found(watched, colour="green") == []
    assert {track["colours"][0] for track in found(watched, camera="yard", area="0.4,0.8,0.2,0.2")} == {"blue"}
    assert {tuple(track["colours"]) for track in found(watched, camera="night", min_stay=0)} == {()}
    stage = watched.stage(None, "describe")
    assert balances(stage) and stage["completed"] >= 6 and stage["failed"] == 0


def test_the_same_box_on_another_camera_is_the_most_similar(watched):
    blue = found(watched, camera="gate", direction="left")[0]
    page = watched.get(TRACKS, similar_to=blue["id"], camera="yard")
    assert (page["original"]["id"], page["tracks"][0]["colours"]) == (blue["id"], ["blue"])
    scores = [track["similarity"] for track in page["tracks"]]
    assert scores == sorted(scores, reverse=True) and scores[0] > scores[-1]


def test_the_heat_map_lies_where_the_feet_went(watched):
    heat = watched.get("/api/v1/cameras/gate/heatmap", direction="right")
    rows = [cell // heat["columns"] / heat["rows"] for cell, count in enumerate(heat["cells"]) if count]
    assert 0.25 < min(rows) <= max(rows) < 0.45
    assert len(heat["paths"]) == heat["tracks"] > 0


@pytest.mark.parametrize(
    "query", [{"colour": "mauve"}, {"area": "0,0,2,1"}, {"area": "0,0,1,1x"}, {"min_stay": -1}], ids=str
)
def test_a_wrong_filter_is_named(watched, query):
    reply = watched.http.get(TRACKS, params=query)
    assert (reply.status_code, reply.json()["error"]["param"]) == (400, *query)


def test_the_search_page(watched, require):
    with chromium(require) as context:
        page = context.new_page()
        traffic = Traffic(page)
        page.goto(f"{watched.origin}/#/search")
        page.get_by_role("searchbox").fill("red at the gate in the last hour")
        page.keyboard.press("Enter")
        expect(page.get_by_role("link", name="Remove Camera gate")).to_be_visible()
        results = page.get_by_role("region", name="Results")
        expect(results.get_by_role("img", name="red").first).to_be_visible()
        expect(results.get_by_role("img", name="blue")).to_have_count(0)

        page.get_by_role("link", name="Remove Colour red").click()
        button(page, "Heat map and area").click()
        button(page, "Paths").click()
        page.wait_for_function("document.querySelector('.map-picture img').naturalWidth > 0")
        picture = page.get_by_role("application").bounding_box()
        for step, (x, y) in [(page.mouse.down, (0.4, 0.8)), (page.mouse.up, (0.6, 0.98))]:
            page.mouse.move(picture["x"] + x * picture["width"], picture["y"] + y * picture["height"])
            step()
        expect(page.get_by_role("link", name="Remove Area")).to_be_visible()
        page.reload()
        expect(results.get_by_role("img", name="blue").first).to_be_visible()
        expect(results.get_by_role("img", name="red")).to_have_count(0)
        check_accessible(page, "search")

        results.get_by_role("link", name="Find similar").first.click()
        expect(results.get_by_text("Looking for")).to_be_visible()
        expect(results.get_by_text("yard").first).to_be_visible()
        assert results.get_by_role("link", name="Open").first.get_attribute("href").startswith("#/review?visit=")
        assert traffic.errors == []


def test_a_limited_viewer_learns_nothing_of_another_camera(watched):
    """It comes last, since it puts the server behind a login."""
    own, foreign = (found(watched, camera=name, direction="left")[0]["id"] for name in ["gate", "yard"])
    take_over(watched)
    add_user(watched, "neighbour", cameras=["gate"])
    with stranger(watched, headers=bearer(watched, "neighbour")) as client:
        for query in {}, {"colour": "blue"}, {"similar_to": own}:
            assert {track["camera"] for track in client.get(TRACKS, params=query).json()["tracks"]} == {"gate"}
        hidden, missing = (client.get(TRACKS, params={"similar_to": track}) for track in [foreign, 987654])
        assert (hidden.status_code, hidden.text) == (404, missing.text.replace("987654", str(foreign)))
        assert client.get("/api/v1/cameras/yard/heatmap").status_code == 403
