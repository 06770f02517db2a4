"""Nothing but its own limits costs footage: no upload, star, other program, slip in the settings or lost share."""

import json
import shutil
import signal
import socket
import time

import grpc
import pytest

from bench.support.footage import (
    ALL_TIME,
    complaints,
    files_of,
    is_run_of_loop,
    picture_hashes,
    recorded_seconds,
    recordings,
    save_clip,
    spelled,
)
from bench.support.processes import ffmpeg, wait_for
from bench.support.program import camera_path, watchword
from bench.support.small_disk import CrampedServer
from bench.support.whisper import JFK
from tests.archive.test_recording import needs_mounts, wait_for_footage
from tests.server.test_grpc import Client
from tests.support.scene import watching

JOBS, UPLOADS = "/api/v1/transcriptions", "/v1/audio/transcriptions"
CONFIRM = "/api/v1/storage/confirm-deletion"
MB = 1_000_000


def storage(server):
    return server.get("/api/v1/stats")["storage"]


def wait_for_problem(server, kind):
    wait_for(lambda: kind in [each["kind"] for each in server.get("/api/v1/health")["problems"]], kind)


def stop_recording(server, data):
    server.patch("gate", enabled=False)
    wait_for(lambda: not list(data.glob("recordings/gate/*.mp4")), "the last file to be filed")


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    """A camera that makes some megabytes a second."""
    clip = tmp_path_factory.mktemp("noisy") / "noise.mp4"
    noise = "color=s=480x360:r=10,noise=alls=100:allf=t"
    ffmpeg("-f", "lavfi", "-i", noise, "-t", 2, "-preset", "ultrafast", "-qp", 1, "-g", 2, clip)
    return {"url": str(clip), "record": "continuous"}


def abandon_a_batch_upload(server, sent):
    host = server.origin.removeprefix("http://")
    head = (
        f"POST {JOBS} HTTP/1.1\r\nHost: {host}\r\nContent-Type: multipart/form-data; boundary=b\r\n"
        "Transfer-Encoding: chunked\r\n\r\n"
    )
    body = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n' + bytes(sent)
    with socket.create_connection(("127.0.0.1", int(host.split(":")[1]))) as client:
        client.sendall(head.encode() + b"%x\r\n" % len(body) + body + b"\r\n")


@needs_mounts
def test_on_a_full_disk_no_upload_job_or_star_costs_footage(noisy, whisper_tiny, tmp_path):
    speech = {"model": str(whisper_tiny), "grpc": 0, "language": "en"}
    configuration = {"cameras": {"gate": noisy}, "storage": {"max_size": "1GB"}, "speech": speech}
    with CrampedServer(tmp_path, 48, configuration) as server:
        server.wait_for_log("to make room for newer footage")
        stop_recording(server, server.data)
        wait_for(lambda: "ready" in [each["state"] for each in server.get("/api/v1/stats")["models"]], "Whisper")
        wait_for(lambda: storage(server)["free_bytes"] > 7 * MB, "pruning to settle")
        footage, free = files_of(server.data), shutil.disk_usage(server.data).free

        def post(route, content, **fields):
            return server.http.post(route, files={"file": ("a.wav", content)}, data=fields)

        for route in UPLOADS, JOBS:
            refused = post(route, bytes(9 * MB))
            assert refused.status_code == 429 and "no room" in refused.text
        assert post(UPLOADS, bytes(3 * MB)).status_code == 400
        assert post(JOBS, bytes(1_200_000), response_format="nonsense").status_code == 400
        abandon_a_batch_upload(server, 1_200_000)
        client = Client(server.grpc)
        with client.channel, pytest.raises(grpc.RpcError, match="no room"):
            client.transcribe({"audio": bytes(9 * MB)})
        wait_for(lambda: shutil.disk_usage(server.data).free > free - MB / 2, "their room to come back")

        assert "country" in post(UPLOADS, JFK.read_bytes()).raise_for_status().json()["text"]
        job = post(JOBS, JFK.read_bytes()).raise_for_status().headers["location"]
        wait_for(lambda: server.get(job)["status"] == "completed", "the job")

        refused = server.http.post("/api/v1/stars", json={"camera": "gate", **ALL_TIME})
        assert refused.status_code == 409 and "too little room to record" in refused.text
        server.fill()
        wait_for_problem(server, "storage.low")
        assert files_of(server.data) == footage

        server.patch("gate", enabled=True)
        wait_for(lambda: len(set(files_of(server.data)) - set(footage)) > 1, "new footage in place of the oldest")
        assert footage[-1] in files_of(server.data)


