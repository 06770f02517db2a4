"""Footage of every kind of camera, in several files and with a gap, is played back whole."""

import io
import itertools
import time
from contextlib import ExitStack

import pytest
from PIL import Image

from bench.support.footage import (
    ALL_TIME,
    complaints,
    files_of,
    is_run_of_loop,
    picture_hashes,
    probe,
    recorded_seconds,
    recordings,
    save_clip,
    seconds_of,
    spelled,
)
from bench.support.processes import ffmpeg, wait_for
from bench.support.program import balances, camera_path
from tests.conftest import start_server
from tests.support.odd_cameras import MjpegCamera
from tests.support.scene import HEIGHT, WIDTH, jpeg_size, watching

SOUNDS = {"g711": "-c:a pcm_alaw -ar 8000", "aac": "-c:a aac -ar 48000 -ac 2"}
CAMERAS = ["h264", "h265", "b-frames", "mjpeg", *SOUNDS]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("playback")


@pytest.fixture(scope="module")
def recorded(folder, rtsp, clips):
    """Each camera has two stretches of footage, and has stopped. A short age makes short files; stars keep them."""
    with ExitStack() as stack:
        tone = ["-f", "lavfi", "-i", "sine=440"]
        for name, codec in SOUNDS.items():
            ffmpeg("-i", clips["h264"], *tone, "-t", 6, "-c:v", "copy", *codec.split(), folder / f"{name}.mkv")
            stack.enter_context(rtsp.publish(name, folder / f"{name}.mkv"))
        urls = {name: rtsp.url(name) for name in CAMERAS} | {
            "mjpeg": stack.enter_context(MjpegCamera(clips["h264"], folder)).url
        }
        cameras = {name: watching(url, record="continuous", enabled=False) for name, url in urls.items()}
        server = start_server(stack, folder, cameras=cameras, storage={"max_age": "8s"})
        for name in CAMERAS:
            server.http.post("/api/v1/stars", json={"camera": name, **ALL_TIME}).raise_for_status()
        for seconds in [7, 3]:
            wanted = {name: recorded_seconds(server, name) + seconds for name in CAMERAS}
            for name in CAMERAS:
                server.patch(name, enabled=True)
            for name in CAMERAS:
                wait_for(lambda name=name, wanted=wanted: recorded_seconds(server, name) > wanted[name], "footage")
            for name in CAMERAS:
                server.patch(name, enabled=False)
            time.sleep(1)
        wait_for(lambda: not list(folder.glob("data/recordings/*/*.mp4")), "the files to be filed")
        yield server


def spans(server, camera):
    listed = recordings(server, camera)
    found = server.get(f"{camera_path(camera)}/timeline", **{"from": listed[0]["start"], "to": listed[-1]["end"]})
    return [{"from": span["start"], "to": span["end"]} for span in found["spans"]]


def length_of(span):
    return seconds_of(span["to"]) - seconds_of(span["from"])


@pytest.mark.parametrize("camera", CAMERAS)
def test_files_open_in_an_ordinary_player_and_match_their_rows(recorded, folder, camera):
    files = [file for file in files_of(folder / "data") if file.parent.parent.name == camera]
    listed = recordings(recorded, camera)
    assert len(files) > 2
    assert [(file.stem, file.stat().st_size) for file in files] == [
        (each["start"].replace(":", "-"), each["bytes"]) for each in listed
    ]
    assert [complaints(file) for file in files] == [""] * len(files)


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_clip_holds_every_picture_and_keeps_its_gap(recorded, tmp_path, camera):
    first, second = spans(recorded, camera)
    clip = save_clip(recorded, camera, tmp_path / "clip.mp4")
    assert complaints(clip) == ""
    stage = recorded.stage(camera, "record")
    assert balances(stage) and stage["offered"] == stage["completed"] == len(picture_hashes(clip))
    whole = seconds_of(second["to"]) - seconds_of(first["from"])
    assert float(probe(clip)["streams"][0]["duration"]) == pytest.approx(whole, abs=0.35)
    told = recorded.http.get(f"{camera_path(camera)}/clip.mp4", params=ALL_TIME, headers={"Range": "bytes=0-0"})
    # FFprobe's duration leaves out the delay of reordered pictures, so the last picture is the measure.
    last = max(float(each["pts_time"]) for each in probe(clip, "-select_streams", "v", "-show_packets")["packets"])
    assert last < float(told.headers["x-clip-duration"]) < last + 0.35


