"""Cameras and speech on the same cores. Each benchmark yields a table's rows, its heading first."""

import http.client
import itertools
import math
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path

from bench.camera.online import KEYFRAME_SECONDS, LATE_SWEEP, busy_clip, camera_clip
from bench.overload.uploads import excerpts
from bench.support.accuracy import MODELS, STREET_FPS
from bench.support.cameras import RtspServer
from bench.support.plots import draw
from bench.support.program import Json, Server, balances
from bench.support.traffic import Trial, percentile, poisson
from bench.support.uploads import capacity_of, offer, prepare
from bench.support.whisper import librispeech, whisper_folder
from bench.vision.offline import Rows

UPLOADS = 1000
WATCH_SECONDS = 20


def street_clip() -> Path:
    return camera_clip("street.mp4", f"-g {STREET_FPS * KEYFRAME_SECONDS} -crf 23")


@contextmanager
def site(clip: Path, cameras: int, **configuration: Json) -> Iterator[Server]:
    """A server with whisper-tiny, whose cameras have only just come online. All read one stream."""
    configuration["speech"] = {"model": str(whisper_folder("tiny")), **configuration.get("speech", {})}
    with (
        tempfile.TemporaryDirectory() as folder,
        RtspServer(Path(folder)) as rtsp,
        rtsp.publish("scene", clip),
        Server(Path(folder), "--models", MODELS, configuration=configuration) as server,
    ):
        server.wait_for_models()
        for number in range(cameras):
            server.put(str(number), url=rtsp.url("scene"))
        for number in range(cameras):
            server.wait_for_frames(str(number), 1)
        yield server


def probe_health(port: int, pipe: Connection) -> None:
    latencies = []
    while not pipe.poll(0.005):
        start, client = time.perf_counter(), http.client.HTTPConnection("127.0.0.1", port)
        client.request("GET", "/healthz")
        client.getresponse().read()
        latencies.append(1000 * (time.perf_counter() - start))
        client.close()
    pipe.send(latencies)


@contextmanager
def health_latencies(server: Server) -> Iterator[list[float]]:
    """In milliseconds, each on a new connection, from a process of its own. The list is filled at the end."""
    latencies: list[float] = []
    ours, theirs = multiprocessing.Pipe()
    prober = multiprocessing.Process(target=probe_health, args=(server.http.base_url.port, theirs), daemon=True)
    prober.start()
    yield latencies
    ours.send(None)
    latencies += ours.recv()
    prober.join()


def cpu_seconds(server: Server) -> tuple[float, float]:
    """Of speech, and of the cameras."""
    used = {name: pool["cpu_seconds"] for name, pool in server.get("/api/v1/load")["pools"].items()}
    return used["speech"], sum(used[name] for name in ["frames", "samples", "regions", "sweeps"])


def speech_share(before: tuple[float, float], after: tuple[float, float]) -> str:
    speech, cameras = (end - start for start, end in zip(before, after, strict=True))
    return f"{speech / (speech + cameras):.0%}"


def frame_age(stats: Json) -> float:
    """The p95 of the worst camera."""
    return float(max(camera["frame_age_ms"]["p95"] for camera in stats["cameras"]))


def analysed(stats: Json) -> str:
    done = sum(stage["completed"] for stage in stats["stages"] if stage["name"] == "motion")
    return f"{done / sum(camera['frames_read'] for camera in stats['cameras']):.0%}"


def flood() -> Rows:
    """1,000 LibriSpeech clips within two seconds to whisper-tiny, beside four cameras that show the street clip.

    Each row is a new server, watched until the last answer. Frame age is the worst camera's.
    """
    heading = "Accepted", "/healthz p99, ms", "Frame age p95, ms", "Frames analysed", "Speech's share, ≥ 25%"
    yield "Speech", *heading
    requests = [prepare(clip) for clip in librispeech()]
    for name, niceness, count in ("None", 10, 0), ("A burst", 10, UPLOADS), ("A burst, niceness 0", 0, UPLOADS):
        with site(street_clip(), 4, speech={"niceness": niceness}) as server, health_latencies(server) as health:
            before = cpu_seconds(server)
            trial = offer(server, Trial(0, math.inf), zip(poisson(count / 2, 2), itertools.cycle(requests)))
            time.sleep(0 if count else WATCH_SECONDS)
            stats, share = server.get("/api/v1/stats"), speech_share(before, cpu_seconds(server))
        accepted = sum(fate.accepted for fate in trial.fates)
        yield name, accepted, f"{percentile(health, 99):.1f}", f"{frame_age(stats):.0f}", analysed(stats), share


def crowd() -> Rows:
    """More street cameras than the cores can carry, and six clients that keep speech busy, for 30 s a row."""
    yield "Cameras", "Speech is guaranteed", "It got", "Step at the end", "Frame age p95, ms", "Frames analysed"
    for cameras, share in (32, "0%"), (32, "25%"), (32, "50%"):
        with site(street_clip(), cameras, shares={"speech": share}) as server:
            before = cpu_seconds(server)
            capacity_of(server, excerpts(3, 60), 30)
            stats, got = server.get("/api/v1/stats"), speech_share(before, cpu_seconds(server))
        yield cameras, share, got, stats["overload"]["name"], f"{frame_age(stats):.0f}", analysed(stats)


def steady() -> Rows:
    """Thirty minutes of 3 s clips at two thirds of capacity, beside the busy camera with a late sweep."""
    minutes, span, samples = 30, 5, []
    with site(busy_clip(), 1, detector=LATE_SWEEP) as server:
        capacity = capacity_of(server, excerpts(3, 60))
        schedule = zip(poisson(capacity * 2 / 3, minutes * 60), itertools.cycle(excerpts(3, 60)))
        trial = offer(server, Trial(capacity, math.inf), schedule, lambda: samples.append(server.get("/api/v1/stats")))

    def figures(start: int, end: int) -> dict[str, float]:
        fates = [fate for fate in trial.fates if start <= fate.due / 60 < end]
        latencies = [1000 * fate.latency for fate in fates if fate.latency]
        stats = samples[len(samples) * start // minutes : len(samples) * end // minutes]
        return {
            "Speech p50, ms": percentile(latencies, 50),
            "Speech p99, ms": percentile(latencies, 99),
            "Frame age p95, ms": statistics.mean(map(frame_age, stats)),
            "Memory, MiB": trial.mean_memory(start / minutes, end / minutes),
            "Clips answered": len(latencies),
            "Clips unanswered": len(fates) - len(latencies),
            "Samples with a wrong ledger": sum(not all(map(balances, each["stages"])) for each in stats),
        }

    by_minute = {minute + 0.5: figures(minute, minute + 1) for minute in range(minutes)}
    curves = {name: {at: each[name] for at, each in by_minute.items()} for name in by_minute[0.5]}
    latency = {name.removesuffix(", ms"): curve for name, curve in curves.items() if name.endswith("ms")}
    draw("steady", {"Latency, ms": {"": latency}, "Memory, MiB": {"": {"": curves["Memory, MiB"]}}}, "Minutes")
    columns = {f"{start}-{start + span}": figures(start, start + span) for start in range(0, minutes, span)}
    yield "Minutes", *columns
    yield from ((name, *(f"{column[name]:.0f}" for column in columns.values())) for name in curves)
