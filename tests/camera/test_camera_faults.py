"""Cameras that break the protocol, as real ones do."""

import itertools
import json
import re
import time
from contextlib import ExitStack

import numpy as np
import pytest

from bench.support.footage import complaints, probe, recorded_seconds, recordings, save_clip, seconds_of
from bench.support.processes import PATIENCE, ffmpeg, wait_for
from bench.support.program import balances, watchword
from tests.conftest import start_server
from tests.support.rtsp_camera import REPLIES, TICKS, RtspCamera, real_reply
from tests.support.scene import FPS, STORY, WIDTH, watching

HOUR = 3600
PITCH = 440
WITH_G711 = {"describe": "vstarcam_describe"}
DESCRIPTIONS = sorted(file.stem for file in REPLIES.glob("*.txt") if re.search("describe|sdp", file.stem))
ODD_REPLIES = {
    "setup": ["hikvision_setup_ssrc_space", "gw_main_setup_video", "luckfox_rkipc_setup_tcp", "h264dvr_setup_video"],
    "play": ["bad_rtptime", "laureii_play", "h264dvr_play", "reolink_play"],
}
CLOCKS = {
    "stray frames": {"clock_error": lambda picture: 5 * HOUR * (picture % 17 == 16) * (-1) ** picture},
    "wrap": {"first_tick": 2**32 - 2 * TICKS},
    "steps": {"clock_error": lambda picture: HOUR * [0, -1, 2, 0][picture // 25 % 4]},
}
FAULTS = CLOCKS | {
    "no parameter sets": {"edits": [("sprop-parameter-sets=.*", "")]},
    "no tcp": {"takes_tcp": False},
    "sound refused": {"sets_up_sound": False},
}


@pytest.fixture(scope="module")
def site(tmp_path_factory, shared_data):
    """A server, and a way to give it a new camera."""
    with ExitStack() as stack:
        server = start_server(stack, tmp_path_factory.mktemp("faults"))

        def add(name, clip, **switches):
            camera = stack.enter_context(RtspCamera(clip, **switches))
            server.put(name, **watching(camera.url, record="continuous"))
            return camera

        server.add = add
        yield server


@pytest.fixture(scope="module")
def faulty(site, clips, tmp_path_factory):
    """These start together, so that their tests do not each wait for a loop of the scene."""
    tones = tmp_path_factory.mktemp("tones")

    def tone(encoding):
        ffmpeg("-f", "lavfi", "-i", f"sine={PITCH}:r=8000:d=6", *encoding.split(), tones / "raw")
        return (tones / "raw").read_bytes()

    cameras = {name: site.add(name, clips["h264"], **switches) for name, switches in FAULTS.items()}
    site.add("reordered", clips["b-frames"])
    site.add("G.711", clips["h264"], sound=tone("-f alaw"), **WITH_G711)
    as_g726 = [("AVP 8", "AVP 97"), ("8 PCMA/8000/1", "97 G726-32/8000")]
    site.add(
        "G.726", clips["h264"], sound=tone("-b:a 32k -f g726le"), sound_bytes_a_second=4000, edits=as_g726, **WITH_G711
    )
    return cameras


def story_of(server, camera):
    """Of the first track that has ended."""
    [*_, ended] = wait_for(lambda: server.events(camera=camera, type="object.end"), f"a track on {camera}")
    events = [each for each in server.events(camera=camera) if each.get("track") == ended["track"]]
    return [each["type"] for each in reversed(events) if each["type"] in STORY]


def save_live(server, camera, file):
    ffmpeg(
        "-live_start_index",
        0,
        "-i",
        f"{server.origin}/api/v1/cameras/{camera}/hls/index.m3u8",
        "-t",
        3,
        "-c",
        "copy",
        file,
    )
    return file


@pytest.mark.parametrize("name", [*FAULTS, "reordered"])
def test_the_scene_is_followed_and_recorded_despite_the_fault(site, faulty, name, tmp_path):
    assert story_of(site, name) == STORY
    assert site.figures(name)["restarts"] == 0
    assert not complaints(save_clip(site, name, tmp_path / "clip.mp4"))
    assert not complaints(save_live(site, name, tmp_path / "live.mp4"))
    if name == "no tcp":
        assert faulty[name].sessions[-1].transport == "udp"


@pytest.mark.parametrize("name", CLOCKS)
def test_the_timeline_rises_and_stays_with_the_host(site, faulty, name):
    site.wait_for_frames(name, 1)
    with site.live(f"camera={name.replace(' ', '+')}&history=1") as socket:
        messages = (json.loads(socket.recv(PATIENCE)) for _ in itertools.count())
        frames = list(itertools.islice((each for each in messages if each["kind"] == "tracks"), 8 * FPS))
    times = [seconds_of(each["time"]) for each in frames]
    assert times == sorted(times)
    assert all(abs(each - time.time()) < HOUR / 10 for each in times)
    assert recorded_seconds(site, name) < HOUR / 10


@pytest.mark.parametrize("name", ["G.711", "G.726"])
def test_telephone_sound_is_aac_in_hls_and_mp4(site, faulty, name, tmp_path):
    wait_for(lambda: recorded_seconds(site, name) > 4, "footage")
    for file in save_clip(site, name, tmp_path / "clip.mp4"), save_live(site, name, tmp_path / "live.mp4"):
        assert [stream["codec_name"] for stream in probe(file)["streams"]] == ["h264", "aac"]
        ffmpeg("-i", file, "-t", 3, "-ar", 8000, "-f", "f32le", tmp_path / "heard")
        heard = np.fromfile(tmp_path / "heard", np.float32)
        assert np.abs(np.fft.rfft(heard)).argmax() * 8000 / len(heard) == pytest.approx(PITCH, abs=3)


def test_each_real_camera_s_replies_lead_to_pictures(site, clips):
    """Their parameter sets are for other sizes than the scene's, so those in the stream must win."""
    cases = {name: {"describe": name} for name in DESCRIPTIONS}
    cases |= {name: {kind: name} for kind, names in ODD_REPLIES.items() for name in names}
    for name, switches in cases.items():
        is_h265 = "describe" in switches and "H265" in real_reply(name)
        site.add(name, clips["h265" if is_h265 else "h264"], codec="hevc" if is_h265 else "h264", **switches)
    for name in cases:
        site.wait_for_frames(name, 1)
        described = site.get(f"/api/v1/cameras/{name}")
        assert (name, described["video"]["width"], site.figures(name)["restarts"]) == (name, WIDTH, 0)
    for name in cases:
        site.http.delete(f"/api/v1/cameras/{name}").raise_for_status()


def test_a_new_size_or_codec_starts_a_new_file_and_zones_keep_their_place(site, clips):
    resized, recoded = site.add("resized", clips["h264"]), site.add("recoded", clips["h264"])
    for name in "resized", "recoded":
        site.wait_for_frames(name, 1)
    resized.clip = clips["large"]
    vars(recoded).update(clip=clips["h265"], codec="hevc", describe="dahua_describe_h265_pcma")

    def playlist():
        return site.http.get("/api/v1/cameras/resized/hls/index.m3u8").text

    wait_for(lambda: playlist().count("#EXT-X-MAP") == 2, "a second initialisation segment")
    wait_for(lambda: len(site.events(camera="resized", type="zone.enter")) >= 2, "the box at the new size")
    [*_, large, small] = site.events(camera="resized", type="zone.enter")
    assert large["box"] == pytest.approx(small["box"], abs=0.15)
    assert site.figures("resized")["restarts"] == 0
    wait_for(lambda: (site.get("/api/v1/cameras/recoded")["video"] or {}).get("codec") == "hevc", "the new codec")
    for name in "resized", "recoded":
        wait_for(lambda name=name: len(recordings(site, name)) == 2, "a second file")


def test_rare_keyframes_and_a_false_rate(site, clips):
    camera = site.add("slow", clips["long-gop"], edits=[("a=framerate:.*", "a=framerate:60.0")])
    described = watchword("probe", camera.url).stdout
    assert "h264 (H.264)" in described and "Set the keyframe interval" in described
    assert float(re.search(r"([\d.]+) fps", described)[1]) == pytest.approx(FPS, rel=0.3)
    site.wait_for_frames("slow", 1)
    assert site.figures("slow")["fps"] == pytest.approx(FPS, rel=0.3)
    # All that has come since the keyframe is sent at once, in one fragment.
    with site.websocket("/api/v1/cameras/slow/video") as socket:
        _format, _header, cached = (socket.recv(PATIENCE) for _ in range(3))
    assert int.from_bytes(cached.partition(b"trun")[2][4:8]) > FPS


@pytest.mark.parametrize("offered", [["SHA-256"], ["MD5", "SHA-256"]])
def test_a_digest_that_ffmpeg_lacks_is_named(clips, shared_data, offered):
    challenges = [f'WWW-Authenticate: Digest realm="camera", nonce="1", algorithm="{each}"' for each in offered]
    with RtspCamera(clips["h264"], challenges=challenges) as camera:
        url = camera.url.replace("//", "//admin:secret@")
        assert "SHA-256" in watchword("probe", url, status=1).stderr
        camera.challenges = [challenges[0].replace("SHA-256", "MD5")]
        assert "check username and password" in watchword("probe", url, status=1).stderr


def test_silence_sound_alone_and_garbage_are_offline_and_the_others_do_not_notice(site, faulty, clips):
    cameras = {
        sends: site.add(sends, clips["h264"], sound=bytes(8000), **WITH_G711)
        for sends in ["nothing", "sound", "garbage"]
    }
    for sends, camera in cameras.items():
        site.wait_for_frames(sends, 1)
        camera.sends = sends
    for name in "nothing", "sound":
        assert "no video came for 5 s" in site.wait_for_state(name, "offline")["error"]
    assert site.figures("garbage")["frames_corrupt"] + site.figures("garbage")["restarts"] > 0
    for camera in cameras.values():
        camera.sends = "all"
    for name in cameras:
        site.wait_for_state(name, "online")
        site.wait_for_frames(name)
    assert site.figures("wrap")["restarts"] == site.figures("wrap")["frames_corrupt"] == 0
    assert all(map(balances, site.get("/api/v1/stats")["stages"]))
