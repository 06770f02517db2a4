"""Cameras' TLS certificates: vouched for by an authority, or pinned at first use."""

import contextlib
import hashlib
import re
import ssl
import subprocess
import threading
from pathlib import Path

import pytest

from bench.support.cameras import Relay
from bench.support.processes import PATIENCE, output_of, wait_for
from bench.support.program import PROGRAM
from tests.support.accounts import add_user, bearer, stranger, take_over
from tests.support.odd_cameras import PASSWORD, USERNAME, MjpegCamera
from tests.support.onvif_camera import REPLIES, OnvifCamera
from tests.support.scene import watching

LOGIN = {"username": USERNAME, "password": PASSWORD}
TRUST = "/api/v1/certificates/trust"


def issue(folder, name, host="IP:192.0.2.1", authority=None):
    """A PEM file with the certificate and its key. By default it signs itself, for another host."""
    file = folder / f"{name}.pem"
    request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}".split()
    signer = ["-CA", authority, "-CAkey", authority] if authority else []
    file.write_text(output_of("openssl", *request, "-addext", f"subjectAltName={host}", *signer, "-keyout", "-"))
    return file


def fingerprint(file):
    pem = re.search("-+BEGIN CERTIFICATE.*END CERTIFICATE-+", Path(file).read_text(), re.DOTALL)[0]
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem)).digest().hex(":").upper()


class TlsCamera(Relay):
    """Puts TLS before a camera's port. `heard` has the certificates under which a client has sent anything."""

    def __init__(self, port, certificate):
        self.certificate, self.heard = certificate, set()
        self._connection = threading.local()
        super().__init__(port)
        self.port = self.server_address[1]

    def finish_request(self, request, client_address):
        # A connection that is open when the certificate changes stays under the one that it was shown.
        self._connection.certificate, context = self.certificate, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self._connection.certificate)
        with contextlib.suppress(OSError), context.wrap_socket(request, server_side=True) as secured:
            super().finish_request(secured, client_address)

    def refusal(self, sent):
        self.heard.add(self._connection.certificate)


def probe(server, url):
    return server.http.post("/api/v1/probe", json={"url": url, **LOGIN}).raise_for_status().json()["error"]


def test_a_changed_certificate_gets_no_login_until_it_is_trusted(serve, rtsp, tmp_path):
    first, second = issue(tmp_path, "first"), issue(tmp_path, "second")
    with TlsCamera(rtsp.port, first) as camera:
        url = f"rtsps://127.0.0.1:{camera.port}/h264"
        cameras = {"gate": watching(url, **LOGIN)}
        server = serve(cameras=cameras)
        server.wait_for_state("gate", "online")
        server.stop()

        camera.certificate = second
        server = serve(cameras=cameras)
        error = server.wait_for_state("gate", "offline")["error"]
        assert (fingerprint(second) in error, TRUST in error, str(camera.port) in error) == (True, True, False)
        assert probe(server, url) == error
        probed = subprocess.run([PROGRAM, "probe", url], cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE)
        assert (probed.returncode, error in probed.stderr) == (1, True)
        assert camera.heard == {first}
        assert server.get("/api/v1/certificates")["certificates"] == [
            {"address": f"127.0.0.1:{camera.port}", "fingerprint": fingerprint(first), "offered": fingerprint(second)}
        ]

        take_over(server)
        add_user(server, "keeper", "admin", cameras=["gate"])
        with stranger(server, headers=bearer(server, "keeper")) as keeper:
            assert keeper.post(TRUST, json={"fingerprint": fingerprint(second)}).status_code == 403
        for given, status in [(5, 400), ("", 404), ("AB:CD", 404), (fingerprint(second).lower(), 204)]:
            assert server.http.post(TRUST, json={"fingerprint": given}).status_code == status
        server.wait_for_state("gate", "online")
        camera.certificate = first
        assert fingerprint(first) in probe(server, url)


@pytest.mark.parametrize(("host", "name"), [("127.0.0.1", "IP:127.0.0.1"), ("localhost", "DNS:localhost")])
def test_an_authority_renews_only_for_the_camera_s_own_host(serve, clips, tmp_path, monkeypatch, host, name):
    authority = issue(tmp_path, "authority")
    monkeypatch.setenv("SSL_CERT_FILE", str(authority))
    server = serve()
    with (
        MjpegCamera(clips["h264"], tmp_path) as plain,
        TlsCamera(plain.server_port, issue(tmp_path, "first", name, authority)) as camera,
    ):
        url = f"https://{host}:{camera.port}/video"
        server.put("gate", **watching(url))
        server.wait_for_state("gate", "online")
        for refused in [issue(tmp_path, "elsewhere", authority=authority), issue(tmp_path, "own", name)]:
            camera.certificate = refused
            assert fingerprint(refused) in probe(server, url)
            assert refused not in camera.heard
        camera.certificate = issue(tmp_path, "renewed", name, authority)
        server.put("yard", **watching(url))
        server.wait_for_state("yard", "online")


def test_onvif_over_https_is_held_to_its_certificate(serve, rtsp, tmp_path, require):
    require(REPLIES.is_dir(), f"the replies in {REPLIES}")
    server = serve()
    with OnvifCamera() as plain, TlsCamera(plain.server_port, issue(tmp_path, "first")) as camera:
        address = f"https://127.0.0.1:{camera.port}"

        def streams():
            return server.http.post("/api/v1/onvif/streams", json={"address": address, **LOGIN}).json()

        assert streams()["streams"]
        camera.certificate = second = issue(tmp_path, "second")
        server.put("gate", **watching(rtsp.url("h264"), onvif_url=address, **LOGIN))
        assert fingerprint(second) in streams()["error"]
        assert fingerprint(second) in server.http.get("/api/v1/cameras/gate/ptz").text
        assert second not in camera.heard
        server.http.post(TRUST, json={"fingerprint": fingerprint(second)}).raise_for_status()
        assert server.get("/api/v1/cameras/gate/ptz")["pan_tilt"]


def test_a_pin_holds_on_every_node(cluster, rtsp, tmp_path):
    nodes = cluster(2)
    one, other = nodes.nodes.values()
    with TlsCamera(rtsp.port, issue(tmp_path, "first")) as camera:
        url = f"rtsps://127.0.0.1:{camera.port}/h264"
        assert probe(one, url) is None
        camera.certificate = second = issue(tmp_path, "second")
        assert fingerprint(second) in probe(other, url)
        wait_for(lambda: one.http.post(TRUST, json={"fingerprint": fingerprint(second)}).is_success, "the trust")
        wait_for(lambda: probe(other, url) is None, "the other node to know")
