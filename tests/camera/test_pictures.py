"""HLS, snapshots and the MJPEG preview."""

import re

import pytest

from bench.support.processes import ffmpeg, wait_for
from tests.support.scene import FPS, HEIGHT, WIDTH, describe_video, jpeg_size, watching


def listed_segments(server, camera, count):
    def playlist():
        text = server.http.get(f"/api/v1/cameras/{camera}/hls/index.m3u8").raise_for_status().text
        return text if text.count("#EXTINF") >= count else None

    return wait_for(playlist, f"{count} segments")


def download_window(server, camera):
    """The playlist and its files joined, unless the oldest expires meanwhile."""
    playlist = listed_segments(server, camera, 4)
    names = re.findall(r'URI="(.*)"', playlist) + re.findall(r"^[^#\n].*", playlist, re.MULTILINE)
    replies = [server.http.get(f"/api/v1/cameras/{camera}/hls/{name}") for name in names]
    return all(reply.is_success for reply in replies) and (playlist, b"".join(reply.content for reply in replies))


@pytest.mark.parametrize(
    ("camera", "tag", "width"),
    [
        ("h264", "avc1", WIDTH),
        ("h265", "hvc1", WIDTH),
        ("b-frames", "avc1", WIDTH),
        ("long-gop", "avc1", WIDTH),
        ("two-streams", "avc1", 640),
    ],
)
def test_hls_carries_the_camera_s_own_video(server, tmp_path, camera, tag, width):
    playlist, content = wait_for(lambda: download_window(server, camera), "a whole playlist's files")
    assert playlist.count("#EXT-X-PROGRAM-DATE-TIME") == playlist.count("#EXTINF")
    joined = tmp_path / "joined.mp4"
    joined.write_bytes(content)
    video = describe_video(joined)
    assert (video["codec_tag_string"], video["width"]) == (tag, width)
    listed = sum(map(float, re.findall(r"#EXTINF:([\d.]+)", playlist)))
    assert int(video["nb_read_frames"]) == pytest.approx(listed * FPS, rel=0.1)

    address = f"{server.origin}/api/v1/cameras/{camera}/hls/index.m3u8"
    # Only the oldest segment is sure to start with a keyframe when those are far apart.
    start = ["-live_start_index", 0 if camera == "long-gop" else -4]
    decoded = ffmpeg("-xerror", *start, "-i", address, "-frames:v", 3 * FPS, "-f", "framecrc", "-")
    assert len(re.findall(r"^0,", decoded, re.MULTILINE)) == 3 * FPS


def test_segments_stay_short_with_keyframes_20_s_apart(server):
    lengths = re.findall(r"#EXTINF:([\d.]+)", listed_segments(server, "long-gop", 3))
    assert max(map(float, lengths)) < 4


def test_mjpeg_cameras_are_sent_to_the_preview(server):
    assert server.wait_for_state("mjpeg", "online")["video"]["hls"] is False
    reply = server.http.get("/api/v1/cameras/mjpeg/hls/index.m3u8")
    assert reply.status_code == 409
    assert "preview.mjpg" in reply.text


@pytest.mark.parametrize(("width", "size"), [("", (WIDTH, HEIGHT)), (160, (160, 120)), (4000, (WIDTH, HEIGHT))])
def test_a_snapshot_is_scaled_down_on_request(server, width, size):
    server.wait_for_frames("h264", 1)
    assert jpeg_size(server.http.get("/api/v1/cameras/h264/snapshot.jpg", params={"width": width}).content) == size


def different_pictures(reply, count):
    received, pictures = b"", set()
    for chunk in reply.iter_bytes():
        *parts, received = (received + chunk).split(b"--frame\r\n")
        pictures |= {part.partition(b"\r\n\r\n")[2] for part in parts if part}
        if len(pictures) >= count:
            return pictures
    pytest.fail("the preview ended")


def test_jpeg_is_encoded_only_while_someone_looks(serve, clips):
    server = serve(cameras={"gate": watching(clips["h264"])})

    def frames_pass_without_jpeg():
        before = server.stage("gate", "jpeg")["offered"]
        server.wait_for_frames("gate")
        return server.stage("gate", "jpeg")["offered"] == before

    server.wait_for_frames("gate")
    assert server.stage("gate", "jpeg")["offered"] == 0
    with server.http.stream("GET", "/api/v1/cameras/gate/preview.mjpg") as reply:
        assert {jpeg_size(picture) for picture in different_pictures(reply, 5)} == {(WIDTH, HEIGHT)}
    assert server.stage("gate", "jpeg")["completed"] >= 4
    wait_for(frames_pass_without_jpeg, "the encoding to end")
