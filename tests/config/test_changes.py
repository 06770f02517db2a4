"""Changes to a running server."""

import pytest

from bench.support.accuracy import MODELS
from bench.support.processes import wait_for
from bench.support.program import balances, camera_path
from tests.support.scene import jpeg_size, watching


def test_a_camera_is_added_switched_stopped_and_deleted(serve, rtsp):
    server, name = serve(), "Ворота #1 门"
    path = camera_path(name)
    assert server.http.put(path, json=watching(rtsp.url("h264"))).status_code == 201
    assert server.http.put(path, json=watching(rtsp.url("h265")), headers={"If-None-Match": "*"}).status_code == 412
    assert server.wait_for_state(name, "online")["video"]["width"] == 320

    assert server.http.put(path, json=watching(rtsp.url("large"))).status_code == 200
    server.wait_for_frames(name)
    assert jpeg_size(server.http.get(f"{path}/snapshot.jpg").content) == (640, 480)

    assert server.patch(name, enabled=False)["state"] == "stopped"
    assert server.http.get(f"{path}/snapshot.jpg").status_code == 503
    server.patch(name, enabled=True)
    server.wait_for_frames(name)

    assert server.http.delete(path).status_code == 204
    assert server.http.get(path).status_code == 404
    assert server.get("/api/v1/stats")["cameras"] == []
    assert wait_for(lambda: server.events(camera=name), "its events, which stay")


def test_retuning_takes_effect_without_reconnecting(serve, relay):
    server = serve(cameras={"gate": watching(relay.url("h264"))})
    server.wait_for_frames("gate")
    upward = {"from": [0.6, 1], "to": [0.6, 0]}
    changed = server.patch("gate", lines={"middle": None, "upward": upward}, motion={"threshold": 20})
    assert changed["lines"] == {"upward": upward}
    server.put("gate", **changed)

    crossings = wait_for(lambda: [e for e in server.events() if e.get("line") == "upward"], "the new line's event")
    assert crossings[0]["direction"] == "right_to_left"
    assert relay.connections == 1


def test_changes_and_events_survive_a_restart(serve, rtsp):
    in_file = {name: watching(rtsp.url("h264")) for name in ["retuned", "stopped", "deleted"]}
    first = serve(cameras=in_file)
    first.put("added", **watching(rtsp.url("h265")))
    first.patch("retuned", motion={"threshold": 33})
    first.patch("stopped", enabled=False)
    first.http.delete(camera_path("deleted")).raise_for_status()
    first.http.patch("/api/v1/detector", json={"sweep": {"tiles": 2}}).raise_for_status()
    events = wait_for(first.events, "an event")
    assert first.stop() == 0

    second = serve()
    cameras = {camera["id"]: camera for camera in second.get("/api/v1/cameras")["cameras"]}
    assert cameras.keys() == {"added", "retuned", "stopped"}
    assert cameras["retuned"]["motion"]["threshold"] == 33
    assert cameras["stopped"]["state"] == "stopped"
    assert second.get("/api/v1/detector")["sweep"]["tiles"] == 2
    kept = second.events()
    assert all(event in kept for event in events)
    second.wait_for_frames("added")


def test_a_wrong_change_names_the_key_and_changes_nothing(server):
    before = server.wait_for_state("h264", "online")
    wrong = {"labels": ["cat"], "zones": {"porch": {"polygon": [[0, 0], [640, 0], [640, 480]]}}}
    reply = server.http.patch(camera_path("h264"), json=wrong)
    assert reply.status_code == 400
    assert reply.json()["error"]["param"].startswith("zones.porch.polygon")
    misspelt = {"detector": {"model": "yolox-nanno"}}
    assert server.http.patch(camera_path("h264"), json=misspelt).json()["error"]["param"] == "detector.model"
    refusal = server.http.patch(camera_path("h264"), json={"labels": "car; people"}).json()["error"]
    assert refusal["param"] == "labels" and 'no label "people"; did you mean "person"?' in refusal["message"]
    assert server.get(camera_path("h264")) == before


@pytest.fixture
def sweeping(shared_data, serve, relay):
    """A server that always has a sweep in flight: each takes 3 s, and the next starts at once."""
    detector = {"model": "yolox-nano", "region": {"enabled": False}, "sweep": {"delay": "3s", "interval": "0s"}}
    server = serve("--models", MODELS, detector=detector, cameras={"gate": {"url": relay.url("h264")}})
    server.wait_for_models()
    wait_for(lambda: server.stage("gate", "detect.sweep")["running"], "a sweep")
    assert server.stage("gate", "detect.sweep")["stale"] == 0
    return server


def wait_for_stale_sweep(server):
    wait_for(lambda: server.stage("gate", "detect.sweep")["stale"], "a stale result")
    assert all(map(balances, server.get("/api/v1/stats")["stages"]))


def test_a_switch_discards_the_result_in_flight(sweeping, rtsp):
    sweeping.patch("gate", url=rtsp.url("large"))
    wait_for_stale_sweep(sweeping)


def test_a_model_change_discards_the_result_in_flight(sweeping, relay):
    sweeping.http.patch("/api/v1/detector", json={"model": "yolov8n_int8"}).raise_for_status()
    wait_for_stale_sweep(sweeping)
    sweeping.wait_for_models()
    assert [model["name"] for model in sweeping.get("/api/v1/stats")["models"]] == ["yolov8n_int8"]
    assert relay.connections == 1


def test_with_no_model_tracks_run_and_the_cause_is_told(serve, rtsp):
    server = serve(cameras={"gate": watching(rtsp.url("h264"), labels=["person", "unknown"])})
    wait_for(lambda: server.events(type="object.start"), "a track")
    failed = wait_for(lambda: [m for m in server.get("/api/v1/stats")["models"] if m["state"] == "failed"], "no model")
    assert "yolox_nano.onnx" in failed[0]["note"]
    server.wait_for_log("yolox_nano.onnx")
    assert server.http.get("/readyz").status_code == 503
    assert server.http.get("/healthz").status_code == 200
