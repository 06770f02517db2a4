"""Footage that ages from the first folder to a second one, which may go away."""

import signal
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from bench.support.processes import wait_for
from bench.support.program import watchword
from bench.support.second_folder import filed, kill_while_moving, starts, taken_away
from tests.support.scene import describe_video, watching


@pytest.fixture
def share(tmp_path):
    (tmp_path / "share/watchword-footage").mkdir(parents=True)
    return tmp_path / "share"


def problem(server):
    found = [each for each in server.get("/api/v1/health")["problems"] if each["kind"] == "storage.second"]
    return found[0]["message"] if found else ""


def record_a_while(server):
    """Gives the finished recording."""
    before = starts(server)
    server.wait_for_state("gate", "online")
    server.http.post("/api/v1/cameras/gate/recording").raise_for_status()
    wait_for(lambda: len(starts(server)) > len(before), "footage")
    server.wait_for_frames("gate", 20)
    server.http.delete("/api/v1/cameras/gate/recording").raise_for_status()
    server.patch("gate", enabled=False)
    server.patch("gate", enabled=True)
    wait_for(lambda: not list((server.data / "recordings").glob("*/*.mp4")), "it to be filed")
    query = {"from": starts(server)[-1][1], "to": "2200-01-01T00:00:00Z"}
    return server.get("/api/v1/recordings", **query)["recordings"][-1]


def clip(server, recording):
    return server.http.get("/api/v1/cameras/gate/clip.mp4", params={"from": recording["start"], "to": recording["end"]})


@pytest.fixture
def site(serve, rtsp, tmp_path):
    def start(path, **storage):
        camera = watching(rtsp.url("h264"), record="manual", idle_frames="all")
        server = serve(cameras={"gate": camera}, storage={"second": {"path": str(path), "after": "1s"}, **storage})
        server.data = tmp_path / "data"
        return server

    return start


def test_footage_moves_plays_and_outlasts_the_folder_s_absence(site, share, tmp_path):
    server, first, second = site(share), tmp_path / "data/recordings", share / "watchword-footage"
    old = record_a_while(server)
    wait_for(lambda: filed(second) and not filed(first), "it to move")
    (tmp_path / "old.mp4").write_bytes(clip(server, old).raise_for_status().content)
    assert int(describe_video(tmp_path / "old.mp4")["nb_read_frames"]) >= 10
    wait_for(lambda: server.get("/api/v1/stats")["storage"]["second"]["recording_bytes"] > 0, "the figures")

    with taken_away(share):
        assert "is not there; mount" in wait_for(lambda: problem(server), "the problem")
        new = record_a_while(server)
        assert (clip(server, new).status_code, len(filed(first)), len(starts(server))) == (200, 1, 2)
        server.stop()
        assert "is not there" in watchword("check", "--repair", "--data", tmp_path / "data", status=1).stderr
        server = site(share)
        assert (clip(server, old).status_code, len(starts(server))) == (503, 2)

    wait_for(lambda: len(filed(second)) == 2 and not filed(first) and not problem(server), "it to go on")
    assert clip(server, old).content == (tmp_path / "old.mp4").read_bytes()
    assert "2 files" in watchword("check", "--deep", "--data", tmp_path / "data").stdout

    with taken_away(share):
        server.http.delete("/api/v1/cameras/gate/footage", params={"confirm": "gate"}).raise_for_status()
        assert starts(server) == []
    wait_for(lambda: not filed(second) and not list(first.glob("*/*.drop")), "it to be deleted there")


def test_a_lost_database_is_rebuilt_from_both_folders_and_the_folder_can_be_moved(site, share, tmp_path):
    server = site(share)
    recording = record_a_while(server)
    wait_for(lambda: not filed(tmp_path / "data/recordings"), "it to move")
    server.stop()
    for file in (tmp_path / "data").glob("watchword.db*"):
        file.unlink()
    watchword("check", "--repair", "--data", tmp_path / "data")

    (tmp_path / "larger").mkdir()
    server = site(tmp_path / "larger")
    assert "has changed; move" in wait_for(lambda: problem(server), "the problem")
    assert clip(server, recording).status_code == 200
    (share / "watchword-footage").rename(tmp_path / "larger/watchword-footage")
    wait_for(lambda: not problem(server), "the new place")
    assert clip(server, recording).status_code == 200


def test_an_empty_mount_point_is_not_taken_for_the_share(site, tmp_path):
    (tmp_path / "unmounted").mkdir()
    server = site(tmp_path / "unmounted")
    assert "no other disk or share is mounted" in wait_for(lambda: problem(server), "the problem")
    assert list((tmp_path / "unmounted").iterdir()) == []


def test_another_disk_is_used_from_a_reload_on(serve, require, tmp_path):
    require(Path("/dev/shm").stat().st_dev != tmp_path.stat().st_dev, "/dev/shm apart from the tests' folder")
    server = serve()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        (tmp_path / "watchword.yml").write_text(f"speech: {{enabled: false}}\nstorage: {{second: {{path: {other}}}}}\n")
        server.process.send_signal(signal.SIGHUP)
        wait_for(lambda: (server.get("/api/v1/stats")["storage"]["second"] or {}).get("total_bytes"), "the folder")
        assert [each.name for each in Path(other).iterdir()] == ["watchword-footage"]


def test_kills_while_footage_moves_lose_and_double_nothing(rtsp, tmp_path):
    counts = kill_while_moving(tmp_path, {name: watching(rtsp.url("h264")) for name in "abc"}, 5)
    assert (counts["lost"], counts["doubled or unlisted"]) == (0, 0)
    assert counts["recordings"] >= 3


def test_the_days_that_fit_follow_from_the_last_day(serve, tmp_path):
    serve().stop()
    began = round(1000 * (time.time() - 6 * 3600))
    with closing(sqlite3.connect(tmp_path / "data/watchword.db")) as database, database:
        row = ("gate", began, began + 60_000, 1_000_000)
        database.execute("INSERT INTO recordings (camera, start_ms, end_ms, bytes) VALUES (?, ?, ?, ?)", row)
    server = serve(storage={"max_size": "20MB"})
    storage = wait_for(lambda: (now := server.get("/api/v1/stats")["storage"])["days"] and now, "the forecast")
    assert storage["days"] == pytest.approx(5, abs=0.1)
    assert storage["cameras"]["gate"]["bytes_per_day"] == pytest.approx(4_000_000, rel=0.02)
