"""Finding and asking ONVIF cameras. All of it stays on loopback: no test sends a multicast probe."""

import json

import pytest

from bench.support.processes import ROOT, free_port, output_of, wait_for
from tests.support.odd_cameras import PASSWORD, USERNAME
from tests.support.onvif_requests import YEARS, Pad, reaches, refusal, streams


@pytest.fixture(scope="module")
def other_client():
    folder = ROOT / "tests/camera/onvif_client"
    if not (folder / "node_modules/onvif").is_dir():
        pytest.fail("the other ONVIF client is not installed; `./run test e2e` does that")
    return lambda camera, password: output_of("node", folder / "tour.mjs", camera.server_port, USERNAME, password)


@pytest.mark.parametrize("switches", [{"skew": -YEARS}, {"auth": "digest"}, {"auth": "both", "media2": True}], ids=str)
def test_an_independent_client_agrees_with_the_mock(mock, other_client, switches):
    camera = mock(**switches)
    assert json.loads(other_client(camera, PASSWORD)) == {
        "model": "Mockup Model",
        "codec": "H265" if camera.media2 else "H264",
        "stream": camera.video_url,
        "absolute": [0.5, -0.25, 0.25],
        "relative": [0.25, 0.25, 0.5],
        "home": [0, 0, 0],
        "preset": [0.5, -0.25, 0.25],
        "running": "MOVING",
    }
    assert len(camera.calls("RemovePreset")) == 1
    with pytest.raises(RuntimeError, match=r"Authorized|authentication failed"):
        other_client(camera, "wrong")


@pytest.mark.parametrize(
    "switches",
    [
        {"auth": "none"},
        {"auth": "token", "skew": -YEARS},
        {"auth": "token", "skew": 3600, "clock": "locked"},
        {"auth": "digest"},
        {"auth": "digest", "skew": 3600, "clock": "secret"},
        {"auth": "both", "skew": YEARS},
        {"refuses": ["GetServices"]},
        {"media2": True},
    ],
    ids=str,
)
def test_a_camera_lists_its_streams(console, mock, switches):
    camera = mock(**switches)
    stream = {"profile": "main", "name": "main", "url": camera.video_url, "width": 1920, "height": 1080, "fps": 5}
    assert streams(console, camera.address) == {
        "ok": True,
        "error": None,
        "url": camera.url,
        "manufacturer": "Mockup Manufacturer",
        "model": "Mockup Model",
        "streams": [stream | {"codec": "hevc" if camera.media2 else "h264", "ptz": True}],
    }


def test_the_address_and_login_may_be_typed_in_any_usual_way(console, mock):
    camera = mock(username="Zoë <&>")
    for typed in [f" {camera.address}\n", f"HTTP://{camera.address}/", camera.url]:
        found = streams(console, typed, username="Zoë <&> ")
        assert (found["ok"], found["url"]) == (True, camera.url)
    camera.username = USERNAME
    found = streams(console, f"{USERNAME}:{PASSWORD}@{camera.address}", username="", password="")
    assert (found["ok"], found["url"]) == (True, camera.url)


def test_a_camera_behind_nat_is_used_at_the_address_that_reached_it(console, mock):
    camera = mock(behind_nat=True)
    assert streams(console, camera.address)["streams"][0]["url"] == "rtsp://127.0.0.1/h264main"
    Pad(console, camera).do("move", mode="absolute", zoom=1)
    reaches(camera, 0, 0, 1)


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("rtsp://admin:hunter2@127.0.0.1:8554/a?profiletoken=b", "rtsp://127.0.0.1:8554/a?profiletoken=b"),
        ("rtsp://127.0.0.1/user=admin&password=hunter2&c=1", "rtsp://127.0.0.1/user=admin&password=***&c=1"),
    ],
)
def test_a_login_in_a_stream_url_is_not_passed_on(console, mock, given, shown):
    camera = mock(stream=given, password="hunter2")
    assert streams(console, camera.address, password="hunter2")["streams"][0]["url"] == shown


