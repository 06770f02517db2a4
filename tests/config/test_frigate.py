"""Frigate's configurations of three ages, and what the server makes of their translations."""

from pathlib import Path

import pytest
import yaml

from bench.support.program import watchword
from tests.support.odd_cameras import PASSWORD, USERNAME

SAMPLES = Path(__file__).parent / "frigate"


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    for name, value in {"MQTT_HOST": "127.0.0.1", "MQTT_USER": "cams", "RTSP_PASSWORD": PASSWORD}.items():
        monkeypatch.setenv(f"FRIGATE_{name}", value)


def imported(file):
    done = watchword("import", "frigate", file)
    return yaml.load(done.stdout, yaml.BaseLoader), done.stderr


def points(polygon, width=1, height=1):
    return [(round(float(x) * width, 2), round(float(y) * height, 2)) for x, y in polygon]


@pytest.mark.parametrize(("age", "cameras"), [("0.9", 2), ("0.13", 2), ("0.17", 8)])
def test_each_passes_check(tmp_path, age, cameras):
    (tmp_path / "made.yml").write_text(watchword("import", "frigate", SAMPLES / f"{age}.yml").stdout)
    assert f"valid; cameras: {cameras}" in watchword("check", "--config", tmp_path / "made.yml").stdout


def test_pixels_stay_the_same_pixels_or_are_refused():
    made, notes = imported(SAMPLES / "0.9.yml")
    drive = made["cameras"]["drive"]
    assert points(drive["zones"]["steps"]["polygon"], 640, 360) == [(64, 90), (320, 90), (480, 360), (0, 360)]
    assert points(drive["zones"]["lawn"]["polygon"], 640, 360) == [(320, 180), (640, 180), (640, 360)]
    assert points(drive["motion"]["masks"][0], 640, 360) == [(0, 0), (320, 0), (320, 36), (0, 36)]
    assert points(drive["objects"]["car"]["masks"][0]) == [(0, 0.5), (0.25, 0.5), (0.25, 1), (0, 1)]
    assert drive["objects"]["person"] == {"min_area": "0.01", "max_area": "0.5"}
    assert drive["zones"]["steps"]["labels"] == ["person"]
    assert "motion" not in made["cameras"]["shed"]
    assert 'line 52: cameras.shed.motion.mask: left out: it is in pixels, and camera "shed" has no detect' in notes


def test_old_retention_logins_and_the_broker():
    made, notes = imported(SAMPLES / "0.9.yml")
    drive = made["cameras"]["drive"]
    assert (drive["url"], drive["analysis_url"]) == ("rtsp://127.0.0.1:554/main", "rtsp://127.0.0.1:554/sub")
    assert (drive["username"], drive["password"]) == ("admin", "p%ss@w0rd")
    assert (drive["record"], drive["storage"]) == ("continuous", {"max_age": "3d", "event_footage_age": "21d"})
    assert (drive["recording"], made["cameras"]["shed"]["record"]) == ({"pre_roll": "8s"}, "manual")
    assert made["alerts"]["mqtt"] == {"url": "mqtt://127.0.0.1:1883", "username": "cams", "password": "pa$$ #word"}
    named = [line.split(": ")[1] for line in notes.splitlines()]
    assert named == [
        "detectors",
        "objects.filters.person.max_area",
        "objects.filters.person.min_area",
        "objects.filters.person.threshold",
        "cameras.drive.detect.fps",
        "cameras.shed.motion.mask",
    ]
    assert "w0rd" not in notes


def test_go2rtc_s_names_become_the_cameras_own_addresses():
    made, notes = imported(SAMPLES / "0.13.yml")
    door, garage = made["cameras"].values()
    assert door["url"] == "rtsp://viewer:${FRIGATE_RTSP_PASSWORD}@127.0.0.1:554/door_main"
    assert door["analysis_url"] == "http://127.0.0.1/flv?stream=ext&user=viewer&password=${FRIGATE_RTSP_PASSWORD}"
    assert door["onvif_url"] == "http://admin:a%2Fb@127.0.0.1:8000"
    assert (door["labels"], door["record"]) == (["person"], "events")
    assert door["storage"] == {"max_age": "12h", "event_footage_age": "30d"}
    assert (garage["url"], garage["enabled"]) == ("rtsps://127.0.0.1:7441/abc", "false")
    assert made["alerts"]["mqtt"] == {"url": "mqtt://${FRIGATE_MQTT_HOST}:1884", "username": "${FRIGATE_MQTT_USER}"}
    for words in [
        "line 6: mqtt.topic_prefix: left out",
        'line 30: cameras.door.objects.track: left out: the model does not know "package"',
        "line 32: cameras.door.zones.mat.inertia: left out",
        "line 38: cameras.circular: left out: it has no stream",
        "Set the environment variable FRIGATE_RTSP_PASSWORD",
    ]:
        assert words in notes


def test_fractions_groups_and_the_newest_retention():
    made, notes = imported(SAMPLES / "0.17.yml")
    cameras = made["cameras"]
    north = cameras["north"]
    assert points(north["zones"]["gate"]["polygon"]) == [(0.1, 0.5), (0.6, 0.5), (0.6, 1), (0.1, 1)]
    assert (north["zones"]["gate"]["dwell"], north["groups"]) == ("4s", ["Outside"])
    assert (north["objects"]["cat"]["min_area"], len(north["objects"]["person"]["masks"])) == ("0.002", 1)
    assert (north["record"], north["storage"]) == ("continuous", {"max_age": "7d", "event_footage_age": "30d"})
    assert (cameras["west"]["record"], cameras["west"]["storage"]) == ("events", {"max_age": "30d"})
    assert "motion" not in cameras["west"]["recording"]["triggers"]
    assert cameras["till"]["detector"]["sweep"] == {"enabled": "false"}
    assert (cameras["store"]["onvif_url"], cameras["roof"]["recording"]["audio"]) == ("http://127.0.0.1:2020", "false")
    assert made["alerts"] == {"time_zone": "Europe/Lisbon"}
    assert "zones" not in cameras["south"]
    assert "line 33: cameras.south.zones.flat.coordinates: left out: the points lie on one line" in notes


def test_an_imported_camera_logs_in(serve, locked, tmp_path):
    path = locked.replace("//", f"//{USERNAME}:{{FRIGATE_RTSP_PASSWORD}}@")
    theirs = {"cameras": {"gate": {"ffmpeg": {"inputs": [{"path": path, "roles": ["detect"]}]}}}}
    (tmp_path / "config.yml").write_text(yaml.dump(theirs), "utf-16", newline="\r\n")
    server = serve(**imported(tmp_path / "config.yml")[0])
    assert server.wait_for_state("gate", "online")["labels"] == ["person"]


@pytest.mark.parametrize(
    ("text", "words"),
    [("", "not from Frigate"), ("cameras: {a: {url: x}}", "not from Frigate"), ("a: 1\nb: [\n", "line 2: this is not")],
)
def test_another_file_is_refused(tmp_path, text, words):
    (tmp_path / "config.yml").write_text(text)
    done = watchword("import", "frigate", tmp_path / "config.yml", status=1)
    assert (done.stdout, words in done.stderr) == ("", True)
