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


def test_an_idle_camera_misses_nothing_that_passes_between_two_keyframes(serve, clips, tmp_path):
    encodings = {
        "constant-rate": "-bf 0 -b:v 200k -maxrate 200k -bufsize 200k -x264-params nal-hrd=cbr",
        "b-frames": "-bf 3 -b_strategy 0",
        "h265": "-c:v libx265 -x265-params log-level=none:scenecut=0",
        "mjpeg": "-c:v mjpeg -q:v 4",
    }
    # The box comes after the keyframe at 10 s, and has gone by the next.
    graph = "tpad=start_mode=clone:start_duration=9.5:stop_mode=clone:stop_duration=30,noise=alls=4:allf=t"
    for name, options in encodings.items():
        keyframes = ["-g", 50, "-sc_threshold", 0]
        ffmpeg(
            "-i",
            clips["h264"],
            "-vf",
            graph,
            "-preset",
            "veryfast",
            *keyframes,
            *options.split(),
            tmp_path / f"{name}.mkv",
        )
    server = serve(cameras={name: watching(tmp_path / f"{name}.mkv") for name in encodings})
    awaited = set(encodings)

    def all_have_idled():
        awaited.difference_update(each["id"] for each in server.get("/api/v1/stats")["cameras"] if each["idle"])
        return not awaited

    wait_for(all_have_idled, "each camera to idle")
    for name in encodings:
        wait_for(lambda name=name: server.events(camera=name, type="object.end"), "the box")
        assert [each["type"] for each in reversed(server.events(camera=name)) if each["type"] in STORY] == STORY, name
    assert all(map(balances, server.get("/api/v1/stats")["stages"]))


def test_cars_and_people_that_stand_still_do_not_keep_a_camera_awake(serve, shared_data, tmp_path):
    ffmpeg("-i", STREET, "-vf", "trim=end_frame=1,loop=-1:1", "-t", 20, "-bf", 0, "-g", 5, tmp_path / "frozen.mp4")
    camera = {
        "url": str(tmp_path / "frozen.mp4"),
        "labels": ["car", "truck", "person"],
        "enabled": False,
    }
    server = serve("--models", MODELS, cameras={"gate": camera})
    server.wait_for_models()
    server.patch("gate", enabled=True)
    wait_for(lambda: server.stage("gate", "decode")["replaced"] > 30, "frames to be skipped")