@pytest.mark.parametrize("camera", ["h264", "h265", "b-frames"])
def test_pictures_are_the_cameras_own_across_files(recorded, clips, tmp_path, camera):
    # The stream was cut between two pictures, whose order of showing may leave a hole at the very end.
    pictures = picture_hashes(save_clip(recorded, camera, tmp_path / "clip.mp4", spans(recorded, camera)[0]))[:-2]
    assert len(pictures) > 60 and is_run_of_loop(pictures, picture_hashes(clips[camera]))


def test_a_clip_starts_and_ends_between_keyframes(recorded, tmp_path):
    span = spans(recorded, "h264")[0]
    whole = picture_hashes(save_clip(recorded, "h264", tmp_path / "whole.mp4", span))
    times = [float(each["pts_time"]) for each in probe(tmp_path / "whole.mp4", "-show_packets")["packets"]]
    start = seconds_of(span["from"])
    part = {"from": spelled(start + times[14] - 0.01), "to": spelled(start + times[47] - 0.01)}
    assert picture_hashes(save_clip(recorded, "h264", tmp_path / "part.mp4", part)) == whole[14:47]


@pytest.mark.parametrize("camera", SOUNDS)
def test_sound_is_aac_and_is_silent_in_the_gap(recorded, tmp_path, camera):
    first, second = spans(recorded, camera)
    clip = save_clip(recorded, camera, tmp_path / "clip.mp4")
    video, sound = probe(clip)["streams"]
    assert (sound["codec_name"], sound["sample_rate"]) == ("aac", "48000" if camera == "aac" else "16000")
    # Raw samples have no times, just as in a browser.
    ffmpeg("-i", clip, "-ac", 1, "-ar", 8000, "-f", "s16le", tmp_path / "raw")
    samples = memoryview((tmp_path / "raw").read_bytes()).cast("h")
    assert len(samples) / 8000 == pytest.approx(float(video["duration"]), abs=1)

    def loudness(at):
        return max(samples[int(at * 8000) :][:800])

    gap = seconds_of(second["from"]) - seconds_of(first["to"])
    assert loudness(3) > 2000 and loudness(length_of(first) + gap + 1.5) > 2000
    assert loudness(length_of(first) + gap / 2) == 0


def test_ranges_give_the_same_bytes(recorded):
    def get(**headers):
        return recorded.http.get("/api/v1/cameras/aac/clip.mp4", params=ALL_TIME, headers=headers)

    whole = get()
    size = len(whole.content)
    assert whole.headers["accept-ranges"] == "bytes" and whole.content.index(b"moov") < whole.content.index(b"mdat")
    for asked, first, last in [("0-9", 0, 9), ("1000-", 1000, size - 1), ("-50", size - 50, size - 1)]:
        part = get(Range=f"bytes={asked}")
        assert (part.status_code, part.headers["content-range"]) == (206, f"bytes {first}-{last}/{size}")
        assert part.content == whole.content[first : last + 1]
    assert get(Range=f"bytes={size}-").status_code == 416
    assert [get(Range=odd).status_code for odd in ["bytes=5-2", "bytes=0-1,4-5", "pages=1-2", "bytes=-"]] == [200] * 4
    assert get(Range="bytes=5-", **{"If-Range": whole.headers["etag"]}).status_code == 206
    assert get(Range="bytes=5-", **{"If-Range": '"older"'}).content == whole.content


