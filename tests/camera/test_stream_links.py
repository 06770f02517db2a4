"""A camera's stream for other programs, over HTTP and through MediaMTX, and the links that open it."""

import json

import httpx
import pytest
from PIL import Image

from bench.support.cameras import Relay
from bench.support.flashing_camera import make_flashes
from bench.support.processes import PATIENCE, Process, ffmpeg, free_port, output_of, wait_for
from tests.support.accounts import PASSWORD, add_user, bearer, stranger, take_over
from tests.support.scene import watching

LINKS = "/api/v1/cameras/gate/stream-links"
LEFT_HALF = [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]


def reading(url):
    return [*(["-rtsp_transport", "tcp"] if url.startswith("rtsp") else []), "-analyzeduration", 500_000, "-i", url]


def make_link(server, path=LINKS, **options):
    return server.http.post(path, **options).raise_for_status().json()


def published(rtsp, link, times=1):
    words = f"is publishing to path '{link['rtsp_url'].split('/')[-1]}'"
    wait_for(lambda: rtsp.log.count(words) >= times, "the stream to be published")


def copy_of(url, file):
    """Gives the codec and the number of frames of each stream in two seconds of it."""
    ffmpeg(*reading(url), "-t", 2, "-c", "copy", file)
    streams = json.loads(output_of("ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", file))
    return {each["codec_name"]: int(each["nb_read_frames"]) for each in streams["streams"]}


@pytest.mark.parametrize(("sound", "over_rtsp"), [("aac", "aac"), ("g711", "pcm_mulaw")])
def test_both_addresses_play_from_one_connection_until_they_are_revoked(serve, rtsp, tmp_path, sound, over_rtsp):
    with rtsp.publish(f"passed-{sound}", make_flashes(tmp_path, sound)), Relay(rtsp.port) as camera:
        server = serve(cameras={"gate": {"url": camera.url(f"passed-{sound}")}}, restream_url=rtsp.url(""))
        take_over(server)
        server.wait_for_state("gate", "online")
        link = make_link(server, json={"label": "VLC"})
        published(rtsp, link)
        for url, codec in [(link["url"], "aac"), (link["rtsp_url"], over_rtsp)]:
            frames = copy_of(url, tmp_path / "copy.mkv")
            assert (set(frames), min(frames.values()) >= 10) == ({"h264", codec}, True)

        play = ["-t", 5 * PATIENCE, "-f", "null", "-"]
        with (
            Process("ffmpeg", *reading(link["url"]), *play) as first,
            Process("ffmpeg", *reading(link["rtsp_url"]), *play) as second,
        ):
            for player in first, second:
                player.wait_for_log("frame=")
            assert camera.connections == 1
            assert [each["label"] for each in server.get(LINKS)["links"]] == ["VLC"]
            server.http.delete(f"{LINKS}/{link['id']}").raise_for_status()
            wait_for(lambda: None not in (first.process.poll(), second.process.poll()), "both to end")
        assert httpx.get(link["url"], trust_env=False).status_code == 401
        with pytest.raises(RuntimeError, match="404"):
            copy_of(link["rtsp_url"], tmp_path / "copy.mkv")


def test_masks_hold_at_both_addresses_from_the_moment_that_they_are_drawn(serve, rtsp, tmp_path):
    server = serve(cameras={"gate": watching(rtsp.url("h265"))}, restream_url=rtsp.url(""))
    server.wait_for_state("gate", "online")
    link = make_link(server)
    published(rtsp, link)
    for url in link["url"], link["rtsp_url"]:
        assert list(copy_of(url, tmp_path / "copy.mkv")) == ["hevc"]
    with httpx.stream("GET", link["url"], trust_env=False, timeout=PATIENCE) as unmasked:
        pieces = unmasked.iter_bytes()
        next(pieces)
        server.patch("gate", privacy_masks=[LEFT_HALF])
        assert sum(map(len, pieces)) < 1_000_000
    published(rtsp, link, 2)
    for url in link["url"], link["rtsp_url"]:
        ffmpeg(*reading(url), "-frames:v", 1, tmp_path / "frame.png")
        picture = Image.open(tmp_path / "frame.png").convert("L")
        assert picture.crop((0, 0, 150, 240)).getextrema()[1] < 30 < picture.getpixel((300, 20))


def test_a_link_opens_only_live_video_and_ends_with_its_maker_or_camera(serve, rtsp):
    server = serve(cameras={name: watching(rtsp.url("h264")) for name in ["gate", "vault"]})
    take_over(server)
    server.wait_for_state("gate", "online")

    def status(link, path):
        with stranger(server) as client:
            return client.get(f"/api/v1/{path}", params={"link": link["url"].split("=")[-1]}).status_code

    stream, wall = make_link(server), make_link(server, "/api/v1/wall-links", json={"cameras": ["gate"]})
    assert stream["rtsp_url"] is None
    wait_for(lambda: status(stream, "cameras/gate/snapshot.jpg") == 200, "a picture")
    assert (status(wall, "cameras"), status(stream, "cameras")) == (200, 403)
    for link in stream, wall:
        for path in ["events", "visits", "cameras/gate/clip.mp4", "cameras/vault/stream.ts", "cameras/vault/video"]:
            assert status(link, path) == 403
        with stranger(server, headers={"Authorization": f"Bearer {link['url'].split('=')[-1]}"}) as client:
            assert client.get("/api/v1/cameras").status_code == 401

    add_user(server, "keeper", "admin", cameras=["gate"])
    for change in [{"password": PASSWORD}, {"role": "viewer"}]:
        theirs = make_link(server, headers=bearer(server, "keeper"))
        assert status(theirs, "cameras/gate/snapshot.jpg") == 200
        server.http.patch("/api/v1/users/keeper", json=change).raise_for_status()
        assert status(theirs, "cameras/gate/snapshot.jpg") == 401

    server.http.delete("/api/v1/cameras/gate").raise_for_status()
    server.put("gate", **watching(rtsp.url("h264")))
    assert (status(stream, "cameras/gate/snapshot.jpg"), status(wall, "cameras")) == (401, 401)


def test_a_server_that_takes_nothing_is_a_problem(serve, rtsp):
    server = serve(cameras={"gate": watching(rtsp.url("h264"))}, restream_url=f"rtsp://a:b@127.0.0.1:{free_port()}")
    assert "a:b" not in make_link(server)["rtsp_url"]
    wait_for(lambda: "restream.failing" in server.http.get("/api/v1/health").text, "the problem")


def test_only_listed_origins_may_frame_the_viewer(serve, server):
    def framers(of):
        return of.http.get("/").headers["Content-Security-Policy"].split("frame-ancestors ")[1]

    assert framers(server) == "'none'"
    assert framers(serve(frame_origins="HTTP://home.local:8123/, https://b")) == "http://home.local:8123 https://b"


def test_a_login_that_rtsp_would_cut_is_named(serve, rtsp):
    server = serve(cameras={"gate": {"url": rtsp.url("h264"), "username": "admin", "password": "é" * 21}})
    assert "too long for RTSP" in server.wait_for_state("gate", "offline")["error"]
