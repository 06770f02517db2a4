"""Logins, sessions, API tokens, and the commands that manage them."""

import json
import queue
import socket as sockets
import sqlite3
import subprocess
import unicodedata
from contextlib import closing

import grpc
import httpx
import pytest
from websockets.exceptions import ConnectionClosed

from bench.support.footage import ALL_TIME, recorded_seconds
from bench.support.processes import PATIENCE, ffmpeg, wait_for
from bench.support.program import PROGRAM
from tests.server.test_grpc import JFK, SERVICE, Client
from tests.support.accounts import PASSWORD, add_user, bearer, log_in, stranger, take_over
from tests.support.scene import watching

CAMERAS = "/api/v1/cameras"


def user_command(folder, *arguments, typed="", status=0):
    done = subprocess.run(
        [PROGRAM, "user", *arguments], cwd=folder, input=typed.encode(), capture_output=True, timeout=PATIENCE
    )
    assert done.returncode == status, done.stderr
    return (done.stderr if status else done.stdout).decode()


def status_for(server, headers):
    with stranger(server) as client:
        return client.get(CAMERAS, headers=headers).status_code


def revoke_tokens(server):
    for token in server.get("/api/v1/tokens")["tokens"]:
        server.http.delete(f"/api/v1/tokens/{token['id']}").raise_for_status()


def read_to_the_end(socket):
    with pytest.raises(ConnectionClosed):
        while True:
            socket.recv(PATIENCE)


def test_the_first_account_closes_the_server_and_a_login_opens_it(serve, tmp_path):
    server = serve()
    assert server.get("/api/v1/session")["login"] == "none"
    refused = server.http.post("/api/v1/users", json={"name": "guest", "password": PASSWORD, "role": "viewer"})
    assert refused.status_code == 409
    with server.live() as socket:
        add_user(server, "owner", "admin")
        read_to_the_end(socket)
    assert server.get("/api/v1/session") == {"login": "account", "user": None}
    assert server.http.get(CAMERAS).status_code == 401
    assert log_in(server.http, "owner", "wrong password").json() == log_in(server.http, "nobody").json()

    cookie = log_in(server.http, " Owner ").raise_for_status().headers["set-cookie"]
    assert ("HttpOnly" in cookie, "SameSite=Strict" in cookie, "Secure" in cookie) == (True, True, False)
    assert "Secure" in log_in(stranger(server), "owner", headers={"X-Forwarded-Proto": "https"}).headers["set-cookie"]
    assert server.get("/api/v1/session")["user"] == {"name": "owner", "role": "admin", "cameras": None}
    assert server.http.delete("/api/v1/users/owner").status_code == 409
    assert server.http.patch("/api/v1/users/owner", json={"cameras": ["gate"]}).status_code == 409

    session, token = {"Cookie": cookie.partition(";")[0]}, bearer(server, "owner")
    server.stop()
    with closing(sqlite3.connect(tmp_path / "data/watchword.db")) as database:
        stored = str(database.execute("SELECT * FROM settings").fetchall())
    assert "$argon2id$" in stored
    for secret in [PASSWORD, session["Cookie"].partition("=")[2], token["Authorization"].split()[1]]:
        assert secret not in stored + server.log

    server = serve()
    assert (status_for(server, session), status_for(server, token)) == (200, 200)
    server.http.delete("/api/v1/session", headers=session).raise_for_status()
    assert (status_for(server, session), status_for(server, token)) == (401, 200)


def test_streams_and_sessions_end_with_the_rights_behind_them(serve):
    server = serve()
    take_over(server)
    add_user(server, "guest")
    token = bearer(server, "guest")
    with server.live(additional_headers=token) as socket:
        server.http.patch("/api/v1/users/guest", json={"cameras": []}).raise_for_status()
        read_to_the_end(socket)

    with stranger(server) as phone, stranger(server) as laptop:
        for client in [phone, laptop]:
            log_in(client, "guest").raise_for_status()
        for current, status in [("not the password", 403), (PASSWORD, 204)]:
            change = {"current": current, "password": "another password"}
            assert laptop.put("/api/v1/session/password", json=change).status_code == status
        assert (laptop.get(CAMERAS).status_code, phone.get(CAMERAS).status_code) == (200, 401)
        assert log_in(phone, "guest", "another password").status_code == 204
        assert status_for(server, token) == 200

        (listed,) = server.get("/api/v1/tokens")["tokens"]
        with server.live(additional_headers=token) as socket:
            server.http.delete(f"/api/v1/tokens/{listed['id']}").raise_for_status()
            read_to_the_end(socket)
        server.http.delete("/api/v1/users/guest").raise_for_status()
        assert (status_for(server, token), laptop.get(CAMERAS).status_code) == (401, 401)


