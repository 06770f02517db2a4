"""What helps a person set a camera up: the connection test, privacy masks, and the reasons behind events."""

import base64
import io
import json
from datetime import datetime, timedelta

import pytest
from PIL import Image

from bench.support.accuracy import MODELS
from bench.support.processes import PATIENCE, free_port, wait_for
from bench.support.program import camera_path, json_lines, watchword
from tests.support.description import check_json
from tests.support.odd_cameras import PASSWORD, USERNAME
from tests.support.scene import FPS, HEIGHT, WIDTH, watching

# Two that overlap, and between them hide the way that the box takes.
MASKS = [[[0, 0.3], [0.6, 0.3], [0.6, 0.8], [0, 0.8]], [[0.4, 0.3], [1, 0.3], [1, 0.8], [0.4, 0.8]]]


def probe(server, **asked):
    return server.http.post("/api/v1/probe", json=asked)


def wait_for_insight(server, camera, wanted):
    def found():
        message = json.loads(socket.recv(PATIENCE))
        check_json(message, {"$ref": "#/components/schemas/LiveMessage"})
        return message if message["kind"] == "tuning" and wanted(message) else None

    with server.live(f"camera={camera}&tuning=1") as socket:
        for _ in range(int(PATIENCE) * FPS * 2):
            if message := found():
                return message
    pytest.fail("the analysis never showed that")


def test_a_probe_shows_the_picture_and_saves_nothing(server, locked):
    before = server.get("/api/v1/cameras")["cameras"]
    seen = probe(server, camera="login", url=locked).json()
    assert (seen["video"]["codec"], seen["video"]["fps"]) == ("h264", pytest.approx(FPS, rel=0.2))
    assert Image.open(io.BytesIO(base64.b64decode(seen["picture"].partition(",")[2]))).size == (WIDTH, HEIGHT)
    assert len(server.get("/api/v1/cameras")["cameras"]) == len(before)


def test_a_probe_names_the_cause_of_a_failure(server, rtsp, locked, clips):
    closed = f"rtsp://127.0.0.1:{free_port()}/gate"
    assert "refused" in probe(server, url=closed).json()["error"]
    assert "password" in probe(server, url=locked, username=USERNAME, password="not" + PASSWORD).json()["error"]
    assert "path" in probe(server, url=rtsp.url("absent")).json()["error"]
    assert probe(server, url=str(clips["h264"])).json()["error"]["param"] == "url"
    assert probe(server, camera="login", url=closed).json()["error"]["param"] == "password"


def test_a_privacy_mask_hides_its_part_from_pictures_and_analysis(serve, rtsp, clips, tmp_path):
    camera = watching(rtsp.url("h264"), privacy_masks=MASKS, record="continuous")
    server = serve(cameras={"gate": camera})
    server.wait_for_frames("gate", 7 * FPS)
    assert {event["type"] for event in server.events()} == {"camera.online"}
    start = wait_for(lambda: server.get("/api/v1/recordings")["recordings"], "footage")[0]["start"]
    moment = (datetime.fromisoformat(start) + timedelta(seconds=1)).isoformat()
    for name in ["snapshot.jpg", "frame.jpg"]:
        jpeg = server.http.get(f"{camera_path('gate')}/{name}", params={"time": moment}).raise_for_status().content
        picture = Image.open(io.BytesIO(jpeg)).convert("L")
        assert picture.crop((0, 80, WIDTH, 184)).getextrema()[1] < 10
        assert picture.crop((0, 0, WIDTH, 60)).getextrema()[0] > 50
    assert json_lines(watchword("analyze", clips["h264"], "--config", tmp_path / "watchword.yml").stdout) == []

    server.patch("gate", privacy_masks=None)
    wait_for(lambda: server.events(type="line.cross"), "a crossing")
    assert server.figures("gate")["restarts"] == 0


def test_the_feed_tells_why_a_track_raises_events_or_not(serve, rtsp, shared_data):
    short_line = {"stub": {"from": [0.3, 0], "to": [0.3, 0.2]}}
    cameras = {
        "any": watching(rtsp.url("h264"), lines=short_line),
        "people": watching(rtsp.url("h264"), labels=["person"]),
    }
    server = serve("--models", MODELS, cameras=cameras)
    server.wait_for_models()

    def track_where(camera, wanted):
        message = wait_for_insight(server, camera, lambda message: any(map(wanted, message["tracks"])))
        return message, next(filter(wanted, message["tracks"]))

    message, track = track_where("any", lambda track: {"type": "zone.enter", "name": "porch"} in track["raised"])
    assert track["reason"] == "confirmed"
    assert 'It went around the end of "stub".' in track["notes"]
    mask = message["mask"]
    assert sum(mask["runs"]) == mask["width"] * mask["height"]
    assert 0 < sum(mask["runs"][1::2]) < sum(mask["runs"]) / 4

    message, track = track_where("people", lambda track: track["reason"] == "no_wanted_label" and track["notes"])
    assert "label" in track["explanation"]
    assert track["raised"] == []
    assert any(search["areas"] for search in message["searches"])

    server.patch("people", motion={"threshold": 30})
    tuning = server.get(f"{camera_path('people')}/tuning")
    assert (tuning["effective"]["motion"]["threshold"], tuning["inherited"]["motion"]["threshold"]) == (30, 15)
    assert "person" in tuning["labels"]


def test_a_dismissal_is_saved_with_the_camera_and_can_be_undone(serve, talking):
    arguments, cameras = ("--models", MODELS), {"gate": {"url": str(talking)}}
    server = serve(*arguments, cameras=cameras)
    event = wait_for(lambda: server.events(type="object.start"), "a labelled thing")[0]
    path = f"/api/v1/events/{event['id']}/dismiss"
    entry = server.http.post(path).raise_for_status().json()
    assert entry == {"label": event["label"], "box": pytest.approx(event["box"], abs=0.001)}
    server.http.post(path).raise_for_status()
    assert server.http.post(f"/api/v1/events/{server.events(type='camera.online')[0]['id']}/dismiss").status_code == 409
    assert server.figures("gate")["restarts"] == 0

    server.stop()
    server = serve(*arguments, cameras=cameras)
    assert server.get(camera_path("gate"))["dismissed"] == [entry]
    server.http.delete(path).raise_for_status()
    assert "dismissed" not in server.get(camera_path("gate"))
    server.patch("gate", dismissed=[{"label": "cat", "box": [0, 0, 0.1, 0.1]}] * 100)
    assert "remove one first" in server.http.post(path).json()["error"]["message"]


def test_a_label_that_a_filter_or_a_zone_could_never_meet_is_named(serve, rtsp):
    server = serve(cameras={"gate": watching(rtsp.url("h264"))})
    for param, change in {
        "objects": {"objects": {"people": {"min_area": 0.01}}},
        "zones.porch.labels": {"zones": {"porch": {"labels": "people"}}},
    }.items():
        error = server.http.patch(camera_path("gate"), json=change).json()["error"]
        assert error["param"] == param
        assert 'did you mean "person"' in error["message"]
    server.patch("gate", zones={"porch": {"labels": "Person"}})
    wait_for(lambda: 'waits for "person"' in str(server.get("/api/v1/health")["problems"]), "the warning")
