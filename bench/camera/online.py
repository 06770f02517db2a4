"""Benchmarks of the server, with cameras over RTSP. Each yields a table's rows, its heading first."""

import json
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from bench.support import accuracy
from bench.support.accuracy import MODELS, STREET, STREET_FPS, STREET_FRAMES, STREET_HEIGHT, STREET_WIDTH
from bench.support.cameras import Relay, RtspServer
from bench.support.processes import ROOT, ffmpeg, peak_memory
from bench.support.program import WATCHDOG_MESSAGE, Json, Server, balances
from bench.vision.offline import HEADING, Rows, crossing_rows

KEYFRAME_SECONDS = 2
BUSY_CLIP_SECONDS = 30
BUSY_SECONDS = 60
STILL_CLIP_SECONDS = 20
SMALL = "scale=640:360,fps=14"
# The median of many frames has nobody in it.
EMPTY_STREET = "framestep=40,tmedian=radius=9,trim=end_frame=1,loop=-1:1,setpts=N/14/TB"
LATE_SWEEP = {"sweep": {"delay": "1.7s", "interval": "0s"}}
MIB = 1 << 20


def camera_clip(name: str, options: str) -> Path:
    """The street clip, encoded as a camera would. It is made once."""
    clip = ROOT / "build/clips" / name
    if not clip.exists():
        clip.parent.mkdir(parents=True, exist_ok=True)
        partial = clip.with_stem("partial")
        ffmpeg("-i", STREET, *f"-c:v libx264 -preset veryfast -bf 0 -pix_fmt yuv420p {options}".split(), partial)
        partial.rename(clip)
    return clip


def busy_clip() -> Path:
    picture = "scale=2304:1296,fps=14,noise=alls=4:allf=t"
    return camera_clip("busy-main.mp4", f"-t {BUSY_CLIP_SECONDS} -vf {picture} -g {14 * KEYFRAME_SECONDS} -b:v 4M")


def small_street_clip() -> Path:
    return camera_clip("street-small.mp4", f"-vf {SMALL} -g 28")


def small_still_clip() -> Path:
    picture = f"{EMPTY_STREET},{SMALL},noise=alls=4:allf=t"
    return camera_clip("empty-small.mp4", f"-t {STILL_CLIP_SECONDS} -vf {picture} -r 14 -g 28 -b:v 500k")


@contextmanager
def ready_servers() -> Iterator[tuple[RtspServer, Server]]:
    with (
        tempfile.TemporaryDirectory() as folder,
        RtspServer(Path(folder)) as rtsp,
        Server(Path(folder), "--models", MODELS) as server,
    ):
        server.wait_for_models()
        yield rtsp, server


def live() -> Rows:
    """One pass of the street clip over RTSP. Its first frame is held for 4 s, while the server connects."""
    lead_in = 4
    hold = f"tpad=start_mode=clone:start_duration={lead_in}"
    clip = camera_clip("street-with-lead-in.mp4", f"-vf {hold} -g {STREET_FPS * KEYFRAME_SECONDS} -crf 23")
    yield HEADING
    with ready_servers() as (rtsp, server), rtsp.publish("street", clip, lead_in + STREET_FRAMES / STREET_FPS) as sent:
        server.put("street", url=rtsp.url("street"), lines=accuracy.MIDDLE_LINE)
        sent.process.wait()
        server.wait_for_state("street", "offline")
        yield from crossing_rows(accuracy.count_crossings(server.events(type="line.cross")), margin=3)
        yield "Frames analysed, with the lead-in", f"≥ {STREET_FRAMES}", server.stage("street", "motion")["completed"]


@dataclass
class Watch:
    """What one run showed: each `tracks` message, and the other figures once a second."""

    frames: list[Json] = field(default_factory=list)
    stats: list[Json] = field(default_factory=list)
    memory: list[float] = field(default_factory=list)
    peak_memory: float = 0
    cores: float = 0

    def stage(self, name: str) -> Json:
        return next(stage for stage in self.stats[-1]["stages"] if stage["name"] == name)


def watch_busy_camera(detector: Json) -> Watch:
    watch, clip = Watch(), busy_clip()
    with ready_servers() as (rtsp, server), server.live() as feed, rtsp.publish("busy", clip, BUSY_SECONDS) as sent:
        process = psutil.Process(server.process.pid)
        server.put("busy", url=rtsp.url("busy"), detector=detector)
        server.wait_for_state("busy", "online")
        process.cpu_percent()
        while sent.process.poll() is None:
            watch.stats.append(server.get("/api/v1/stats"))
            watch.memory.append(process.memory_info().rss / MIB)
            time.sleep(1)
        watch.cores, watch.peak_memory = process.cpu_percent() / 100, peak_memory(process.pid)
        with suppress(TimeoutError):
            while True:
                if (message := json.loads(feed.recv(timeout=1)))["kind"] == "tracks":
                    watch.frames.append(message)
    return watch


