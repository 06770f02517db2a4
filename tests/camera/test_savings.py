"""Settings that save CPU: accelerators, and idling on keyframes."""

import json

import pytest

from bench.support.accuracy import MODELS, STREET
from bench.support.processes import ffmpeg, wait_for
from bench.support.program import balances, watchword
from tests.support.scene import STORY, watching


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("device: cuda", "built with CUDA"),
        ("hwaccel: vaapi:/dev/dri/renderD999", "VA-API driver"),
        ("hwaccel: CUDA:999", "NVIDIA GPU"),
        ("device: tpu", "line 1: device: must be cpu or cuda"),
        ("hwaccel: true", "line 1: hwaccel: must be none, vaapi or cuda"),
    ],
)
def test_an_accelerator_that_is_absent_is_named(tmp_path, clips, setting, cause):
    (tmp_path / "gpu.yml").write_text(setting)
    for command in ["check"], ["serve", "--listen", "127.0.0.1:0"], ["analyze", clips["h264"]]:
        assert cause in watchword(*command, "--config", tmp_path / "gpu.yml", status=1).stderr


def test_no_accelerator_can_be_asked_for(tmp_path):
    (tmp_path / "cpu.yml").write_text(json.dumps({"device": "CPU", "hwaccel": "none"}))
    assert "valid" in watchword("check", "--config", tmp_path / "cpu.yml").stdout


def test_an_idle_camera_decodes_keyframes_until_one_shows_motion(serve, clips, tmp_path):
    ffmpeg(
        "-i", clips["h264"], "-vf", "tpad=start_mode=clone:start_duration=5", "-bf", 0, "-g", 5, tmp_path / "late.mp4"
    )
    cameras = {frames: watching(tmp_path / "late.mp4", idle_frames=frames) for frames in ["all", "keyframes"]}
    server = serve(cameras=cameras)
    wait_for(lambda: server.events(camera="keyframes", type="object.end"), "the box")
    assert [each["type"] for each in reversed(server.events(camera="keyframes")) if each["type"] in STORY][:5] == STORY
    assert server.stage("keyframes", "decode")["refused"] > server.stage("all", "decode")["refused"] + 10
    assert all(map(balances, server.get("/api/v1/stats")["stages"]))


def test_cars_that_have_never_moved_do_not_keep_a_camera_awake(serve, shared_data, tmp_path):
    ffmpeg("-i", STREET, "-vf", "trim=end_frame=1,loop=-1:1", "-t", 20, "-bf", 0, "-g", 5, tmp_path / "frozen.mp4")
    camera = {
        "url": str(tmp_path / "frozen.mp4"),
        "idle_frames": "keyframes",
        "labels": ["car", "truck"],
        "enabled": False,
    }
    server = serve("--models", MODELS, cameras={"gate": camera})
    server.wait_for_models()
    server.patch("gate", enabled=True)
    wait_for(lambda: server.stage("gate", "decode")["refused"] > 30, "frames to be skipped")
