"""HTTP, WebSockets and gRPC over TLS."""

import json
import signal
import ssl

import grpc
import httpx
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub

from bench.support.processes import PATIENCE, output_of, wait_for
from bench.support.program import watchword
from tests.server.test_grpc import JFK
from tests.support.accounts import add_user, log_in, stranger
from tests.support.scene import watching


def make_certificate(folder, name):
    files = {"certificate": str(folder / f"{name}.crt"), "key": str(folder / f"{name}.key")}
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1"
    output_of("openssl", *request.split(), "-out", files["certificate"], "-keyout", files["key"])
    return files


def test_everything_is_served_over_tls(serve, tmp_path, rtsp, whisper_tiny, shared_data):
    tls = make_certificate(tmp_path, "server")
    trust = ssl.create_default_context(cafile=tls["certificate"])
    server = serve(
        tls=tls, cameras={"gate": watching(rtsp.url("h264"))}, speech={"model": str(whisper_tiny), "grpc": 0}
    )
    server.http = stranger(server, verify=trust)
    assert server.origin.startswith("https://")
    plain = httpx.get(server.origin.replace("https", "http"), trust_env=False)
    assert (plain.status_code, "https://" in plain.text) == (400, True)

    server.wait_for_models()
    server.wait_for_frames("gate")
    with server.websocket("/api/v1/cameras/gate/video", ssl=trust) as socket:
        assert json.loads(socket.recv(PATIENCE))["kind"] == "format"
        assert [socket.recv(PATIENCE)[4:8] for _ in range(3)] == [b"ftyp", b"moof", b"moof"]

    # curl fails if a stream of unknown length ends without TLS's own goodbye.
    curl = ["curl", "-sSf", "--noproxy", "*", "--cacert", tls["certificate"], "-F", f"file=@{JFK}", "-F", "stream=true"]
    assert "transcript.text.done" in output_of(*curl, f"{server.origin}/v1/audio/transcriptions")

    def grpc_answers():
        credentials = grpc.ssl_channel_credentials((tmp_path / "server.crt").read_bytes())
        with grpc.secure_channel(server.grpc, credentials, options=[("grpc.enable_http_proxy", 0)]) as channel:
            return HealthStub(channel).Check.future(HealthCheckRequest(), timeout=PATIENCE).code() == grpc.StatusCode.OK

    assert grpc_answers()

    add_user(server, "owner", "admin")
    assert "Secure" in log_in(server.http, "owner").headers["set-cookie"]

    make_certificate(tmp_path, "server")
    assert not grpc_answers()
    server.process.send_signal(signal.SIGHUP)
    wait_for(grpc_answers, "gRPC's renewed certificate")


@pytest.mark.parametrize("key", ["certificate", "key"])
def test_a_wrong_file_is_named(tmp_path, key):
    tls = make_certificate(tmp_path, "server") | {key: make_certificate(tmp_path, "other")["key"]}
    (tmp_path / "watchword.yml").write_text(json.dumps({"tls": tls, "listen": "127.0.0.1:0"}))
    refused = watchword("serve", "--config", tmp_path / "watchword.yml", status=1)
    assert f"tls.{key} {tls[key]}" in refused.stderr