@needs_mounts
def test_by_default_footage_leaves_half_of_the_disk_and_stars_that_fill_it_are_told(noisy, tmp_path):
    with CrampedServer(tmp_path, 16, {"cameras": {"gate": noisy}}) as server:
        server.wait_for_log("past the default of storage.max_size")
        found = storage(server)
        assert 0.4 < found["max_bytes"] / found["total_bytes"] <= 0.5
        assert "half of the free space" in server.log
        coming = {"from": spelled(time.time()), "to": ALL_TIME["to"]}
        server.http.post("/api/v1/stars", json={"camera": "gate", **coming}).raise_for_status()
        wait_for_problem(server, "storage.starred")


@needs_mounts
def test_each_of_two_full_disks_gives_up_only_its_own_oldest_footage(noisy, tmp_path):
    configuration = {"cameras": {"gate": noisy}, "storage": {"second": {"path": "share"}}}
    with CrampedServer(tmp_path, 16, configuration, share_megabytes=32) as server:
        second = server.data.parent / "share/watchword-footage"

        def moved(folder):
            return {file.name for file in folder.glob("*/*/*.mp4")}

        server.wait_for_log("to make room for newer footage in the second folder")
        newest = max(wait_for(lambda: moved(second), "footage there"))
        wait_for(lambda: max(moved(second), default="") > newest, "newer footage to take its place")

        def out_of_reach():
            return {each["start"] for each in recordings(server) if not each["reachable"]}

        second.rename(second.with_name("away"))
        wait_for_problem(server, "storage.second")
        before = recordings(server)
        oldest_here = min(wait_for(lambda: {each["start"] for each in recordings(server)} - out_of_reach(), "footage"))
        wait_for(
            lambda: oldest_here not in [each["start"] for each in recordings(server)],
            "the first disk's oldest footage to go",
        )
        assert out_of_reach() & {each["start"] for each in before}


def test_a_slip_in_a_limit_waits_and_undoing_it_costs_nothing(serve, noisy, tmp_path):
    data, file = tmp_path / "data", tmp_path / "watchword.yml"
    server = serve(cameras={"gate": noisy | {"storage": {"max_size": "30MB"}}})
    wait_for(lambda: len(recordings(server)) > 2, "some files")
    stop_recording(server, data)
    footage, events, settings = files_of(data), server.events(), json.loads(file.read_text())
    assert server.http.post(CONFIRM).status_code == 409

    def reload(limits):
        file.write_text(json.dumps(settings | {"storage": limits}))
        server.process.send_signal(signal.SIGHUP)

    def pending(naming):
        return wait_for(lambda: naming in str(found := storage(server)["pending_deletion"]) and found, naming)

    server.patch("gate", storage={"max_size": "1kB"})
    assert pending("max_size")["files"] == len(footage)
    wait_for_problem(server, "storage.pending_deletion")
    server.patch("gate", storage=None)
    wait_for(lambda: not storage(server)["pending_deletion"], "the slip to be undone")
    reload({"events": {"max_age": "1s"}})
    pending("storage.events.max_age")
    reload({"max_age": "1s"})
    pending("storage.max_age")
    server.stop()

    server = serve()
    assert pending("storage.max_age")["bytes"] == sum(each.stat().st_size for each in footage)
    assert files_of(data) == footage and len(server.events()) >= len(events)
    server.http.post(CONFIRM).raise_for_status()
    server.wait_for_log(f"pruned {len(footage)} files")
    assert not files_of(data)


