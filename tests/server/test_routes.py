"""Every route in the API's description, called by each kind of user."""

import json
import re
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
from websockets.exceptions import InvalidStatus

from bench.support.processes import PATIENCE, wait_for
from tests.conftest import start_server
from tests.support.accounts import add_user, bearer, stranger, take_over
from tests.support.description import DESCRIPTION, OPERATIONS
from tests.support.scene import watching

PUBLIC = {"/", "/healthz", "/readyz", "/api/v1/session", "/share/{secret}", "/share/{secret}/clip.mp4"}
# What a viewer may call with no camera of their own in it. All else must be refused.
FOR_ANY_LOGIN = {
    *(("GET", f"/api/v1/{name}") for name in ["cameras", "events", "tracks", "recordings", "stars", "counts", "live"]),
    *(("GET", f"/api/v1/{name}") for name in ["openapi.json", "health", "stats", "load", "speech", "transcribe"]),
    *(("GET", path) for path in ["/metrics", "/v1/models", "/v1/models/{id}"]),
    *(("POST", f"/v1/audio/{name}") for name in ["transcriptions", "translations"]),
    *(("GET", f"/api/v1/{name}") for name in ["nodes", "transcriptions", "transcriptions/{id}"]),
    *(("POST", f"/api/v1/{name}") for name in ["transcriptions", "subtitles"]),
    *(("GET", path) for path in ["/api/v1/usage", "/v1/realtime"]),
    ("DELETE", "/api/v1/transcriptions/{id}"),
    ("PUT", "/api/v1/session/password"),
    *(("GET", f"/api/v1/{name}") for name in ["visits", "mode", "push"]),
    *(("PUT", f"/api/v1/{name}") for name in ["seen", "push/subscription"]),
    *(("POST", f"/api/v1/push/{name}") for name in ["unsubscribe", "test"]),
}
# An admin of any camera may call these, and finds only that camera's links.
FOR_ANY_ADMIN = {("GET", "/api/v1/shares"), ("DELETE", "/api/v1/shares/{id}")}


def around_now():
    now = datetime.now(UTC)
    return {"from": (now - timedelta(minutes=10)).isoformat(), "to": (now + timedelta(minutes=10)).isoformat()}


@pytest.fixture(scope="module")
def site(tmp_path_factory, rtsp):
    """Two cameras, each with footage, an event that has a picture, and a star."""
    with ExitStack() as stack:
        cameras = {name: watching(rtsp.url("h264"), record="continuous") for name in ["vault", "yard"]}
        server = start_server(stack, tmp_path_factory.mktemp("routes"), cameras=cameras)
        take_over(server)
        server.ids = {}
        for name in cameras:
            event = wait_for(lambda name=name: server.events(camera=name, type="line.cross"), "a crossing")[0]
            star = server.http.post("/api/v1/stars", json={"camera": name, **around_now()}).json()
            visit = server.get("/api/v1/visits", camera=name)["visits"][0]
            server.ids[name] = {"cameras": name, "events": event["id"], "stars": star["id"], "visits": visit["id"]}
        add_user(server, "viewer", cameras=["yard"])
        add_user(server, "keeper", "admin", cameras=["yard"])
        server.keys = {name: bearer(server, name) for name in ["owner", "viewer", "keeper"]} | {"stranger": {}}
        yield server


def call(site, who, method, path, camera="vault", **options):
    """Gives the status, and the body unless it has no end. A body that is no JSON keeps a call from changing much."""
    kind = path.split("/")[3] if path.startswith("/api/v1/") else ""
    absent = dict.fromkeys(["name", "token", "secret", "link"], "absent")
    target = path.format(id=site.ids[camera].get(kind, "absent"), file="0.m4s", start=0, **absent)
    if "101" in DESCRIPTION["paths"][path][method.lower()]["responses"]:
        try:
            with site.websocket(target, additional_headers=site.keys[who]):
                return 101, ""
        except InvalidStatus as refusal:
            return refusal.response.status_code, ""
    params = around_now() | {"time": datetime.now(UTC).isoformat(), "cameras": camera} | options.pop("params", {})
    options = options or ({} if method in {"GET", "DELETE"} else {"content": "?"})
    with (
        stranger(site, headers=site.keys[who]) as client,
        client.stream(method, target, params=params, **options) as reply,
    ):
        endless = reply.headers.get("content-type", "").startswith(("multipart", "video/mp2t"))
        return reply.status_code, "" if endless else reply.read().decode(errors="replace")


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_a_stranger_gets_only_the_login_page_and_the_health_checks(site, method, path):
    status, body = call(site, "stranger", method, path)
    assert (status == 401) == (path not in PUBLIC)
    assert "vault" not in body


@pytest.mark.parametrize("who", ["viewer", "keeper"])
@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_one_who_is_limited_to_another_camera_learns_nothing_of_this(site, who, method, path):
    body = (
        {"json": {"camera": "vault", **around_now()}}
        if method == "POST" and path.endswith(("/stars", "/shares"))
        else {}
    )
    status, text = call(site, who, method, path, **body)
    allowed = FOR_ANY_LOGIN | (FOR_ANY_ADMIN if who == "keeper" else set())
    assert (status == 403) == (path not in PUBLIC and (method, path) not in allowed)
    assert status != 401
    assert "vault" not in text
    if path not in PUBLIC and status != 101:
        assert call(site, who, method, path, params={"camera": "vault"})[0] == 403


@pytest.mark.parametrize(
    ("method", "path"), [each for each in OPERATIONS if re.match(r"/api/v1/(cameras|events|stars)/", each[1])]
)
def test_a_viewer_may_watch_their_own_camera_and_change_nothing(site, method, path):
    status, body = call(site, "viewer", method, path, "yard")
    assert (status != 403) == (method == "GET" and not path.endswith(("/tuning", "/ptz", "/range", "/stream-links")))
    assert "rtsp://" not in body


@pytest.mark.parametrize("name", ["cameras", "events", "visits", "recordings", "stars", "counts", "stats"])
def test_lists_hold_the_viewer_s_own_camera(site, name):
    assert '"yard"' in call(site, "viewer", "GET", f"/api/v1/{name}")[1]
    assert '"vault"' in call(site, "owner", "GET", f"/api/v1/{name}")[1]


def test_the_live_feed_holds_only_the_viewer_s_own_camera(site):
    with site.live("history=1", additional_headers=site.keys["viewer"]) as socket:
        messages = [socket.recv(PATIENCE) for _ in range(130)]
    assert {json.loads(message).get("camera", "yard") for message in messages} == {"yard"}
    assert "vault" not in "".join(messages)
    for query in ["camera=vault", "camera=yard&tuning=1"]:
        with pytest.raises(InvalidStatus, match="403"):
            site.live(query, additional_headers=site.keys["viewer"])


def test_the_admin_of_one_camera_tunes_it_but_cannot_point_it_elsewhere(site, rtsp):
    path = "/api/v1/cameras/{id}"
    assert call(site, "keeper", "PATCH", path, "yard", json={"motion": {"threshold": 16}})[0] == 200
    assert call(site, "keeper", "PATCH", path, "yard", json={"analysis_url": rtsp.url("large")})[0] == 403


@pytest.mark.parametrize(("method", "path"), sorted(OPERATIONS, key=lambda each: (each[0] == "DELETE", -len(each[1]))))
def test_an_admin_may_call_every_route(site, method, path):
    assert call(site, "owner", method, path)[0] not in {401, 403, 405, 500}
