"""The same 12 s of the street, saved in ways that trip players, through `analyze` and as live sources."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from bench.support.accuracy import MIDDLE_LINE, MODELS, SHARED, count_crossings
from bench.support.footage import complaints, recorded_seconds, save_clip, seconds_of
from bench.support.processes import output_of, wait_for
from bench.support.program import json_lines, watchword
from tests.support.scene import jpeg_size

SECONDS = 12
SAME = ["b-frames.mp4", "one-keyframe.mp4", "h265-10-bit.mkv", "odd-size-mjpeg.avi", "grey.mp4"]
SAME += ["rate-halves.mkv", "rotation-tag.mp4", "size-and-clock-change.ts", "light-switch.mp4"]


@pytest.fixture(scope="module")
def videos(tmp_path_factory, shared_data):
    folder = tmp_path_factory.mktemp("video")
    output_of(SHARED / "tools/make-inputs", "video", folder)
    return folder


@pytest.fixture(scope="module")
def analysed(videos):
    (videos / "line.yml").write_text(
        json.dumps({"cameras": {"street": {"url": "reference.mp4", "lines": MIDDLE_LINE}}})
    )

    def events_of(name):
        options = ["--models", MODELS, "--config", videos / "line.yml", "--labels", "person"]
        return name, json_lines(watchword("analyze", videos / name, *options).stdout)

    with ThreadPoolExecutor(2) as pool:
        return dict(pool.map(events_of, ["reference.mp4", *SAME]))


def people_at_the_end(events):
    """Nobody leaves this clip. The one who is first seen 0.7 s before its end is left out."""
    ends = sum(each["type"] == "object.end" and each["offset"] > SECONDS - 0.5 for each in events)
    return ends - sum(each["type"] == "object.start" and each["offset"] > SECONDS - 1 for each in events)


def check_like(events, reference, name, slack):
    counts, wanted = (Counter(each["type"] for each in some) for some in (events, reference))
    # One person enters in the last half second, and one may take a new track behind the signpost.
    assert counts["object.start"] == pytest.approx(wanted["object.start"], abs=slack + 1), name
    assert counts["scene.change"] == (name == "light-switch.mp4"), name
    for direction, count in count_crossings(reference).items():
        assert count_crossings(events)[direction] == pytest.approx(count, abs=slack), name


@pytest.mark.parametrize("name", SAME)
def test_analyze_finds_the_same_people_and_crossings(analysed, name):
    # In truth there are three. One person is hidden until just before the line, and is found in time only by luck.
    assert count_crossings(analysed["reference.mp4"]).total() in {2, 3}
    check_like(analysed[name], analysed["reference.mp4"], name, slack=1)
    assert people_at_the_end(analysed[name]) == pytest.approx(people_at_the_end(analysed["reference.mp4"]), abs=1)


@pytest.mark.parametrize("names", [SAME[:3], SAME[3:6], SAME[6:]], ids=" ".join)
def test_so_does_a_live_source(serve, videos, analysed, names, tmp_path):
    """A busy machine skips frames, so the counts have more slack."""
    cameras = {
        name: {"url": str(videos / name), "lines": MIDDLE_LINE, "labels": ["person"], "enabled": False}
        for name in names
    }
    server = serve("--models", MODELS, cameras=cameras)
    server.wait_for_models()
    for name in names:
        server.patch(name, enabled=True, record="continuous")
    for name in names:
        wait_for(lambda name=name: recorded_seconds(server, name) >= SECONDS, "one pass")
        *events, online = server.events(camera=name)
        # Where the file loops, the scene jumps. Reordered frames arrive early, which can bring that 0.4 s forward.
        one_pass = [each for each in events if seconds_of(each["time"]) < seconds_of(online["time"]) + SECONDS - 1]
        reference = [each for each in analysed["reference.mp4"] if each["offset"] < SECONDS - 1]
        check_like(one_pass, reference, name, slack=3)
        width, height = jpeg_size(server.http.get(f"/api/v1/cameras/{name}/snapshot.jpg").content)
        assert width / height == pytest.approx(4 / 3, abs=0.01)
        assert server.figures(name)["restarts"] == server.figures(name)["frames_corrupt"] == 0
        assert not complaints(save_clip(server, name, tmp_path / "clip.mp4"))
