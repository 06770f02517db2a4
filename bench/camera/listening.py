"""A camera's sound, from RTSP to stored words. Each benchmark yields a table's rows, its heading first."""

import json
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from bench.support.accuracy import MODELS
from bench.support.cameras import RtspServer
from bench.support.footage import recordings, save_clip, seconds_of, spelled, talking_clip
from bench.support.processes import ffmpeg
from bench.support.program import Server
from bench.support.whisper import JFK, whisper_folder
from bench.vision.offline import HEADING, Rows

# Seconds into jfk.wav at which "country" begins, twice, and at which the utterance with both ends. Model-labelled from
# the loudness.
COUNTRY = 5.88, 9.7
UTTERANCE_END = 10.25
RATE = 8000


@contextmanager
def listening_to(clip: Path, size: str) -> Iterator[Server]:
    configuration = {"speech": {"model": str(whisper_folder(size))}}
    with (
        RtspServer(clip.parent) as rtsp,
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), "--models", MODELS, configuration=configuration) as server,
    ):
        server.wait_for_models()
        with rtsp.publish("gate", clip):
            server.put("gate", url=rtsp.url("gate"), record="continuous", transcribe=True, watchwords=["country"])
            yield server


def samples_of(source: Path, folder: Path) -> np.ndarray:
    ffmpeg("-i", source, "-af", "aresample=first_pts=0", "-ar", RATE, "-ac", 1, "-f", "f32le", folder / "sound.raw")
    return np.fromfile(folder / "sound.raw", np.float32)


def find_country(server: Server, near: float, folder: Path) -> tuple[float, float]:
    """When the nearest "country" begins in the recorded clip, and when its utterance ends, by cross-correlation."""
    start = max(near - 8, seconds_of(recordings(server)[0]["start"]))
    clip = save_clip(server, "gate", folder / "clip.mp4", {"from": spelled(start), "to": spelled(near + 8)})
    heard, known = samples_of(clip, folder), samples_of(JFK, folder)
    words = [known[round(onset * RATE) : round((onset + 0.5) * RATE)] for onset in COUNTRY]
    found = [start + float(np.correlate(heard, word).argmax()) / RATE for word in words]
    ends = [at + UTTERANCE_END - onset for at, onset in zip(found, COUNTRY, strict=True)]
    return min(zip(found, ends, strict=True), key=lambda times: abs(times[0] - near))


def spread(values: Sequence[float]) -> str:
    return f"{statistics.median(values):.2f}, {max(values):.2f} s"


def talking() -> Rows:
    """The street with jfk.wav in G.711, five times over RTSP, with default settings and the watchword "country".

    The word's true place is where its sound lies in the recorded clip. A watchword has fired when the WebSocket tells.
    Times are the median and the most.
    """
    yield (
        "Model",
        "Found by search, of 10",
        "Stored time's error",
        "Watchword after the utterance ends",
        "Watchword after the word begins",
    )
    with tempfile.TemporaryDirectory() as name:
        clip = talking_clip((folder := Path(name)) / "talking.mkv")
        for size in "tiny", "base":
            with listening_to(clip, size) as server, server.live() as feed:
                fired, until = {}, time.monotonic() + 5 * 16 + 1
                with suppress(TimeoutError):
                    while time.monotonic() < until:
                        event = json.loads(feed.recv(until - time.monotonic())).get("event", {})
                        if event.get("type") == "watchword":
                            fired[seconds_of(event["time"])] = time.time()
                hits = server.events(q="country", type="speech")
                said = [seconds_of(w["start"]) for hit in hits for w in hit["words"] if "country" in w["word"].lower()]
                errors = [abs(at - find_country(server, at, folder)[0]) for at in said]
                delays = [[told - moment for moment in find_country(server, at, folder)] for at, told in fired.items()]
            after_word, after_utterance = zip(*delays, strict=True)
            yield size, len(said), spread(errors), spread(after_utterance), spread(after_word)


def hiss() -> Rows:
    """Ten minutes of pink noise in G.711, over RTSP, to whisper-base."""
    seconds = 600
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder) / "hiss.mkv"
        sources = "-f lavfi -i color=gray:s=160x90:r=5 -f lavfi -i anoisesrc=r=16000:a=0.05:c=pink:seed=1"
        ffmpeg(*f"{sources} -t {seconds} -g 5 -bf 0 -c:v libx264 -c:a pcm_alaw -ar {RATE}".split(), clip)
        with listening_to(clip, "base") as server:
            time.sleep(seconds + 5)
            listened = server.stage("gate", "listen")
            yield HEADING
            yield "Packets of sound that were heard", "all", f"{listened['completed']} of {listened['offered']}"
            yield "Utterances stored", 0, len(server.events(type="speech"))
