"""Finding, asking and steering ONVIF cameras. All of it stays on loopback: no test sends a multicast probe."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from bench.support.processes import ROOT, free_port, output_of, wait_for
from bench.support.program import WATCHDOG_MESSAGE, balances, camera_path
from tests.conftest import start_server
from tests.support.odd_cameras import PASSWORD, USERNAME
from tests.support.onvif_camera import REPLIES, OnvifCamera
from tests.support.scene import watching

LOGIN = {"username": USERNAME, "password": PASSWORD}
YEARS = 3 * 365 * 86400
CREEP = {"mode": "continuous", "pan": 0.001}


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    with ExitStack() as stack:
        started = start_server(stack, tmp_path_factory.mktemp("onvif"))
        yield started
        assert PASSWORD not in started.log


@pytest.fixture
def mock(require):
    require(REPLIES.is_dir(), f"the replies in {REPLIES}")
    with ExitStack() as stack:
        yield lambda **switches: stack.enter_context(OnvifCamera(**{"rate": 10} | switches))


class Pad:
    """Adds the camera to the server, and steers it."""

    def __init__(self, server, camera, **settings):
        self.server, self.id = server, f"ptz-{camera.server_port}"
        self.path = f"{camera_path(self.id)}/ptz"
        usual = {"url": camera.video_url, "onvif_url": camera.url, "enabled": False, **LOGIN}
        server.put(self.id, **usual | settings)

    def post(self, action, **body):
        return self.server.http.post(f"{self.path}/{action}", json=body or None)

    def do(self, action, **body):
        return self.post(action, **body).raise_for_status().json()

    def state(self):
        return self.server.get(self.path)

    def is_away(self):
        return self.server.get(camera_path(self.id)).get("away_from_home", False)

    def wait_for_rest(self):
        wait_for(lambda: not self.state()["moving"], "the camera to rest")


def streams(server, address, **login):
    reply = server.http.post("/api/v1/onvif/streams", json={"address": address} | LOGIN | login).raise_for_status()
    assert PASSWORD not in reply.text
    return reply.json()


def refusal(reply, status):
    assert reply.status_code == status, reply.text
    return reply.json()["error"]["message"]


def reaches(camera, *position):
    wait_for(lambda: camera.position == position and not camera.moving, f"the camera to reach {position}")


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


@pytest.mark.parametrize("switches", [{"skew": YEARS}, {"auth": "digest", "media2": True}], ids=str)
def test_moves_and_presets(console, mock, switches):
    camera = mock(**switches)
    pad = Pad(console, camera)
    assert pad.do("move", mode="absolute", pan=0.5, tilt=-0.25, zoom=0.25, speed=0.5) == {"outcome": "sent"}
    reaches(camera, 0.5, -0.25, 0.25)
    assert camera.calls("AbsoluteMove")[0].find("{*}Speed/{*}Zoom").get("x") == "0.5000"
    assert camera.calls("AbsoluteMove")[0].find("{*}Speed/{*}PanTilt").get("space").endswith("/GenericSpeedSpace")
    name = '</PresetName> & "Tor" 門'
    preset = pad.do("presets", name=name)
    state = pad.state()
    assert state["position"] == {"pan": 0.5, "tilt": -0.25, "zoom": 0.25}
    assert state["pan_tilt"] and state["zoom"] and len(state["modes"]) == 3
    assert state["presets"][0] == {"token": "P001", "name": "P001"}
    assert state["presets"][-1] == preset == {"token": preset["token"], "name": name}
    assert "The name is in use" in refusal(pad.post("presets", name=name), 409)

    pad.do("move", mode="relative", pan=-0.25, zoom=0.25)
    reaches(camera, 0.25, -0.25, 0.5)
    pad.do("move", mode="absolute", tilt=0.5)
    reaches(camera, 0.25, 0.5, 0.5)
    pad.do("home")
    reaches(camera, 0, 0, 0)
    pad.do(f"presets/{preset['token']}/recall")
    reaches(camera, 0.5, -0.25, 0.25)
    assert console.http.delete(f"{pad.path}/presets/{preset['token']}").status_code == 204
    assert preset not in pad.state()["presets"]
    refusal(pad.post(f"presets/{preset['token']}/recall"), 404)
    refusal(console.http.delete(f"{pad.path}/presets/%00"), 404)


@pytest.mark.parametrize("refuses", [[], ["Stop", "Timeout", "GetStatus", "GetPresets", "GetConfigurationOptions"]])
def test_a_continuous_move_lasts_while_it_is_asked_for(console, mock, refuses):
    camera = mock(refuses=refuses, rate=0.01)
    pad = Pad(console, camera)
    pad.do("move", mode="continuous", pan=1, tilt=-1, speed=0.5)
    assert pad.state()["moving"]
    assert camera.calls("ContinuousMove")[0].find("{*}Velocity/{*}PanTilt").get("y") == "-0.500000"
    pad.do("move", mode="continuous", zoom=1)
    assert not camera.motors[0].moving
    pad.do("stop")
    assert not camera.moving
    pad.do("move", **CREEP)
    pad.do("move", mode="absolute", zoom=0)
    assert not camera.motors[0].moving


@pytest.mark.parametrize(
    ("timeouts", "sent"), [(("PT0S", "PT1S"), "PT1S"), (("P0Y0M0DT0H0M5S", "P1DT1S"), "PT5S"), (("", "PT0S"), "PT2S")]
)
def test_a_move_s_timeout_is_within_the_camera_s_range(console, mock, timeouts, sent):
    camera = mock(timeouts=timeouts)
    pad = Pad(console, camera)
    pad.do("move", **CREEP)
    pad.do("stop")
    assert camera.calls("ContinuousMove")[0].findtext("{*}Timeout") == sent


def test_a_position_in_degrees_is_not_taken_for_a_fraction(console, mock):
    camera = mock(position_space="SphericalPositionSpaceDegrees")
    pad = Pad(console, camera)
    assert pad.state()["position"] is None
    assert "give both pan and tilt" in refusal(pad.post("move", mode="absolute", pan=0.5), 409)
    pad.do("move", mode="absolute", pan=0.5, tilt=0.25)
    reaches(camera, 0.5, 0.25, 0)


def test_a_move_stops_when_its_client_is_gone_even_if_the_first_stop_is_lost(console, mock):
    camera = mock(obeys_timeout=False)
    pad = Pad(console, camera)
    pad.do("move", **CREEP)
    camera.fault = "drop"
    wait_for(lambda: "Stop" in camera.received, "a stop")
    camera.fault = None
    wait_for(lambda: camera.calls("Stop"), "another stop")
    assert not camera.moving


def test_a_move_stops_when_its_camera_is_removed(console, mock):
    camera = mock(obeys_timeout=False)
    pad = Pad(console, camera)
    pad.do("move", **CREEP)
    console.http.delete(camera_path(pad.id)).raise_for_status()
    Pad(console, mock()).do("stop")
    wait_for(lambda: not camera.moving, "the camera to stop")


def test_a_move_stops_when_the_server_does(serve, mock):
    server, camera, dead = serve(), mock(obeys_timeout=False), mock()
    pads = [Pad(server, dead), Pad(server, camera)]
    for pad in pads:
        pad.do("move", **CREEP)
    dead.fault = "hang"
    assert server.stop() == 0
    assert not camera.moving
    assert WATCHDOG_MESSAGE not in server.log


def test_a_move_stops_when_the_server_dies(serve, mock):
    server, camera = serve(), mock()
    Pad(server, camera).do("move", **CREEP)
    server.process.kill()
    wait_for(lambda: not camera.moving, "the camera to stop")
    assert camera.calls("ContinuousMove")[0].findtext("{*}Timeout") == "PT2S"


def test_a_clock_that_jumps_and_a_login_that_changes_are_followed(console, mock):
    camera = mock()
    pad = Pad(console, camera)
    for camera.skew in [0, -YEARS, 3600]:
        pad.do("stop")
    assert len(camera.calls("Stop")) == 3
    camera.password = "changed"
    before = camera.refused_logins
    for _ in range(10):
        assert "refused the login" in refusal(pad.post("move", **CREEP), 503)
    assert camera.refused_logins - before <= 2, "a real camera would lock the account"
    console.patch(pad.id, password="changed")
    pad.do("stop")
    console.patch(pad.id, username=None, password=None, url=camera.video_url.replace("//", "//admin:changed@"))
    pad.do("stop")


def test_a_dead_camera_holds_up_nothing_else(console, mock):
    dead, sound = mock(fault="hang"), mock()
    pad = Pad(console, dead)
    with ThreadPoolExecutor(16) as clients:
        move = clients.submit(pad.post, "home")
        lookup = clients.submit(streams, console, dead.address)
        questions = [clients.submit(console.http.get, pad.path) for _ in range(14)]
        wait_for(lambda: len(dead.received) >= 3 and any(each.done() for each in questions), "full queues")
        Pad(console, sound).do("move", mode="absolute", zoom=1)
        assert streams(console, sound.address)["ok"]
        assert not all(each.done() for each in questions)
        assert "did not answer in 4 s" in refusal(move.result(), 504)
        assert "did not answer in 4 s" in lookup.result()["error"]
        dead.fault = None
        assert {429} <= {each.result().status_code for each in questions} <= {200, 429, 504}
    assert not dead.calls("GotoHomePosition")
    pad.do("home")


def test_the_latest_move_wins(console, mock):
    camera = mock()
    pad = Pad(console, camera)
    pad.do("stop")
    camera.fault = "hang"
    with ThreadPoolExecutor(4) as clients:
        moves = []
        for zoom in [0.1, 0.2, 0.3, 0.4]:
            moves.append(clients.submit(pad.do, "move", mode="absolute", zoom=zoom))
            wait_for(lambda: console.stage(pad.id, "ptz")["accepted"] > len(moves), "the move to come in")
            wait_for(lambda: "AbsoluteMove" in camera.received, "the first move to go out")
        camera.fault = None
        assert [move.result()["outcome"] for move in moves] == ["sent", "replaced", "replaced", "sent"]
    reaches(camera, 0, 0, 0.4)
    stage = console.stage(pad.id, "ptz")
    assert balances(stage) and stage["replaced"] == 2


def test_what_a_camera_cannot_do_is_named(console, mock):
    camera = mock(axes=["PanTilt"])
    pad = Pad(console, camera)
    assert (pad.state()["pan_tilt"], pad.state()["zoom"]) == (True, False)
    assert "cannot zoom" in refusal(pad.post("move", mode="continuous", zoom=1), 409)
    pad.do("move", mode="absolute", pan=1, tilt=0, zoom=0)
    reaches(camera, 1, 0, 0)
    console.patch(pad.id, onvif_profile="other")
    assert "one of: main" in refusal(pad.post("home"), 409)
    console.patch(pad.id, onvif_url=None)
    assert "onvif_url" in refusal(pad.post("home"), 409)
    fixed = mock(axes=[])
    assert not streams(console, fixed.address)["streams"][0]["ptz"]
    assert "no pan, tilt or zoom" in refusal(Pad(console, fixed).post("home"), 409)
    refusal(console.http.get("/api/v1/cameras/nobody/ptz"), 404)


def test_a_bad_request_never_reaches_the_camera(console, mock):
    camera = mock()
    pad = Pad(console, camera)
    for action, body, param in [
        ("move", {"pan": 1}, "mode"),
        ("move", {"mode": "relative"}, "pan"),
        ("move", {"mode": "relative", "pan": 1.01}, "pan"),
        ("move", {"mode": "relative", "tilt": "1"}, "tilt"),
        ("move", {"mode": "relative", "pan": 1, "titl": 1}, "titl"),
        ("move", {"mode": "absolute", "zoom": -1}, "zoom"),
        ("move", {"mode": "continuous", "pan": 1, "speed": 0}, "speed"),
        ("presets", {"name": " "}, "name"),
        ("presets", {"name": "a\0b"}, "name"),
        ("presets", {"name": "x" * 65}, "name"),
    ]:
        reply = pad.post(action, **body)
        assert (reply.status_code, reply.json()["error"]["param"]) == (400, param)
    assert camera.received == []


def test_steering_raises_no_events_and_analysis_resumes(console, mock):
    camera = mock(rate=0.2)
    pad = Pad(console, camera, **watching(camera.video_url), enabled=True)

    def raised():
        return [event["type"] for event in console.events(camera=pad.id) if event["type"] != "camera.online"]

    console.wait_for_state(pad.id, "online")
    console.wait_for_frames(pad.id, 10)
    # The posts sweep over the line, and somebody crosses it.
    for step in range(14):
        pad.do("move", mode="continuous", pan=1)
        camera.walking = step < 13
        time.sleep(0.25)
    pad.do("move", mode="relative", pan=-0.6, tilt=0.1)
    pad.wait_for_rest()
    console.wait_for_frames(pad.id, 40)
    assert raised() == []

    camera.walking = True
    wait_for(lambda: "object.end" in raised(), "somebody to pass while the camera is away")
    assert not [kind for kind in raised() if kind.startswith(("zone.", "line."))]
    console.patch(pad.id, away_from_home=False)
    wait_for(lambda: "line.cross" in raised(), "a crossing once the line is resumed")
    camera.walking = False
    pad.do("move", mode="relative", pan=0.01)
    pad.wait_for_rest()
    wait_for(lambda: raised().count("motion.start") == raised().count("motion.end"), "the motion to end")
    before = len(raised())
    console.wait_for_frames(pad.id, 25)
    # The same turn does raise events when the server knows nothing of it.
    camera.motors[0].head_for(-1, camera.rate)
    wait_for(lambda: {"motion.start", "scene.change"} & set(raised()[:-before]), "the turn to be seen")
    console.patch(pad.id, enabled=False)


def test_zones_stay_suspended_through_a_restart_until_the_camera_is_home(serve, mock):
    camera = mock(rate=1)
    pad = Pad(serve(), camera, **watching(camera.video_url), enabled=True)

    def warnings():
        return [each["kind"] for each in pad.server.get("/api/v1/health")["problems"]]

    pad.do("stop")
    assert not pad.is_away()
    pad.do("move", mode="absolute", pan=1, tilt=0)
    wait_for(pad.is_away, "the suspension")
    pad.server.stop()
    pad.server = serve()
    wait_for(lambda: "camera.away_from_home" in warnings(), "the warning")

    pad.do("home")
    pad.do("stop")
    pad.wait_for_rest()
    assert pad.is_away()
    pad.do("home")
    wait_for(lambda: not pad.is_away(), "the zones to be resumed")
    assert camera.position == (0, 0, 0)
    wait_for(lambda: "camera.away_from_home" not in warnings(), "the warning to go")


def test_a_camera_with_a_privacy_mask_is_not_moved_away_from_it(console, mock):
    camera = mock()
    pad = Pad(console, camera, privacy_masks=[[[0, 0], [0.5, 0], [0.5, 0.5]]])
    token = pad.do("presets", name="here")["token"]
    for reply in [pad.post("move", mode="relative", pan=0.5), pad.post("home"), pad.post(f"presets/{token}/recall")]:
        assert "privacy masks" in refusal(reply, 409)
    pad.do("stop")
    assert camera.position == (0, 0, 0)
    console.patch(pad.id, privacy_masks=None)
    pad.do("move", mode="absolute", pan=0.5, tilt=0)
    reaches(camera, 0.5, 0, 0)
