"""Who may use the server, what a client may ask of it, and what it never shows."""

import socket
from urllib.parse import quote

import pytest
from websockets.exceptions import InvalidStatus

from bench.support.processes import PATIENCE, free_port
from bench.support.program import camera_path, watchword
from tests.support.odd_cameras import PASSWORD, USERNAME
from tests.support.scene import watching

TOKEN = "a-long-random-text"


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Host", "localhost", 200),
        ("Host", "other.example", 403),
        ("Host", "127.0.0.1.other.example", 403),
        ("Origin", "{origin}", 200),
        ("Origin", "http://other.example", 403),
        ("Origin", "http://127.0.0.1:1", 403),
        ("Origin", "null", 403),
    ],
)
def test_host_and_origin_must_be_the_server_s_own(server, header, value, status):
    reply = server.http.get("/api/v1/cameras", headers={header: value.format(origin=server.origin)})
    assert reply.status_code == status


def test_a_foreign_page_gets_no_websocket(server):
    with pytest.raises(InvalidStatus, match="403"):
        server.live(origin="http://other.example")


def test_a_listed_name_is_accepted(serve):
    headers = {"Host": "nvr.example", "Origin": "https://nvr.example"}
    assert serve(hosts=["nvr.example"]).http.get("/api/v1/cameras", headers=headers).status_code == 200


def test_a_token_guards_all_but_the_viewer_s_page_and_the_health_checks(serve):
    server = serve(token=TOKEN, detector={"region": {"enabled": False}, "sweep": {"enabled": False}})
    guarded = ["/api/v1/cameras", "/api/v1/events", "/api/v1/stats", "/api/v1/detector", "/metrics"]

    def statuses(paths, **headers):
        return {server.http.get(path, headers=headers).status_code for path in paths}

    assert statuses(["/", "/healthz", "/readyz"]) == {200}
    assert statuses(guarded) == statuses(guarded, Authorization="Bearer wrong") == {401}
    assert server.http.post("/api/v1/session").status_code == 401
    with pytest.raises(InvalidStatus, match="401"):
        server.live()
    assert statuses(guarded, Authorization=f"Bearer {TOKEN}") == {200}

    cookie = server.http.post("/api/v1/session", headers={"Authorization": f"Bearer {TOKEN}"}).headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert statuses(guarded) == {200}
    assert TOKEN not in cookie + server.log


def test_an_address_off_loopback_needs_a_token():
    refused = watchword("serve", "--listen", "0.0.0.0:0", status=1)
    assert "WATCHWORD_TOKEN" in refused.stderr
    assert refused.stdout == ""


@pytest.mark.parametrize("key", ["url", "analysis_url"])
@pytest.mark.parametrize(
    "source",
    ["{clip}", "file://{clip}", "file:{clip}", "concat:{clip}|{clip}", "subfile:{clip}", "pipe:0", "async:{url}"],
)
def test_a_client_may_name_only_a_network_source(server, clips, rtsp, key, source):
    settings = {"url": rtsp.url("h264"), key: source.format(clip=clips["h264"], url=rtsp.url("h264"))}
    reply = server.http.put(camera_path("refused"), json=settings)
    assert (reply.status_code, reply.json()["error"]["param"]) == (400, key)
    assert server.http.get(camera_path("refused")).status_code == 404


def test_a_password_is_in_no_log_reply_or_metric(serve, locked):
    login = f"//{USERNAME}:{PASSWORD}@"
    sound = {
        "apart": watching(locked, username=USERNAME, password=PASSWORD),
        "within": watching(locked.replace("//", login)),
        "escaped": watching(locked.replace("//", f"//{USERNAME}:{quote(PASSWORD)}@")),
    }
    failing = {
        "refused": watching(locked.replace("//", f"//nobody:{PASSWORD}@")),
        "absent": watching(f"http:{login}127.0.0.1:{free_port()}/video"),
    }
    server = serve("--verbose")
    shown = [str(server.put(name, **settings)) for name, settings in (sound | failing).items()]
    for name in sound | failing:
        shown.append(str(server.wait_for_state(name, "online" if name in sound else "offline")))
    shown += [server.http.get(path).text for path in ["/api/v1/cameras", "/api/v1/stats", "/api/v1/events", "/metrics"]]
    for body in [f'{{"password": "{PASSWORD}', f'{{"url": "ftp:{login}127.0.0.1/"}}', f'{{"pasword": "{PASSWORD}"}}']:
        shown.append(server.http.put(camera_path("wrong"), content=body).text)
    server.stop()
    probed = watchword("probe", failing["absent"]["url"], status=1)

    for text in [*shown, server.log, probed.stderr]:
        # However it is escaped or cut, one of these would show.
        assert "Zq7" not in text
        assert "p@ss" not in text


@pytest.mark.parametrize(
    ("body", "status"),
    [
        pytest.param(b"", 400, id="empty"),
        pytest.param(b'{"url": ', 400, id="cut off"),
        pytest.param(b'["url"]', 400, id="a list"),
        pytest.param(b'{"url": "\xff"}', 400, id="not UTF-8"),
        pytest.param(b'{"motion": {"threshold": 1e999}}', 400, id="a huge number"),
        pytest.param(b"[" * 100_000, 400, id="deep"),
        pytest.param(b" " * (2 << 20), 413, id="too large"),
    ],
)
def test_a_bad_body_is_refused(server, body, status):
    assert server.http.put(camera_path("refused"), content=body).status_code == status
    assert server.http.get(camera_path("refused")).status_code == 404


def test_a_bad_head_is_refused(server):
    assert server.http.get("/healthz", headers={"X-Long": "x" * 40_000}).status_code == 431
    with socket.create_connection(("127.0.0.1", server.http.base_url.port), PATIENCE) as connection:
        connection.sendall(b"OPTIONS rtsp://127.0.0.1/gate RTSP/1.0\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 400")