def test_a_player_seeks_over_http(recorded, tmp_path):
    address = str(recorded.http.build_request("GET", "/api/v1/cameras/h264/clip.mp4", params=ALL_TIME).url)
    sought = ffmpeg("-ss", 4.95, "-i", address, "-frames", 1, "-f", "framemd5", "-").split()[-1]
    assert sought in picture_hashes(save_clip(recorded, "h264", tmp_path / "clip.mp4"))[48:53]


@pytest.mark.parametrize("camera", ["h265", "b-frames", "g711"])
def test_hls_gives_the_same_pictures_and_marks_the_gap(recorded, tmp_path, camera):
    path = f"{camera_path(camera)}/clip.m3u8"
    playlist = recorded.http.get(path, params=ALL_TIME).raise_for_status().text
    assert playlist.count("#EXT-X-DISCONTINUITY\n") == 1 and playlist.endswith("#EXT-X-ENDLIST\n")
    address = recorded.http.build_request("GET", path, params=ALL_TIME).url
    assert picture_hashes(address) == picture_hashes(save_clip(recorded, camera, tmp_path / "clip.mp4"))


@pytest.mark.parametrize("camera", ["h264", "h265", "mjpeg"])
def test_a_recorded_moment_is_a_picture(recorded, camera):
    moment = spelled(seconds_of(recordings(recorded, camera)[1]["start"]) + 0.5)
    reply = recorded.http.get(f"{camera_path(camera)}/frame.jpg", params={"time": moment, "width": WIDTH // 2})
    assert jpeg_size(reply.content) == (WIDTH // 2, HEIGHT // 2)
    assert 80 < Image.open(io.BytesIO(reply.content)).convert("L").getpixel((5, 5)) < 110


def test_an_event_leads_to_its_clip(recorded, tmp_path):
    event = recorded.events(camera="h264", type="line.cross")[-1]
    reply = recorded.http.get(event["clip"], params={"download": 1}).raise_for_status()
    (tmp_path / "clip.mp4").write_bytes(reply.content)
    offset = seconds_of(event["time"]) - seconds_of(reply.headers["x-clip-start"])
    assert 0 <= offset <= min(5, float(probe(tmp_path / "clip.mp4")["format"]["duration"]))
    assert reply.headers["content-disposition"].startswith("attachment; filename*=UTF-8''h264-20")


def test_recordings_come_in_pages(recorded):
    paged, page = [], {"next": ""}
    while page["next"] is not None:
        page = recorded.get("/api/v1/recordings", limit=4, cursor=page["next"])
        paged += page["recordings"]
    assert paged == recordings(recorded) and {each["camera"] for each in paged} == set(CAMERAS)
    assert all(one["start"] <= other["start"] for one, other in itertools.pairwise(paged))


def test_a_range_without_footage_or_sense_is_explained(recorded):
    first, second = spans(recorded, "h264")
    for camera, span, status, param in [
        ("h264", {"from": spelled(seconds_of(first["to"]) + 0.4), "to": second["from"]}, 404, None),
        ("nobody", ALL_TIME, 404, None),
        ("..%2F..", ALL_TIME, 404, None),
        ("h264", {"from": first["to"], "to": first["from"]}, 400, "to"),
        ("h264", {"from": "yesterday", "to": first["to"]}, 400, "from"),
        ("h264", {}, 400, "from"),
    ]:
        for name in ["clip.mp4", "clip.m3u8", "clip.vtt"]:
            reply = recorded.http.get(f"/api/v1/cameras/{camera}/{name}", params=span)
            assert (reply.status_code, reply.json()["error"]["param"]) == (status, param)
    start = round(seconds_of(first["from"]) * 1000)
    for name in ["0-0-0.m4s", "0-16-0.m4s", "999-1-0.m4s", "-1-1-0.m4s", "x"]:
        assert recorded.http.get(f"/api/v1/cameras/h264/footage/{start}/{name}").status_code == 404
