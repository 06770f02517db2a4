"""Stored events, and the WebSocket."""

import json
import time
from datetime import UTC, datetime

import pytest
from websockets.exceptions import InvalidStatus

from bench.store.kills import busy_scene, not_ended_once
from bench.support.footage import spelled
from bench.support.processes import PATIENCE, wait_for
from bench.support.program import camera_path
from tests.support.description import check_json
from tests.support.scene import STORY, jpeg_size, watching


def read_until(feed, wanted):
    """All messages up to the first that is wanted."""
    messages, deadline = [], time.monotonic() + PATIENCE
    while not messages or not wanted(messages[-1]):
        messages.append(json.loads(feed.recv(timeout=deadline - time.monotonic())))
        check_json(messages[-1], {"$ref": "#/components/schemas/LiveMessage"})
    return messages


def tracks_of(messages, camera):
    return [message for message in messages if message["kind"] == "tracks" and message["camera"] == camera]


@pytest.fixture(scope="module")
def past(server):
    """A range of time that is over, and in which the box has crossed."""
    wait_for(lambda: server.events(camera="file", type="object.end"), "a whole pass")
    end = server.events(camera="file", type="object.end")[0]["time"]
    # An event may be stored a little after its moment.
    server.wait_for_frames("file", 30)
    return {"to": end}


def test_a_pass_tells_its_story_in_order(server):
    def stories():
        events = [event for event in server.events(camera="file")[::-1] if event["type"] != "zone.dwell"]
        ended = [event["track"] for event in events if event["type"] == "object.end"]
        return [[event["type"] for event in events if event.get("track") == track] for track in ended]

    # A loaded machine may skip enough frames to split one pass, but not every pass.
    wait_for(lambda: STORY in stories(), f"a track with {STORY}")


@pytest.mark.parametrize(
    "wanted",
    [{"camera": "file"}, {"type": "zone.dwell"}, {"label": "unknown"}, {"zone": "porch", "camera": "file"}],
    ids=str,
)
def test_filters_give_exactly_the_events_that_match(server, past, wanted):
    before = server.events(**past)
    found = server.events(**past, **wanted)
    after = server.events(**past)
    assert found
    assert all(event in found for event in before if wanted.items() <= event.items())
    assert all(wanted.items() <= event.items() and event in after for event in found)


