"""Each kind of camera, and cameras that fail."""

import socket

import pytest

from bench.support.processes import PATIENCE, free_port, wait_for
from bench.support.program import WATCHDOG_MESSAGE, Server
from tests.support.odd_cameras import USERNAME
from tests.support.scene import BOX_HEIGHT, BOX_TOP, FPS, HEIGHT, SECONDS, WIDTH, jpeg_size, watching


@pytest.mark.parametrize(
    ("camera", "codec"),
    [(name, "h264") for name in ["h264", "b-frames", "rtsps", "login", "login-in-url", "file", "two-streams"]]
    + [("h265", "hevc"), ("mjpeg", "mjpeg")],
)
def test_the_box_is_followed_across_the_line(server, camera, codec):
    crossing = wait_for(lambda: server.events(camera=camera, type="line.cross"), "a crossing")[0]
    assert (crossing["line"], crossing["direction"], crossing["label"]) == ("middle", "left_to_right", "unknown")
    _, top, _, height = crossing["box"]
    assert top + height == pytest.approx((BOX_TOP + BOX_HEIGHT) / HEIGHT, abs=0.1)
    assert server.wait_for_state(camera, "online")["video"]["codec"] == codec
    assert server.figures(camera)["frames_corrupt"] == 0


def test_a_file_loops_without_a_restart(server):
    wait_for(lambda: server.figures("file")["frames_read"] > FPS * (SECONDS + 1), "a second pass")
    assert server.figures("file")["restarts"] == 0


def test_the_small_stream_is_analysed_and_the_large_one_viewed(server):
    server.wait_for_frames("two-streams")
    assert server.wait_for_state("two-streams", "online")["video"]["width"] == 640
    assert jpeg_size(server.http.get("/api/v1/cameras/two-streams/snapshot.jpg").content) == (WIDTH, HEIGHT)


def test_a_source_on_the_command_line_needs_no_configuration(serve, rtsp):
    server = serve(rtsp.url("h264"))
    server.wait_for_frames("h264")
    assert [camera["id"] for camera in server.get("/api/v1/cameras")["cameras"]] == ["h264"]


def test_the_proxy_serves_webhooks_and_not_an_rtsps_camera(rtsp, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxy.settimeout(PATIENCE)
        launcher = ["env", f"http_proxy=http://127.0.0.1:{proxy.getsockname()[1]}"]
        hook = f"http://127.0.0.1:{free_port()}/hook"
        configuration = {
            "cameras": {"gate": watching(f"rtsps://127.0.0.1:{rtsp.tls_port}/h264")},
            "alerts": {
                "webhooks": {"phone": {"url": hook, "secret": "shared"}},
                "rules": {"crossed": {"lines": ["middle"]}},
            },
        }
        with Server(tmp_path, configuration=configuration, launcher=launcher) as server:
            server.wait_for_frames("gate")
            with proxy.accept()[0] as client:
                assert client.recv(4096).startswith(f"POST {hook} ".encode())


def test_a_refused_login_is_named(serve, locked):
    server = serve(cameras={"gate": watching(locked, username=USERNAME, password="wrong")})
    assert "401" in server.wait_for_state("gate", "offline")["error"]


@pytest.mark.parametrize("fault", ["drop", "hang"])
def test_a_camera_that_fails_comes_back(serve, relay, rtsp, fault):
    server = serve(cameras={"gate": watching(relay.url("h264")), "yard": watching(rtsp.url("h264"))})
    server.wait_for_frames("gate")

    relay.mode = fault
    assert server.wait_for_state("gate", "offline")["error"]
    for picture in ["snapshot.jpg", "preview.mjpg", "hls/index.m3u8"]:
        reply = server.http.get(f"/api/v1/cameras/gate/{picture}")
        assert (reply.status_code, reply.headers["retry-after"]) == (503, "1")
    server.wait_for_frames("yard")

    relay.mode = "pass"
    assert server.wait_for_state("gate", "online")["error"] is None
    server.wait_for_frames("gate")
    wait_for(lambda: len(server.events(camera="gate", type="camera.online")) == 2, "the second camera.online")
    states = [event["type"] for event in server.events(camera="gate") if event["type"].startswith("camera.")]
    assert states == ["camera.online", "camera.offline", "camera.online"]
    assert server.figures("gate")["restarts"] >= 1
    assert server.figures("yard")["restarts"] == 0


def test_a_camera_that_accepts_and_never_answers_is_tried_again(serve, relay):
    relay.mode = "hang"
    server = serve(cameras={"gate": watching(relay.url("h264"))})
    assert "5 s" in server.wait_for_state("gate", "offline")["error"]
    wait_for(lambda: relay.connections >= 2, "a second attempt")


def test_sigterm_stops_in_order_while_cameras_hang(serve, relay):
    server = serve(cameras={"frozen": watching(relay.url("h264"))})
    server.wait_for_frames("frozen")
    with server.live(), server.http.stream("GET", "/api/v1/cameras/frozen/preview.mjpg"):
        relay.mode = "hang"
        server.put("silent", **watching(relay.url("h264")))
        wait_for(lambda: relay.connections >= 2, "the second camera to connect")
        assert server.stop() == 0
    assert "stopping" in server.log
    assert WATCHDOG_MESSAGE not in server.log
