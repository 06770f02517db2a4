"""What is recorded, what is kept, and what is left after a failure."""

import csv
import io
import json
import random
import shutil
import time

import pytest

from bench.support.accuracy import MIDDLE_LINE
from bench.support.crashes import crash
from bench.support.footage import (
    ALL_TIME,
    complaints,
    files_of,
    is_run_of_loop,
    picture_hashes,
    recorded_seconds,
    recordings,
    save_clip,
    seconds_of,
    spelled,
)
from bench.support.processes import PATIENCE, wait_for
from bench.support.program import camera_path, watchword
from bench.support.small_disk import CrampedServer, can_mount
from tests.support.scene import watching

ROUNDING = 0.005  # Times are stored in whole milliseconds, each rounded by itself. A picture lasts 100.

needs_mounts = pytest.mark.skipif(not shutil.which("unshare") or not can_mount(), reason="needs user namespaces")


def wait_for_footage(server, seconds, camera="gate"):
    wanted = recorded_seconds(server, camera) + seconds
    wait_for(lambda: recorded_seconds(server, camera) >= wanted, "footage")


def test_with_no_settings_every_event_has_a_clip_from_the_moment_it_is_announced(serve, rtsp, tmp_path):
    server = serve(rtsp.url("h264"))
    with server.live() as feed:
        assert server.put("gate", **watching(rtsp.url("h264")))["recorder"]["mode"] == "events"
        types = set()
        while not {"camera.online", "motion.start", "object.start", "line.cross", "object.end"} <= types:
            event = json.loads(feed.recv(PATIENCE)).get("event")
            if event and event["camera"] == "gate":
                types.add(event["type"])
                (tmp_path / "clip.mp4").write_bytes(server.http.get(event["clip"]).raise_for_status().content)
                assert picture_hashes(tmp_path / "clip.mp4")
    for event in server.events():
        server.http.get(event["clip"]).raise_for_status()
    assert len({each["camera"] for each in recordings(server)}) == 2


def test_recording_by_hand_outlasts_a_restart(serve, rtsp):
    route = "/api/v1/cameras/gate/recording"
    server = serve(cameras={"gate": watching(rtsp.url("h264"), record="manual")})
    server.wait_for_frames("gate")
    assert recordings(server) == []
    assert server.http.post(route).json()["manual"]
    wait_for_footage(server, 1)
    server.stop()

    server = serve()
    wait_for_footage(server, 1)
    assert not server.http.delete(route).json()["manual"]
    wait_for(lambda: not server.get(camera_path("gate"))["recorder"]["active"], "the recording to end")
    length = recorded_seconds(server, "gate")
    server.wait_for_frames("gate", 15)
    assert recorded_seconds(server, "gate") == length

    # What the API gave goes back as it is.
    server.put("gate", **server.get(camera_path("gate")) | {"record": "continuous"})
    assert server.http.delete(route).status_code == 409
    assert server.http.post("/api/v1/cameras/nobody/recording").status_code == 404


def test_events_are_recorded_with_their_rolls_and_counted(serve, rtsp):
    name = '=1+1,"門"'
    rolls = {"pre_roll": "1s", "post_roll": "1s", "triggers": ["line"]}
    camera = watching(rtsp.url("h264"), record="events", recording=rolls, lines={name: MIDDLE_LINE["middle"]})
    server = serve(cameras={"-gate": camera})
    wait_for(lambda: len(server.events(type="line.cross")) >= 2, "two crossings")
    crossing = seconds_of(server.events(type="line.cross")[0]["time"])

    def covering():
        until = crossing + 1 - ROUNDING
        return [
            each
            for each in recordings(server)
            if seconds_of(each["start"]) <= crossing and until <= seconds_of(each["end"])
        ]

    wait_for(covering, "the post-roll")
    wait_for(lambda: not server.get(camera_path("-gate"))["recorder"]["active"], "the recording to end")
    [recording] = covering()
    assert 1 - ROUNDING <= crossing - seconds_of(recording["start"]) < 2.5
    assert seconds_of(recording["end"]) - crossing < 1.5

    asked = {"from": spelled(crossing - 1), "to": spelled(crossing + 0.1), "interval": 60}
    counted = next(each for each in server.get("/api/v1/counts", **asked)["counts"] if each["kind"] == "line")
    assert (counted["name"], counted["direction"], counted["count"]) == (name, "left_to_right", 1)
    sheet = server.http.get("/api/v1/counts", params=asked | {"format": "csv"}).content.decode("utf-8-sig")
    row = next(csv.DictReader(io.StringIO(sheet)))
    assert (row["camera"], row["name"], row["count"]) == ("'-gate", "'" + name, "1")