def test_a_time_range_takes_any_offset(server, past):
    events = server.events(camera="file", **past)
    start = events[len(events) // 2]["time"]
    expected = [event for event in events if event["time"] >= start]
    assert 0 < len(expected) < len(events)
    for spelling in [start, start.replace("Z", "+00:00")]:
        assert server.events(camera="file", **past, **{"from": spelling}) == expected


def test_pages_hold_each_event_once_newest_first(server, past):
    query = {"camera": "file", "limit": 3, **past}
    pages = [server.get("/api/v1/events", **query)]
    while pages[-1]["next"]:
        pages.append(server.get("/api/v1/events", cursor=pages[-1]["next"], **query))
    events = [event for page in pages for event in page["events"]]
    assert len(pages) > 1
    assert events == server.events(camera="file", **past)
    assert events == sorted(events, key=lambda event: (event["time"], event["id"]), reverse=True)


def test_a_filter_is_text_and_never_sql(server, past):
    assert server.events(camera="file' OR '1'='1") == []


@pytest.mark.parametrize("query", [{"limit": 0}, {"limit": "many"}, {"from": "yesterday"}, {"cursor": "?"}], ids=str)
def test_a_wrong_parameter_is_named(server, query):
    reply = server.http.get("/api/v1/events", params=query)
    assert (reply.status_code, reply.json()["error"]["param"]) == (400, *query)


def test_a_finished_track_is_stored_with_its_path_places_and_picture(server, past):
    def whole_pass():
        tracks = server.get("/api/v1/tracks", camera="file", label="unknown")["tracks"]
        return next((track for track in tracks if track["zones"] and track["lines"]), None)

    track = wait_for(whole_pass, "a track that went through the zone and over the line")
    events = {event["type"]: event for event in server.events(camera="file") if event.get("track") == track["id"]}
    assert (track["start"], track["end"]) == (events["object.start"]["time"], events["object.end"]["time"])
    assert (track["zones"], track["lines"]) == ([events["zone.enter"]["zone"]], [events["line.cross"]["line"]])
    assert 3 < len(track["path"]) <= 64
    assert track["path"][0]["box"][0] < 0.5 < track["path"][-1]["box"][0]
    assert max(jpeg_size(server.http.get(track["picture"]).content)) >= 32
    assert server.get("/api/v1/tracks", label="person")["tracks"] == []


def test_an_object_s_events_have_thumbnails(server, past):
    for event in server.events(camera="file", label="unknown", **past):
        assert 32 <= max(jpeg_size(server.http.get(event["thumbnail"]).content)) <= 320
    assert server.http.get("/api/v1/events/999999999/thumbnail.jpg").status_code == 404


def test_the_websocket_gives_one_camera_s_tracks_and_events(server):
    with server.live("camera=h264") as feed:
        messages = read_until(feed, lambda message: message.get("event", {}).get("type") == "line.cross")
        crossing = messages[-1]["event"]
        crossed = crossing.pop("media_time")
        messages += read_until(feed, lambda message: message.get("media_time", 0) > crossed)
    assert {message.get("event", message).get("camera") for message in messages} <= {"h264", None}
    assert crossing in server.events(camera="h264", type="line.cross")

    frames = tracks_of(messages, "h264")
    times = [frame["media_time"] for frame in frames]
    assert times == sorted(times)
    assert (crossing["track"], True) in [(t["id"], t["confirmed"]) for frame in frames for t in frame["tracks"]]


def test_history_is_replayed_on_request_for_cameras_that_exist(serve, clips):
    server = serve(cameras={name: watching(clips["h264"]) for name in ["gate", "yard", "gone"]})
    for name in ["gone", "gate", "yard"]:
        server.wait_for_frames(name)
    server.http.delete(camera_path("gone")).raise_for_status()
    server.patch("yard", enabled=False)
    analysed = server.stage("yard", "motion")

    now = datetime.now(UTC)
    with server.live("history=1") as replayed, server.live() as plain:
        server.patch("gate", motion={"threshold": 20})
        with_history, without = (read_until(feed, lambda m: m["kind"] == "cameras") for feed in (replayed, plain))

    times = [frame["media_time"] for frame in tracks_of(with_history, "yard")]
    assert times == sorted(times)
    assert 5 <= len(times) <= analysed["completed"]
    assert datetime.fromisoformat(tracks_of(with_history, "gate")[0]["time"]) < now
    assert tracks_of(with_history, "gone") == tracks_of(without, "yard") == []


def test_the_node_that_takes_a_camera_over_ends_what_the_dead_one_left_open(cluster, tmp_path):
    nodes = cluster(1, cameras={"gate": watching(busy_scene(tmp_path / "scene.mp4"))})
    heir = nodes.start("node2")
    assert nodes.owner("gate") == "node1"
    wait_for(lambda: heir.events(type="zone.enter"), "a track")
    nodes.kill("node1")
    died = spelled(time.time() + 1)

    def left_open():
        return not_ended_once(sorted(heir.events(to=died), key=lambda event: event["id"]))

    assert left_open() > 0
    wait_for(lambda: left_open() == 0, "the ends")
    own = wait_for(lambda: heir.events(type="object.start", **{"from": died}), "the heir's own track")
    assert not {event["track"] for event in own} & {event.get("track") for event in heir.events(to=died)}


def test_history_takes_only_0_or_1(server):
    with pytest.raises(InvalidStatus, match="400"):
        server.live("history=all")