def test_an_admin_s_reset_ends_every_session_and_token(serve):
    server = serve()
    take_over(server)
    add_user(server, "guest")
    token, own_token = bearer(server, "guest"), bearer(server, "owner")
    with stranger(server) as phone, server.live(additional_headers=token) as socket:
        log_in(phone, "guest").raise_for_status()
        server.http.patch("/api/v1/users/guest", json={"password": "another password"}).raise_for_status()
        read_to_the_end(socket)
        assert [phone.get(CAMERAS).status_code, status_for(server, token)] == [401, 401]
    assert status_for(server, own_token) == 200


def test_a_body_that_comes_after_its_token_has_ended_does_nothing(serve):
    server = serve()
    take_over(server)
    token = bearer(server, "owner")["Authorization"]
    body = json.dumps({"name": "late", "password": PASSWORD, "role": "admin"})
    head = f"POST /api/v1/users HTTP/1.1\r\nAuthorization: {token}\r\nContent-Length: {len(body)}\r\n"
    with sockets.create_connection(("127.0.0.1", httpx.URL(server.origin).port), PATIENCE) as client:
        client.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
        assert b" 100 " in client.recv(4096)
        revoke_tokens(server)
        client.sendall(body.encode())
        assert b" 401 " in client.recv(4096)
    assert [user["name"] for user in server.get("/api/v1/users")["users"]] == ["owner"]


def test_a_download_and_a_preview_end_with_the_right_to_their_camera(serve, tmp_path):
    # Noise, so that a few seconds are more than the sockets hold.
    noise = "nullsrc=s=640x480:r=10:d=1,noise=alls=100:allf=t"
    ffmpeg("-f", "lavfi", "-i", noise, "-c:v", "libx264", "-preset", "ultrafast", "-qp", 1, tmp_path / "noise.mp4")
    server = serve(cameras={"gate": watching(tmp_path / "noise.mp4", record="continuous")})
    take_over(server)
    add_user(server, "guest", cameras=["gate"])
    wait_for(lambda: recorded_seconds(server, "gate") > 3, "footage")
    with (
        httpx.Client(
            base_url=server.origin, headers=bearer(server, "guest"), trust_env=False, timeout=PATIENCE
        ) as guest,
        guest.stream("GET", f"{CAMERAS}/gate/clip.mp4", params=ALL_TIME) as download,
        guest.stream("GET", f"{CAMERAS}/gate/preview.mjpg") as preview,
    ):
        assert (download.status_code, preview.status_code) == (200, 200)
        server.http.patch("/api/v1/users/guest", json={"cameras": ["yard"]}).raise_for_status()
        preview.read()
        with pytest.raises(httpx.RemoteProtocolError):
            download.read()


def test_revoking_a_token_ends_its_speech_calls(serve, whisper_tiny, shared_data):
    server = serve(speech={"model": str(whisper_tiny), "grpc": 0})
    take_over(server)
    server.wait_for_models()
    token, client, unsent = bearer(server, "owner"), Client(server.grpc), queue.Queue()
    options = {"timeout": PATIENCE, "metadata": [("authorization", token["Authorization"])]}

    def requests(*first):
        yield from first
        unsent.get()

    sound = {"audio": JFK.read_bytes()[44:128044]}
    stream = client.stream(requests({"config": {"sample_rate": 16000, "partials": True}}, sound), **options)
    upload = client.channel.stream_unary(f"/{SERVICE}/Transcribe").future(requests(), **options)
    try:
        next(stream)
        with server.websocket("/api/v1/transcribe", additional_headers=token) as socket:
            assert json.loads(socket.recv(PATIENCE))["kind"] == "ready"
            revoke_tokens(server)
            read_to_the_end(socket)
        with pytest.raises(grpc.RpcError):
            list(stream)
        for call in [stream, upload]:
            assert (call.code(), "since the call began" in call.details()) == (grpc.StatusCode.UNAUTHENTICATED, True)
    finally:
        unsent.put(None)
        unsent.put(None)


