"""Fragmented MP4 over a WebSocket."""

import json

import pytest
from websockets.exceptions import ConnectionClosed

from bench.support.footage import complaints, is_run_of_loop, picture_hashes
from bench.support.processes import PATIENCE, wait_for
from bench.support.program import camera_path
from tests.support.description import check_json
from tests.support.scene import FPS, watching


def next_text(socket):
    while isinstance(message := socket.recv(PATIENCE), bytes):
        pass
    check_json(json.loads(message), {"$ref": "#/components/schemas/VideoMessage"})
    return json.loads(message)


@pytest.mark.parametrize(("camera", "tag"), [("h264", "avc1"), ("h265", "hvc1"), ("long-gop", "avc1")])
def test_it_is_the_camera_s_own_video_from_the_latest_keyframe(server, clips, tmp_path, camera, tag):
    server.wait_for_frames(camera)
    with server.websocket(f"{camera_path(camera)}/video", max_size=None) as socket:
        assert tag in next_text(socket)["mime"]
        file = tmp_path / "live.mp4"
        file.write_bytes(b"".join(socket.recv(PATIENCE) for _ in range(FPS + 5)))
    pictures = picture_hashes(file)
    assert len(pictures) >= FPS + 4
    assert is_run_of_loop(pictures, picture_hashes(clips[camera]))
    assert not complaints(file)


def test_a_codec_that_mp4_cannot_hold_is_named(server):
    server.wait_for_frames("mjpeg")
    with server.websocket(f"{camera_path('mjpeg')}/video") as socket:
        assert next_text(socket) == {"kind": "unsupported", "codec": "mjpeg"}


def test_a_client_is_told_of_each_change_of_source(serve, rtsp):
    server = serve(cameras={"gate": watching(rtsp.url("h264"), enabled=False)})
    with server.websocket(f"{camera_path('gate')}/video") as socket:
        assert next_text(socket) == {"kind": "offline"}
        server.patch("gate", enabled=True)
        assert next_text(socket)["width"] == 320
        server.patch("gate", url=rtsp.url("large"))
        assert next_text(socket) == {"kind": "offline"}
        assert next_text(socket)["width"] == 640
        server.http.delete(camera_path("gate")).raise_for_status()
        with pytest.raises(ConnectionClosed):
            wait_for(lambda: not next_text(socket), "the end")
