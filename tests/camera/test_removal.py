"""What stays of a camera that is removed or renamed, and what does not."""

import json
import signal

import pytest

from bench.support.footage import picture_hashes, recordings, save_clip
from bench.support.processes import wait_for
from tests.support.accounts import add_user, bearer, stranger, take_over
from tests.support.scene import watching


@pytest.mark.parametrize("way", ["api", "reload", "restart"])
def test_a_removed_camera_keeps_its_footage_and_passes_on_no_right(serve, rtsp, tmp_path, way):
    camera = watching(rtsp.url("h264"), record="continuous")
    # The other camera's files go within seconds, which shows that pruning has run.
    settings = {"storage": {"max_age": "2s"}, "cameras": {"yard": camera}}
    server = serve(**settings | {"cameras": {"yard": camera, "gate": camera | {"storage": {"max_age": "90d"}}}})
    take_over(server)
    add_user(server, "guest", cameras=["gate"])
    owner, guest = bearer(server, "owner"), bearer(server, "guest")
    wait_for(lambda: recordings(server, "gate"), "footage")

    if way == "api":
        server.http.delete("/api/v1/cameras/gate").raise_for_status()
    elif way == "reload":
        (tmp_path / "watchword.yml").write_text(json.dumps(settings | {"speech": {"enabled": False}}))
        server.process.send_signal(signal.SIGHUP)
        server.wait_for_log("is reloaded")
    server.stop()
    server = serve(**settings)
    server.http.headers.update(owner)

    assert [each["id"] for each in server.get("/api/v1/cameras")["removed"]] == ["gate"]
    kept = recordings(server, "gate")
    wait_for(lambda: any(each["start"] > kept[-1]["end"] for each in recordings(server, "yard")), "new footage")
    newest = recordings(server, "yard")[-1]["start"]
    wait_for(lambda: all(each["start"] > newest for each in recordings(server, "yard")), "pruning")
    assert [each["start"] for each in recordings(server, "gate")] == [each["start"] for each in kept] != []
    assert picture_hashes(save_clip(server, "gate", tmp_path / "clip.mp4"))

    server.put("gate", **camera)
    assert server.get("/api/v1/cameras")["removed"] == []
    with stranger(server, headers=guest) as client:
        assert client.get("/api/v1/cameras").json()["cameras"] == []
        assert client.get("/api/v1/cameras/gate/snapshot.jpg").status_code == 403
