"""Steering ONVIF cameras."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from bench.support.processes import wait_for
from bench.support.program import WATCHDOG_MESSAGE, balances, camera_path
from tests.support.onvif_requests import YEARS, Pad, reaches, refusal, streams
from tests.support.scene import watching

CREEP = {"mode": "continuous", "pan": 0.001}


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


@pytest.mark.parametrize(("rotate", "pan", "tilt"), [(90, -0.25, 0.5), (180, -0.5, -0.25), (270, 0.25, -0.5)])
def test_a_step_goes_the_way_that_the_turned_picture_shows(console, mock, rotate, pan, tilt):
    camera = mock()
    pad = Pad(console, camera)
    console.http.patch(pad.path.removesuffix("/ptz"), json={"rotate": rotate}).raise_for_status()
    pad.do("move", mode="relative", pan=0.5, tilt=0.25)
    reaches(camera, pan, tilt, 0)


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
