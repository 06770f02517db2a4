"""SIGHUP reads the configuration again."""

import json
import signal
import ssl

from bench.support.footage import recordings
from bench.support.processes import wait_for
from bench.support.program import watchword
from tests.access.test_tls import make_certificate
from tests.support.scene import watching


def hang_up(server, file, text):
    """Gives what the server logs of it."""
    before = len(server.log)
    file.unlink() if text is None else file.write_bytes(text.encode())
    server.process.send_signal(signal.SIGHUP)
    wait_for(lambda: "is reloaded" in server.log[before:] or "as they were" in server.log[before:], "the reload")
    return server.log[before:]


def test_a_change_is_applied_and_a_bad_file_changes_nothing(serve, rtsp, tmp_path):
    file, url = tmp_path / "watchword.yml", rtsp.url("h264")
    server = serve(cameras={"gate": watching(url, record="continuous"), "yard": watching(url)})
    server.put("added", url=url)
    server.patch("gate", labels=["unknown", "cat"])
    [first] = wait_for(lambda: recordings(server, "gate"), "footage")

    settings = json.loads(file.read_text()) | {"node": "renamed", "storage": {"max_age": "4s"}}
    settings["cameras"] = {"gate": settings["cameras"]["gate"] | {"motion": {"threshold": 30}}, "門": {"url": url}}
    said = hang_up(server, file, "\ufeff" + json.dumps(settings, indent=2).replace("\n", "\r\n"))
    assert "node: its change takes effect at the next start" in said and "speech" not in said
    cameras = {each["id"]: each for each in server.get("/api/v1/cameras")["cameras"]}
    assert cameras.keys() == {"gate", "門", "added"}
    assert (cameras["gate"]["motion"], cameras["gate"]["labels"]) == ({"threshold": 30}, ["unknown", "cat"])
    assert cameras["gate"]["node"] != "renamed"
    wait_for(lambda: first["start"] not in [each["start"] for each in recordings(server)], "the new age limit")

    for text, cause in [
        ("cameras:\n  gate:\n    url: rtsp://127.0.0.1/\n    lables: [cat]", "line 4"),
        ("cameras: {gate: {url", "line 1"),
        ("detector: {model: no-such-model}", "no-such-model"),
        (json.dumps(settings).replace('"unknown"', '"persn"'), 'did you mean "person"'),
        ("", "is empty"),
        (None, "watchword.yml"),
    ]:
        said = hang_up(server, file, text)
        assert "as they were" in said and cause in said
    assert [each["id"] for each in server.get("/api/v1/cameras")["cameras"]] == list(cameras)
    assert len(server.events(camera="gate", type="camera.online")) == 1


def test_a_file_that_is_cut_off_is_refused_at_a_reload_and_at_the_start(serve, tmp_path):
    file = tmp_path / "watchword.yml"
    head = "speech: {enabled: false}\ncameras:\n  gate:\n    url: rtsp://127.0.0.1:1/\n    enabled: false\n"
    file.write_text(head + "    privacy_masks:\n      - [[0, 0], [1, 0], [1, 1]]\n")
    server = serve()
    assert "ends before cameras.gate.privacy_masks" in hang_up(server, file, head)
    assert len(server.get("/api/v1/cameras/gate")["privacy_masks"]) == 1
    server.stop()

    options = ["--config", file, "--data", tmp_path / "data", "--listen", "127.0.0.1:0"]
    assert "three dots" in watchword("serve", *options, status=1).stderr
    file.write_text(head + "...\n")
    assert "privacy_masks" not in serve().get("/api/v1/cameras/gate")


def test_a_renewed_certificate_is_served(serve, tmp_path):
    server = serve(tls=make_certificate(tmp_path, "server"))
    make_certificate(tmp_path, "server")
    server.process.send_signal(signal.SIGHUP)
    address = ("127.0.0.1", server.http.base_url.port)
    wait_for(lambda: ssl.get_server_certificate(address) == (tmp_path / "server.crt").read_text(), "the certificate")
