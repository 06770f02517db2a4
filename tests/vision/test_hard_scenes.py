"""Hard but ordinary scenes, with default settings."""

import pytest

from bench.support.accuracy import MODELS, STREET
from bench.support.processes import ffmpeg, wait_for
from bench.support.scenes import COUNTED, ENCODING, LABELLED, SCENES, Counted, make_counted, objects_in

# What the Python pipeline of the benchmarks scores with the same model.
PYTHON = {"tud-stadtmitte": (73.9, 67.9), "kitti-17": (55.5, 70.7)}


@pytest.fixture(scope="module")
def videos(tmp_path_factory, shared_data):
    return make_counted(tmp_path_factory.mktemp("hard"))


@pytest.mark.parametrize("name", COUNTED)
def test_each_scene_gives_its_count(videos, name):
    assert COUNTED[name].faults(COUNTED[name].events(videos[name])) == []


@pytest.mark.parametrize("name", PYTHON)
def test_tracks_are_better_than_the_python_pipelines(shared_data, name):
    scores = LABELLED[name].score(LABELLED[name].tracks())
    assert scores["mota"] > PYTHON[name][0]
    assert scores["idf1"] > PYTHON[name][1]


@pytest.mark.parametrize("name", ["night-rain.mp4", "waving-trees.mp4", "water.mp4"])
def test_a_person_is_found_in_weather(videos, name, tmp_path):
    """One of the street's walkers, cut out with some ground, crosses the last seconds of the scene."""
    walker = "[1]trim=end_frame=1,crop=44:96:250:214,scale=-2:190[walker]"
    scene = "[0]loop=1:2000,trim=end=18,scale=640:480,setsar=1[scene]"
    graph = f"{walker};{scene};[scene][walker]overlay=x='(t-12)*110-100':y=250"
    ffmpeg("-i", videos[name], "-i", STREET, "-filter_complex", graph, *ENCODING, tmp_path / "visit.mp4")
    assert objects_in(Counted().events(tmp_path / "visit.mp4")) == {"person": 1}


def test_the_person_at_the_door_is_reported_over_rtsp(shared_data, serve, rtsp, tmp_path):
    ffmpeg("-i", SCENES / "doorbell.mkv", *ENCODING, "-an", "-bf", 0, "-g", 10, tmp_path / "door.mp4")
    server = serve("--models", MODELS)
    with rtsp.publish("door", tmp_path / "door.mp4"):
        server.put("door", url=rtsp.url("door"))
        wait_for(lambda: server.events(type="object.start", label="person"), "the visitor")
