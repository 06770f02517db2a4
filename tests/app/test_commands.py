"""The command line."""

import json
import shutil

import pytest

from bench.support.accuracy import MODELS, SHARED
from bench.support.program import json_lines, watchword
from tests.support.scene import (
    BOX_HEIGHT,
    BOX_TOP,
    BOX_WIDTH,
    FPS,
    HEIGHT,
    SECONDS,
    STORY,
    WIDTH,
    box_left,
    describe_video,
    watching,
)


@pytest.fixture
def configuration(tmp_path, clips):
    file = tmp_path / "watchword.yml"
    file.write_text(json.dumps({"data": "data", "cameras": {"gate": watching(clips["h264"])}}))
    return file


@pytest.mark.parametrize("encoding", ["h264", "h265", "b-frames"])
def test_analyze_prints_the_events_of_the_camera_s_rules(clips, configuration, encoding):
    events = json_lines(watchword("analyze", clips[encoding], "--config", configuration).stdout)
    story = [event["type"] for event in events if "track" in event and event["type"] != "zone.dwell"]
    assert story == STORY
    assert {"motion.start", "zone.dwell", "motion.end"} <= {event["type"] for event in events}
    assert all(event["camera"] == "gate" and "time" not in event for event in events)
    crossing = next(event for event in events if event["type"] == "line.cross")
    assert box_left(crossing["offset"]) + BOX_WIDTH / 2 == pytest.approx(WIDTH / 2, abs=40)


def test_analyze_prints_mot_rows_on_the_box_and_the_same_each_time(clips):
    command = ["analyze", clips["h264"], "--labels", "unknown", "--format", "mot"]
    printed = watchword(*command).stdout
    rows = [list(map(float, line.split(","))) for line in printed.splitlines()]
    assert len({row[1] for row in rows}) == 1
    in_view = [row for row in rows if 0 <= box_left((row[0] - 1) / FPS) <= WIDTH - BOX_WIDTH]
    assert len(in_view) >= 15
    for frame, _, *box, _, x, y, z in in_view:
        assert box == pytest.approx([box_left((frame - 1) / FPS), BOX_TOP, BOX_WIDTH, BOX_HEIGHT], abs=16)
        assert x == y == z == -1
    assert watchword(*command, "--threads", 2).stdout == printed


def test_analyze_draws_every_frame_but_never_over_its_input(clips, tmp_path):
    drawn = tmp_path / "drawn.mp4"
    watchword("analyze", clips["h264"], "--labels", "unknown", "--draw", drawn)
    video = describe_video(drawn)
    assert (video["width"], video["height"], int(video["nb_read_frames"])) == (WIDTH, HEIGHT, FPS * SECONDS)

    before = drawn.read_bytes()
    watchword("analyze", drawn, "--labels", "unknown", "--draw", drawn, status=1)
    assert drawn.read_bytes() == before


def test_analyze_without_a_model_says_how_to_get_one(clips):
    done = watchword("analyze", clips["h264"])
    assert "yolox_nano.onnx" in done.stderr
    assert "motion.start" in done.stdout


@pytest.mark.parametrize("command", ["analyze", "probe"])
@pytest.mark.parametrize("content", [None, b"", b"<html>404</html>"], ids=["missing", "empty", "a web page"])
def test_a_file_that_is_no_video_is_named(tmp_path, command, content):
    file = tmp_path / "bad.mp4"
    if content is not None:
        file.write_bytes(content)
    done = watchword(command, file, status=1)
    assert "bad.mp4" in done.stderr
    assert done.stdout == ""


def test_detect_names_a_bad_file_and_goes_on(shared_data, tmp_path):
    first = SHARED / "data/coco/images/000000252219.jpg"
    bad, last = tmp_path / "bad.jpg", shutil.copy(first, tmp_path / "снимок %d #1.JPG")
    bad.write_text("not a picture")
    done = watchword("detect", first, bad, last, "--models", MODELS, status=1)
    lines = json_lines(done.stdout)
    assert [line["file"] for line in lines] == [str(first), str(last)]
    assert lines[0]["detections"] == lines[1]["detections"]
    assert ("person", 0) in {(found["label"], found["class"]) for found in lines[0]["detections"]}
    assert "bad.jpg" in done.stderr


def test_probe_describes_a_camera(rtsp):
    described = watchword("probe", rtsp.url("h265")).stdout
    assert "hevc" in described
    assert f"{WIDTH}x{HEIGHT}" in described


def test_check_accepts_a_sound_configuration(configuration):
    assert "cameras: 1" in watchword("check", "--config", configuration).stdout


@pytest.mark.parametrize("command", ["check", "serve"])
def test_a_wrong_configuration_names_the_line_and_the_nearest_key(tmp_path, command):
    file = tmp_path / "watchword.yml"
    file.write_text("data: data\nlisten: 127.0.0.1:0\ncameras:\n  gate:\n    url: a.mp4\n    lables: [car]\n")
    message = watchword(command, "--config", file, status=1).stderr
    assert 'line 6: cameras.gate.lables: unknown key; did you mean "labels"?' in message
    assert list(tmp_path.iterdir()) == [file]


def test_a_port_or_data_folder_in_use_is_refused(serve, tmp_path):
    taken = serve().origin.removeprefix("http://")
    assert "--listen" in watchword("serve", "--listen", taken, status=1).stderr
    assert str(tmp_path) in watchword("serve", "--listen", "127.0.0.1:0", "--data", tmp_path / "data", status=1).stderr


def test_models_list_shows_what_is_present(tmp_path):
    (tmp_path / "yolox_nano.onnx").write_bytes(b"weights")
    rows = {row.split()[0]: row for row in watchword("models", "list", "--models", tmp_path).stdout.splitlines()}
    assert rows["yolox-nano"].endswith(str(tmp_path / "yolox_nano.onnx"))
    assert rows["yolox-s"].endswith("not downloaded")


def test_models_pull_without_a_network_gives_the_address():
    assert "yolox_nano.onnx" in watchword("models", "pull", "yolox-nano", status=1).stderr


@pytest.mark.parametrize(
    "usage", ["", "watch", "analyze", "analyze a.mp4 --format xml", "detect a.jpg --min-score 2", "serve --listen 80"]
)
def test_wrong_usage_exits_with_2(usage):
    done = watchword(*usage.split(), status=2)
    assert "--help" in done.stderr
    assert done.stdout == ""


def test_help_goes_to_standard_output():
    assert "analyze" in watchword("--help").stdout