def test_guessing_is_throttled_without_locking_others_out(serve):
    server = serve()
    take_over(server)
    guesser = stranger(server, headers={"X-Forwarded-For": "192.0.2.1"})
    replies = [log_in(guesser, "owner", f"guess number {number}") for number in range(12)]
    assert [reply.status_code for reply in replies[:5]] == [401] * 5
    assert any(reply.status_code == 429 and int(reply.headers["retry-after"]) > 0 for reply in replies)
    assert log_in(server.http, "owner").status_code == 204
    assert "a login from 192.0.2.1 failed" in server.log


def test_the_server_s_token_still_works_and_no_other_gets_its_cookie(serve):
    server = serve(token="a-long-random-text")
    server.http.post("/api/v1/session", headers={"Authorization": "Bearer a-long-random-text"}).raise_for_status()
    add_user(server, "guest")
    assert server.get("/api/v1/session") == {
        "login": "account",
        "user": {"name": None, "role": "admin", "cameras": None},
    }
    assert stranger(server).post("/api/v1/session", headers=bearer(server, "guest")).status_code == 401
    server.http.delete("/api/v1/session").raise_for_status()
    assert server.http.get(CAMERAS).status_code == 401


def test_a_token_s_limits_hold_over_http_and_grpc(serve, whisper_tiny, shared_data):
    server = serve(speech={"model": str(whisper_tiny), "grpc": 0})
    take_over(server)
    add_user(server, "dictation", cameras=[])
    server.wait_for_models()
    client = Client(server.grpc)

    def transcribe(headers):
        metadata = [(key.lower(), value) for key, value in headers.items()]
        try:
            return client.transcribe({"audio": JFK.read_bytes()}, timeout=PATIENCE, metadata=metadata).text
        except grpc.RpcError as error:
            return error.code()

    assert transcribe({}) == grpc.StatusCode.UNAUTHENTICATED
    assert "country" in transcribe(bearer(server, "dictation") | {"X-Priority": "critical"})
    limited = bearer(server, "dictation", requests_per_minute=1)
    assert [status_for(server, limited) for _ in range(2)] == [200, 429]
    assert transcribe(limited) == grpc.StatusCode.RESOURCE_EXHAUSTED


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_the_commands_manage_the_accounts_of_a_running_server(serve, tmp_path, postgres, kind):
    server = serve(**({"database": postgres.create()} if kind == "postgresql" else {}))
    password = "crème brûlée #1 "
    as_windows_pipes_it = f"\ufeff{unicodedata.normalize('NFD', password)}\r\n"
    user_command(tmp_path, "add", "Zoë", "--role", "admin", "--password-stdin", typed=as_windows_pipes_it)
    assert log_in(server.http, "zoë", password).status_code == 204

    adding = ["add", "guest", "--role", "viewer", "--cameras", "gate, yard"]
    assert "--password-stdin" in user_command(tmp_path, *adding, status=1)
    assert "8 to 1024" in user_command(tmp_path, *adding, "--password-stdin", typed="short", status=1)
    user_command(tmp_path, *adding, "--password-stdin", typed=PASSWORD)
    assert "already" in user_command(tmp_path, *adding, "--password-stdin", typed=PASSWORD, status=1)
    token = {"Authorization": f"Bearer {user_command(tmp_path, 'token', 'guest', '--label', 'panel').strip()}"}
    assert status_for(server, token) == 200
    listed = user_command(tmp_path, "list")
    assert "guest\tviewer\tgate, yard" in listed
    assert "panel" in listed

    with server.live(additional_headers=token) as socket:
        user_command(tmp_path, "remove", "guest")
        read_to_the_end(socket)
    token = bearer(server, "Zoë")
    user_command(tmp_path, "password", "Zoë", "--password-stdin", typed=PASSWORD)
    assert (status_for(server, token), server.http.get(CAMERAS).status_code) == (401, 401)
    assert log_in(server.http, "Zoë").status_code == 204
    assert "no account" in user_command(tmp_path, "token", "guest", status=1)