def score_first_pass(frames: list[Json]) -> Json:
    """Scores the confirmed tracks against the street clip's truth, from where the server joined the stream."""
    # The stream was joined at a keyframe and watched to its end, which tells which keyframe that was.
    first, last = frames[0]["media_time"], frames[-1]["media_time"]
    joined = round((BUSY_SECONDS - (last - first)) / KEYFRAME_SECONDS) * KEYFRAME_SECONDS
    numbers = range(joined * STREET_FPS + 1, min(BUSY_CLIP_SECONDS, BUSY_SECONDS) * STREET_FPS + 1)
    rows = []
    for number in numbers:
        shown = first - joined + (number - 1) / STREET_FPS
        for track in min(frames, key=lambda frame: abs(frame["media_time"] - shown))["tracks"]:
            box = [side * size for side, size in zip(track["box"], [STREET_WIDTH, STREET_HEIGHT] * 2, strict=True)]
            if track["confirmed"]:
                rows.append(",".join(map(str, [number, track["id"], *box])))
    truth = [row for row in accuracy.STREET_TRUTH.read_text().split() if int(row.split(",")[0]) in numbers]
    scores = accuracy.score("mot", "\n".join(truth), "\n".join(rows))
    return scores | {"precision": 1 - scores["false_positives"] / len(rows) if rows else 0}


def busy_figures(watch: Watch) -> dict[tuple[str, str], object]:
    camera, motion = watch.stats[-1]["cameras"][0], watch.stage("motion")
    in_flight = sum(watch.stage(name)[count] for name in ("decode", "motion") for count in ("queued", "running"))
    quarter = len(watch.memory) // 4
    early, late = (statistics.mean(part) for part in (watch.memory[quarter : 2 * quarter], watch.memory[-quarter:]))
    balanced = sum(all(map(balances, sample["stages"])) for sample in watch.stats)
    scores = score_first_pass(watch.frames)
    return {
        ("Frames that motion ran on", "≥ 99%"): f"{motion['completed'] / (camera['frames_read'] - in_flight):.1%}",
        ("Frame age, p95", "≤ 100 ms"): f"{camera['frame_age_ms']['p95']:.0f} ms",
        ("Peak memory", "≤ 350 MiB"): f"{watch.peak_memory:.0f} MiB",
        ("Memory, second and last quarter", "flat"): f"{early:.0f}, {late:.0f} MiB",
        ("CPU", ""): f"{watch.cores:.2f} cores",
        ("One sweep, p50", ""): f"{watch.stage('detect.sweep')['run_ms']['p50']:.0f} ms",
        ("Samples in which the ledger balances", "all"): f"{balanced} of {len(watch.stats)}",
        ("Labelled boxes on a person (IoU ≥ 0.5)", "late as prompt"): f"{scores['precision']:.0%}",
        ("MOTA, IDF1", ""): f"{scores['mota']}, {scores['idf1']}",
    }


def busy() -> Rows:
    """A busy 2304x1296 camera at 14 fps over RTSP, for 60 s a column.

    A late sweep takes 1.7 s more, and the next starts at once. In the last two columns the region loop is off, so
    every label comes from a sweep; both sweep as often, so they differ by the lateness alone.
    """
    no_regions = {"region": {"enabled": False}}
    detectors = {
        "Defaults": {},
        "Late sweep": LATE_SWEEP,
        "Late sweep alone": LATE_SWEEP | no_regions,
        "Prompt sweep alone": {"sweep": {"interval": "1.7s"}} | no_regions,
    }
    columns = [busy_figures(watch_busy_camera(detector)) for detector in detectors.values()]
    yield "Figure", "Target", *detectors
    for row in columns[0]:
        yield *row, *(column[row] for column in columns)


def stop() -> Rows:
    """From SIGTERM to the exit, with one busy camera, one that hangs in mid-stream and one that never answers."""
    clip, seconds, orderly = busy_clip(), [], 0
    for _ in range(5):
        with ready_servers() as (rtsp, server), rtsp.publish("busy", clip), Relay(rtsp.port) as relay:
            server.put("sound", url=rtsp.url("busy"))
            server.put("frozen", url=relay.url("busy"))
            server.wait_for_frames("frozen")
            relay.mode = "hang"
            server.put("silent", url=relay.url("busy"))
            server.wait_for_frames("sound", 14)
            started = time.monotonic()
            status = server.stop()
            seconds.append(time.monotonic() - started)
            orderly += status == 0 and WATCHDOG_MESSAGE not in server.log
    yield HEADING
    yield f"Slowest of {len(seconds)} stops", "≤ 2 s", f"{max(seconds):.2f} s"
    yield "Stops in order, with exit status 0", "all", f"{orderly} of {len(seconds)}"
