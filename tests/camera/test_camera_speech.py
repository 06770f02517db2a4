"""A camera's words, from RTSP to search, captions and watchwords."""

import json
import re
import time
from contextlib import ExitStack

import pytest

from bench.support.footage import recordings, seconds_of, spelled
from bench.support.processes import PATIENCE, wait_for
from bench.support.program import balances, camera_path
from tests.conftest import start_server
from tests.support.description import check_json
from tests.support.speaking_camera import bare_words


@pytest.fixture(scope="module")
def listening(tmp_path_factory, rtsp, talking, whisper_tiny):
    """The server, and what its live feed said until a watchword had been heard and recorded."""
    with ExitStack() as stack:
        stack.enter_context(rtsp.publish("overheard", talking))
        quiet = {"url": rtsp.url("overheard"), "labels": ["unknown"]}
        recording = {"triggers": ["watchword"], "pre_roll": "2s", "post_roll": "2s"}
        heard = {"transcribe": True, "language": "en", "watchwords": ["Your Country!", "help"]}
        cameras = {
            "gate": quiet | heard | {"record": "events", "recording": recording},
            "private": quiet | {"record": "continuous", "recording": {"audio": False}},
            "mute": {"url": rtsp.url("h264"), "labels": ["unknown"], "transcribe": True},
        }
        folder = tmp_path_factory.mktemp("listening")
        server = start_server(stack, folder, cameras=cameras, speech={"model": str(whisper_tiny)})
        messages = []
        with server.live("camera=gate") as feed:

            def has_heard():
                while (message := json.loads(feed.recv(PATIENCE)))["kind"] == "tracks":
                    pass
                messages.append(message)
                return message["kind"] == "caption" and message["final"] and server.events(type="watchword")

            wait_for(has_heard, "a watchword", 3 * PATIENCE)
        said = seconds_of(server.events(type="watchword")[-1]["time"])
        wait_for(lambda: any(seconds_of(each["end"]) > said + 2 for each in recordings(server, "gate")), "footage")
        yield server, messages


def test_a_search_finds_the_word_and_when_it_was_said(listening):
    server, _ = listening
    hit = server.events(q="COUNTRY")[-1]
    assert (hit["camera"], hit["type"]) in {("gate", "speech"), ("gate", "watchword")}
    hit = server.events(q="COUNTRY", type="speech")[-1]
    assert hit["match"] == next(word["start"] for word in hit["words"] if "country" in word["word"].lower())
    assert server.events(q="elephant") == [] and server.events(q="'; DROP TABLE events; --") == []


def test_the_watchword_starts_a_recording_that_holds_its_sound(listening):
    server, _ = listening
    event = server.events(type="watchword")[-1]
    assert event["text"] == "Your Country!"
    clip = server.http.get(event["clip"]).raise_for_status()
    form = {"response_format": "verbose_json", "timestamp_granularities[]": "word", "language": "en"}
    again = server.http.post("/v1/audio/transcriptions", files={"file": clip.content}, data=form).json()
    start = seconds_of(clip.headers["x-clip-start"])
    times = [start + word["start"] for word in again["words"] if bare_words(word["word"]) == "your"]
    assert min(abs(time - seconds_of(event["time"])) for time in times) < 0.5


def test_a_clip_has_captions_on_its_own_clock(listening):
    server, _ = listening
    said = seconds_of(server.events(type="watchword")[-1]["time"])
    span = {"from": spelled(said - 1), "to": spelled(said + 2)}
    captions = server.http.get("/api/v1/cameras/gate/clip.vtt", params=span).text
    cues = re.findall(r"00:00:(\S+) --> 00:00:(\S+)\n(.*)", captions)
    assert captions.startswith("WEBVTT\n")
    assert any(float(start) <= 1 < float(end) and "your" in bare_words(text) for start, end, text in cues)


def test_captions_are_live(listening):
    _, messages = listening
    for message in messages:
        check_json(message, {"$ref": "#/components/schemas/LiveMessage"})
    assert any(message["kind"] == "caption" and "country" in bare_words(message["text"]) for message in messages)


def test_a_camera_is_not_heard_unasked(listening):
    server, _ = listening
    assert server.get(camera_path("private"))["transcriber"] is None
    assert server.events(camera="private", type="speech,watchword") == []
    first = recordings(server, "private")[0]
    clip = server.http.get("/api/v1/cameras/private/clip.mp4", params={"from": first["start"], "to": first["end"]})
    assert b"vide" in clip.content[:1000] and b"mp4a" not in clip.content


def test_the_state_tells_of_a_camera_without_sound(listening):
    server, _ = listening
    assert "no sound" in wait_for(lambda: server.get(camera_path("mute"))["transcriber"]["error"], "the state")
    stage = server.stage("gate", "listen")
    assert balances(stage) and stage["completed"] > 0 and stage["evicted"] == 0


def test_sound_that_waits_at_a_stop_is_transcribed_by_the_next_run(serve, talking, whisper_tiny, tmp_path):
    camera = {"url": str(talking), "labels": ["unknown"], "transcribe": True, "language": "en"}
    (tmp_path / "no-model").mkdir()
    server = serve(cameras={"gate": camera}, speech={"model": str(tmp_path / "no-model")})

    def problems():
        return {(each["kind"], each["camera"]) for each in server.get("/api/v1/health")["problems"]}

    wait_for(lambda: ("transcription.failing", "gate") in problems(), "the camera's problem")
    wait_for(lambda: any(seconds_of(each["time"]) < time.time() - 5 for each in server.events()), "the first words")
    server.stop()
    stopped = time.time()

    server = serve(cameras={"gate": camera | {"enabled": False}}, speech={"model": str(whisper_tiny)})
    [heard] = wait_for(lambda: server.events(q="fellow"), "the words")
    assert seconds_of(heard["time"]) < stopped
    server.stop()
    assert not list(tmp_path.glob("data/sound/*/*"))