def test_footage_is_deleted_only_on_a_confirmed_request(serve, noisy, tmp_path):
    server = serve(cameras={"gate": noisy | {"storage": {"max_size": "30MB"}}})
    first, *_ = wait_for(lambda: len(found := recordings(server)) > 2 and found, "some files")
    star = {"camera": "gate", "from": first["start"], "to": first["end"]}
    server.http.post("/api/v1/stars", json=star).raise_for_status()
    empty = server.http.post("/api/v1/stars", json=star | {"from": ALL_TIME["from"], "to": "2001-01-01T00:00:00Z"})
    assert empty.status_code == 409 and "nothing was recorded" in empty.text

    route = f"{camera_path('gate')}/footage"
    assert server.http.delete(route).status_code == 400
    assert server.http.delete(f"{camera_path('gaet')}/footage?confirm=gaet").status_code == 404
    server.http.delete(camera_path("gate")).raise_for_status()
    assert len(recordings(server)) > 2
    assert server.http.delete(route, params={"confirm": "gate"}).status_code == 204
    assert [each["start"] for each in recordings(server)] == [first["start"]] and len(files_of(tmp_path / "data")) == 1


def test_a_share_that_goes_away_is_told_and_loses_nothing(serve, rtsp, clips, tmp_path):
    data, share, away = tmp_path / "data", tmp_path / "share", tmp_path / "away"
    data.mkdir()
    (data / "recordings").symlink_to(share)
    server = serve(cameras={"gate": watching(rtsp.url("h264"), record="continuous")})
    wait_for_problem(server, "storage.unavailable")
    assert "is not there" in storage(server)["error"]
    share.mkdir()
    wait_for_footage(server, 1)

    share.rename(away)
    share.mkdir()
    wait_for(lambda: "not mounted" in (storage(server)["error"] or ""), "the share to be missed")
    refused = server.http.get(f"{camera_path('gate')}/clip.mp4", params=ALL_TIME)
    assert refused.status_code == 503 and "not mounted" in refused.text
    server.wait_for_frames("gate", 15)
    assert not list(share.iterdir())
    away.rename(share)
    wait_for_footage(server, 2)
    assert not storage(server)["error"]

    [open_file] = files_of(data)
    shutil.rmtree(open_file.parent)
    wait_for_problem(server, "recording.tampered")
    stop_recording(server, data)
    clip = save_clip(server, "gate", tmp_path / "clip.mp4")
    assert complaints(clip) == "" and is_run_of_loop(picture_hashes(clip), picture_hashes(clips["h264"]))
    assert len(picture_hashes(clip)) == server.stage("gate", "record")["offered"]
    length = recorded_seconds(server, "gate")
    server.stop()

    share.rename(away)
    share.mkdir()
    assert "not mounted" in watchword("check", "--data", data, "--repair", status=1).stderr
    server = serve()
    wait_for_problem(server, "storage.unavailable")
    assert recorded_seconds(server, "gate") == length
    assert not list(share.iterdir())


def test_a_folder_that_is_moved_away_is_told_while_recording_goes_on(serve, noisy, tmp_path):
    data = tmp_path / "data"
    server = serve(cameras={"gate": noisy | {"storage": {"max_size": "30MB"}}})
    wait_for(lambda: list(data.glob("recordings/gate/*/*.mp4")), "a filed recording")
    (data / "recordings").rename(tmp_path / "away")
    wait_for_problem(server, "storage.missing")
    wait_for(lambda: list(data.glob("recordings/gate/*/*.mp4")), "new footage")
    wait_for_problem(server, "storage.missing")


def test_writes_that_fail_are_told(serve, rtsp, tmp_path):
    (tmp_path / "data/recordings").mkdir(parents=True)
    (tmp_path / "data/recordings/gate").write_text("in the way")
    server = serve(cameras={"gate": watching(rtsp.url("h264"))})
    wait_for(lambda: server.get(camera_path("gate"))["recorder"]["error"], "the recorder to tell")
    assert "cannot write" in storage(server)["error"]
    wait_for_problem(server, "recording.failing")
