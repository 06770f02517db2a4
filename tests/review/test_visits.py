"""Visits and modes, from a camera's pictures to the API."""

import io

import pytest
from PIL import Image, ImageChops, ImageStat

from bench.support.accuracy import MODELS, SHARED
from bench.support.footage import probe, seconds_of
from bench.support.processes import ffmpeg, wait_for
from bench.support.program import camera_path
from tests.support.receivers import WebhookReceiver
from tests.support.scene import watching

PEOPLE = ["red", "lime", "blue"]
STAY, QUIET = 5, 6


def visits(server, **query):
    """Oldest first."""
    return server.get("/api/v1/visits", **query)["visits"][::-1]


def set_mode(server, mode):
    return server.http.put("/api/v1/mode", json={"mode": mode}).raise_for_status().json()


def colour_of(jpeg):
    picture = Image.open(io.BytesIO(jpeg)).crop((0, 0, 20, 20))
    return PEOPLE[max(range(3), key=ImageStat.Stat(picture).mean.__getitem__)]


@pytest.fixture
def three_in_turn(tmp_path, shared_data):
    """A man at the door, three times. Each time, a corner of the picture has another colour."""
    file, turn = tmp_path / "three.mp4", STAY + QUIET
    marks = ",".join(
        f"drawbox=0:0:24:24:{colour}:fill:enable='between(t,{turn * place},{turn * (place + 1)})'"
        for place, colour in enumerate(PEOPLE)
    )
    nobody = f"drawbox=0:0:iw:ih:gray:fill:enable='lt(mod(t,{turn}),{QUIET})+gt(t,{3 * turn})'"
    still = "trim=end_frame=1,scale=320:-2,loop=-1:1,setpts=N/5/TB"
    source = ["-ss", 2, "-i", SHARED / "data/scenes/doorbell.mkv", "-an"]
    ffmpeg(
        *source, "-vf", f"{still},{nobody},{marks}", "-r", 5, "-t", 120, "-g", 5, "-bf", 0, "-preset", "veryfast", file
    )
    return file


def test_three_people_are_three_visits_and_three_messages_through_a_kill(serve, rtsp, three_in_turn):
    with WebhookReceiver() as receiver, rtsp.publish("three", three_in_turn):
        alerts = {"visits": {"gap": "3s"}, "rules": {"all": {"types": ["visit"]}}, "webhooks": {"a": receiver.settings}}
        server = serve("--models", MODELS, cameras={"door": {"url": rtsp.url("three")}}, alerts=alerts)
        wait_for(lambda: len(receiver.payloads) == 2, "the second visitor", 90)
        server.process.kill()
        server.process.wait()
        server = serve("--models", MODELS)
        found = wait_for(lambda: (all := visits(server))[2:] and all[-1]["end"] and all, "the third to leave", 90)
        assert [(each["severity"], each["summary"]) for each in found] == [("alert", "a person")] * 3
        assert [colour_of(server.http.get(each["picture"]).content) for each in found] == PEOPLE
        assert len({payload["data"]["id"] for payload in receiver.payloads}) == 3
    tracks = server.get("/api/v1/tracks")["tracks"]
    assert {(track["id"], track["visit"]) for track in tracks} == {
        (track, visit["id"]) for visit in found for track in visit["tracks"]
    }
    clip = probe(server.origin + found[0]["clip"], "-show_format")
    assert float(clip["format"]["duration"]) > seconds_of(found[0]["end"]) - seconds_of(found[0]["start"])


def test_a_mode_decides_what_alerts_and_what_is_recorded_and_outlives_a_restart(serve, rtsp):
    modes = {"away": {"labels": ["unknown"]}, "home": {"no_recording": ["yard"]}, "guests": {"cameras_off": ["yard"]}}
    cameras = {"yard": watching(rtsp.url("h264"), record="continuous")}
    server = serve(cameras=cameras, alerts={"modes": modes, "visits": {"gap": "2s", "max_length": "10s"}})

    def is_recording():
        return server.get(camera_path("yard"))["recorder"]["active"]

    wait_for(lambda: visits(server, severity="alert", zone="porch") and is_recording(), "an alert")
    assert server.http.put("/api/v1/mode", json={"mode": "party"}).json()["error"]["param"] == "mode"
    since = set_mode(server, "Home")["since"]
    server.http.put("/api/v1/snooze", json={"minutes": 60}).raise_for_status()
    wait_for(lambda: not is_recording(), "the recording to stop")
    assert wait_for(lambda: visits(server, **{"from": since}), "another visit")[-1]["severity"] == "activity"

    server.http.post(camera_path("yard") + "/visits", json={"name": "<b>ell"}).raise_for_status()
    rung = wait_for(lambda: [each for each in visits(server) if each["triggers"]], "the ring")
    assert [(each["severity"], each["triggers"]) for each in rung] == [("alert", ["<b>ell"])]

    set_mode(server, "guests")
    server.stop()
    server = serve()
    shown = server.get("/api/v1/mode")
    assert (shown["mode"], [each["camera"] for each in shown["snoozes"]]) == ("guests", [None])
    assert server.get(camera_path("yard"))["state"] == "stopped"
    server.http.put("/api/v1/snooze", json={"minutes": 0.01}).raise_for_status()
    wait_for(lambda: not server.get("/api/v1/mode")["snoozes"], "the snooze to end")

    # A mask that is drawn later hides what a visit's picture showed.
    before = Image.open(io.BytesIO(server.http.get(rung[0]["picture"]).content))
    server.patch("yard", privacy_masks=[[[0, 0], [1, 0], [1, 0.3], [0, 0.3]]])
    after = Image.open(io.BytesIO(server.http.get(rung[0]["picture"]).content))
    assert (
        ImageStat.Stat(after.crop((0, 0, 320, 60))).mean[0] < 20 < ImageStat.Stat(before.crop((0, 0, 320, 60))).mean[0]
    )
    assert ImageStat.Stat(ImageChops.difference(before, after).crop((0, 90, 320, 240))).mean[0] < 5


def test_the_mode_and_a_snooze_hold_on_every_node(cluster, rtsp):
    nodes = cluster(
        2, cameras={"yard": watching(rtsp.url("h264"))}, alerts={"modes": {"home": {"cameras_off": "yard"}}}
    )
    owner = nodes.nodes[nodes.owner("yard")]
    other = nodes.any(but=nodes.owner("yard"))
    other.http.post(camera_path("yard") + "/visits").raise_for_status()
    wait_for(lambda: any(each["triggers"] == ["doorbell"] for each in visits(other)), "the ring")
    other.http.put(camera_path("yard") + "/snooze", json={"minutes": 5}).raise_for_status()
    shown = set_mode(other, "home")
    wait_for(lambda: owner.get("/api/v1/mode") == shown, "the other node's mode")
    owner.wait_for_state("yard", "stopped")