@pytest.mark.parametrize(
    ("switches", "cause"),
    [
        ({"password": "another"}, "refused the login"),
        ({"password": "another", "auth": "digest"}, "refused the login"),
        ({"password": "another", "skew": 7200}, "clock is 120 min off"),
        ({"skew": 7200, "clock": "secret"}, "check that its clock is right"),
        ({"fault": "web-page"}, "not ONVIF"),
        ({"fault": "not-http"}, "does not speak HTTP"),
        ({"fault": "endless"}, "more than 1 MiB"),
        ({"fault": "drop"}, "hung up"),
        ({"refuses": ["GetProfiles"]}, "refused GetProfiles: Optional Action Not Implemented"),
    ],
    ids=str,
)
def test_a_failure_names_its_cause(console, mock, switches, cause):
    camera = mock(**switches)
    found = streams(console, camera.address)
    assert (found["ok"], found["streams"]) == (False, [])
    assert cause in found["error"]
    assert camera.refused_logins <= 2, "a real camera would lock the account"


def test_a_wrong_address_or_a_missing_login_names_its_cause(console, mock):
    camera = mock()
    assert "refused the connection" in streams(console, f"127.0.0.1:{free_port()}")["error"]
    assert "stream's address" in streams(console, f"rtsp://{camera.address}/main")["error"]
    assert "1 to 65535" in streams(console, "127.0.0.1:80000")["error"]
    assert "needs a username" in streams(console, camera.address, username="", password="")["error"]
    assert "address is needed" in refusal(console.http.post("/api/v1/onvif/streams", json={}), 400)


def test_discovery_asks_one_address_and_only_when_told_to(console, mock):
    def discover(address):
        return console.http.post("/api/v1/onvif/discover", json={"address": address})

    camera = mock(behind_nat=True)
    Pad(console, camera)
    assert camera.received == []
    found = {"url": camera.url, "name": "PREDATOR", "hardware": "HD_PREDATOR"}
    assert discover(camera.discovery_address).json() == {"devices": [found]}
    for camera.types in [["NetworkVideoTransmitter"], ["Device"]]:
        assert discover(camera.discovery_address).json() == {"devices": [found]}
    camera.fault = "drop"
    assert discover(camera.discovery_address).json() == {"devices": []}
    assert "1 to 65535" in refusal(discover("127.0.0.1:0"), 400)


@pytest.mark.parametrize("media2", [False, True])
def test_an_h265_profile_that_media_cannot_describe_is_listed(console, mock, media2):
    camera = mock(hides_encoder=True, media2=media2, refuses=["GetServices"])
    (stream,) = streams(console, camera.address)["streams"]
    assert (stream["codec"], stream["url"], bool(stream["width"])) == ("hevc", camera.video_url, media2)


def test_a_camera_that_wants_a_basic_login_is_not_said_to_have_another_password(console, mock):
    assert "asks for a Basic login" in streams(console, mock(auth="basic").address)["error"]


@pytest.mark.parametrize(("events", "raised"), [("doorbell", ["doorbell"]), ("all", ["doorbell", "motion"])])
def test_the_camera_s_own_doorbell_and_motion_raise_triggers(serve, mock, events, raised):
    camera = mock()
    settings = {"url": camera.video_url, "onvif_url": camera.address, "username": USERNAME, "password": PASSWORD}
    bell, motion = "tns1:RuleEngine/MyRuleDetector/Visitor", "tns1:RuleEngine/CellMotionDetector/Motion"
    camera.notices += [(bell, "Initialized", "true"), (bell, "Changed", "false"), ("tns1:Device/Fan", "Changed", "1")]
    camera.notices += [(motion, "Changed", "true"), (motion, "Changed", "true"), (bell, "Changed", "true")]
    server = serve(cameras={"door": settings | {"onvif_events": events}})
    wait_for(lambda: "doorbell" in str(server.events(type="trigger")), "the ring")
    assert sorted(event["text"] for event in server.events(type="trigger")) == raised

    camera.refuses = ["PullMessages"]
    wait_for(lambda: "camera.onvif_events" in server.http.get("/api/v1/health").text, "the problem")
    camera.refuses = []
    wait_for(lambda: "camera.onvif_events" not in server.http.get("/api/v1/health").text, "a new subscription")
    assert camera.calls("Unsubscribe")