def test_old_footage_goes_but_not_what_is_starred_or_foreign(serve, rtsp, tmp_path):
    foreign = tmp_path / "data/recordings/gate/2020-01-01/2020-01-01T00-00-00.000Z.mp4"
    foreign.parent.mkdir(parents=True)
    foreign.write_text("someone's own")
    server = serve(cameras={"gate": watching(rtsp.url("h264"), record="continuous", storage={"max_age": "2s"})})
    now = time.time()
    star = {"camera": "gate", "from": spelled(now + 2), "to": spelled(now + 5), "note": "<b>thief</b>"}
    added = server.http.post("/api/v1/stars", json=star).raise_for_status().json()
    assert server.get("/api/v1/stars")["stars"] == [added] and added["note"] == star["note"]
    assert server.http.post("/api/v1/stars", json=star | {"camera": "gaet"}).status_code == 404
    wait_for(lambda: (found := recordings(server)) and seconds_of(found[-1]["end"]) > now + 7, "footage past the star")
    server.patch("gate", enabled=False)
    wait_for(lambda: seconds_of(recordings(server)[-1]["start"]) < now + 5, "all but the star to go")
    assert seconds_of(recordings(server)[-1]["end"]) >= now + 5 - ROUNDING

    server.http.delete(f"/api/v1/stars/{added['id']}").raise_for_status()
    wait_for(lambda: not recordings(server) and files_of(tmp_path / "data") == [foreign], "the rest to go")


def test_kills_leave_footage_that_plays_and_lose_no_event(rtsp, tmp_path):
    generator = random.Random(1)
    configuration = {"cameras": {"gate": watching(rtsp.url("b-frames"), record="continuous")}}
    for _ in range(3):
        outcome = crash(tmp_path, configuration, 1 + 2 * generator.random(), after_footage=True)
        assert (outcome.undecodable, outcome.events_lost) == (0, 0) and outcome.recordings > 0


def test_check_finds_what_is_wrong_and_rebuilds_the_index(serve, rtsp, tmp_path):
    data = tmp_path / "data"
    server = serve(cameras={"gate": watching(rtsp.url("h264"), record="continuous", storage={"max_size": "80kB"})})
    wait_for(lambda: len(recordings(server)) > 3, "some files")
    watchword("check", "--data", data)
    assert "another Watchword server" in watchword("check", "--data", data, "--repair", status=1).stderr
    server.patch("gate", enabled=False, storage=None)
    star = {"camera": "gate", "note": "門", **ALL_TIME}
    star = wait_for(
        lambda: (reply := server.http.post("/api/v1/stars", json=star)).is_success and reply.json(), "the limit to go"
    )
    server.stop()
    server = serve()
    listed = recordings(server)
    server.stop()

    first, second, *_ = files_of(data)
    first.unlink()
    assert f"{first} is listed, and its file is missing" in watchword("check", "--data", data, status=1).stdout
    for file in data.glob("watchword.db*"):
        file.unlink()
    assert f"{second} is not listed" in watchword("check", "--data", data, status=1).stdout
    watchword("check", "--data", data, "--repair")
    watchword("check", "--data", data, "--deep")
    server = serve(cameras={})
    assert [each | {"end": each["end"][:21]} for each in recordings(server)] == [
        each | {"end": each["end"][:21]} for each in listed[1:]
    ]
    assert server.get("/api/v1/stars")["stars"] == [star]

    spoiled = bytearray(second.read_bytes())
    spoiled[spoiled.index(b"mdat") + 20] ^= 1
    second.write_bytes(spoiled)
    watchword("check", "--data", data)
    assert f"{second} is damaged" in watchword("check", "--data", data, "--deep", status=1).stdout
    server.stop()
    assert "s of it are saved" in watchword("check", "--data", data, "--deep", "--repair").stdout
    assert "Storage: footage may take" in watchword("check", "--data", data, "--deep").stdout


def test_two_data_folders_cannot_share_their_recordings(serve, tmp_path):
    serve()
    other = tmp_path / "other"
    other.mkdir()
    (other / "recordings").symlink_to(tmp_path / "data/recordings")
    refused = watchword("serve", "--data", other, "--listen", "127.0.0.1:0", status=1)
    assert "another Watchword server is recording" in refused.stderr


@needs_mounts
def test_a_full_disk_costs_no_picture_and_no_event(rtsp, clips, tmp_path):
    cameras = {"gate": watching(rtsp.url("h264"), record="continuous")}
    with CrampedServer(tmp_path, 16, {"cameras": cameras}) as server:
        server.http.post("/api/v1/stars", json={"camera": "gate", **ALL_TIME}).raise_for_status()
        wait_for_footage(server, 1)
        server.fill()
        wait_for(lambda: server.get(camera_path("gate"))["recorder"]["error"], "the recorder to tell")
        wait_for(lambda: server.get("/api/v1/stats")["storage"]["error"], "the storage to tell")
        server.wait_for_frames("gate", 30)
        server.make_room()
        wait_for(lambda: not server.get(camera_path("gate"))["recorder"]["error"], "the recorder to recover")
        wait_for_footage(server, 1)
        server.patch("gate", enabled=False)
        wait_for(lambda: (s := server.stage(None, "events"))["completed"] == s["offered"], "all events")
        clip = save_clip(server, "gate", tmp_path / "clip.mp4")
        assert complaints(clip) == "" and is_run_of_loop(picture_hashes(clip), picture_hashes(clips["h264"]))
