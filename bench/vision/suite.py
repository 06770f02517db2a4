"""The accuracy suite: every scene with default settings, beside the Python pipeline."""

import statistics
import tempfile
from functools import cache, partial
from pathlib import Path

from bench.camera.online import ready_servers
from bench.support.accuracy import MODELS
from bench.support.peers import peer
from bench.support.processes import ffmpeg, output_of
from bench.support.program import Json
from bench.support.scenes import (
    COUNTED,
    ENCODING,
    LABELLED,
    VARIANTS,
    Counted,
    crossings_in,
    make_counted,
    objects_in,
    parse_rows,
    vary,
)
from bench.vision.causes import CAUSES, missed_by_cause
from bench.vision.offline import Rows, with_cpu_seconds

OURS, PYTHON = "Watchword", "Python"
LEAD_IN_SECONDS = 3
OVER_RTSP = ["doorbell.mkv", "fast-car.mp4", "two-fps.mp4", "dark.mp4", "highway.mp4", "parked-car-hidden.mp4"]


@cache
def scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


@cache
def counted_videos() -> dict[str, Path]:
    return make_counted(Path(scratch().name))


def scenes() -> Rows:
    """The scenes that have true tracks, with YOLOX-Nano. Missed boxes are split by cause."""
    yield "Scene", "Program", "MOTA", "IDF1", "CPU, s", *CAUSES, "False", "Swapped"
    figures: dict[str, list[tuple[float, float, float]]] = {OURS: [], PYTHON: []}
    for name, scene in LABELLED.items():
        python = peer("track", scene.video, MODELS / "yolox_nano.onnx", 1, module="video")
        runs = {OURS: with_cpu_seconds(scene.tracks), PYTHON: (python["tracks"], python["cpu_seconds"])}
        for program, (tracks, seconds) in runs.items():
            scores = scene.score(tracks)
            missed = missed_by_cause(scene.truth(), parse_rows(tracks), parse_rows(python["detections"]))
            figures[program].append((scores["mota"], scores["idf1"], seconds))
            errors = *(missed[cause] for cause in CAUSES), scores["false_positives"], scores["id_switches"]
            yield name, program, scores["mota"], scores["idf1"], f"{seconds:.1f}", *errors
    for program, rows in figures.items():
        means = (f"{statistics.mean(column):.1f}" for column in zip(*rows, strict=True))
        yield "Mean", program, *means, *[""] * (len(CAUSES) + 2)


def variants() -> Rows:
    """MOTA on the same scenes, changed. In brackets is the change from the original."""
    yield "Variant", *LABELLED
    original = {name: scene.score(scene.tracks())["mota"] for name, scene in LABELLED.items()}
    for title, variant in VARIANTS.items():
        cells = []
        for name, scene in LABELLED.items():
            varied = vary(scene, variant, Path(scratch().name))
            mota = varied.score(varied.tracks())["mota"]
            cells.append(f"{mota} ({mota - original[name]:+.1f})")
        yield title, *cells


def hard() -> Rows:
    """The scenes whose right result is a count."""
    yield "Scene", "Objects", "Crossings", "Wrong"
    for name, scene in COUNTED.items():
        events = scene.events(counted_videos()[name])
        yield name, sum(objects_in(events).values()), crossings_in(events), ", ".join(scene.faults(events)) or "nothing"


def counts(events: list[Json]) -> str:
    return f"{sum(objects_in(events).values())}, {crossings_in(events)}"


def rtsp() -> Rows:
    """Objects and crossings, in a file and over RTSP. The first frame is held while the server connects."""
    yield "Scene", "`analyze`", "RTSP"
    videos = {name: (scene.video, Counted()) for name, scene in LABELLED.items()}
    videos |= {name: (counted_videos()[name], COUNTED[name]) for name in OVER_RTSP}
    hold = f"tpad=start_mode=clone:start_duration={LEAD_IN_SECONDS}"
    keyframes = ["-bf", 0, "-force_key_frames", "expr:gte(t,n_forced)", "-crf", 18, "-an"]
    with ready_servers() as (source, server):
        for number, (name, (video, scene)) in enumerate(videos.items()):
            camera, clip = f"scene{number}", Path(scratch().name, "held.mp4")
            ffmpeg("-y", "-i", video, "-vf", hold, *ENCODING, *keyframes, clip)
            seconds = output_of("ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", clip)
            with source.publish(camera, clip, float(seconds)) as sent:
                server.put(camera, url=source.url(camera), **scene.camera)
                sent.process.wait()
                server.wait_for_state(camera, "offline")
            yield name, counts(scene.events(clip)), counts(server.events(camera=camera))


def models() -> Rows:
    """MOTA and IDF1 with each detector among the shared models, and the CPU for all three scenes."""
    yield "Model", *LABELLED, "CPU, s"
    for file in sorted(MODELS.glob("*.onnx")):
        if not file.name.startswith(("yolo", "picodet")):
            continue
        runs = [with_cpu_seconds(partial(scene.tracks, "--model", file)) for scene in LABELLED.values()]
        scores = [scene.score(tracks) for scene, (tracks, _) in zip(LABELLED.values(), runs, strict=True)]
        yield file.stem, *(f"{each['mota']}, {each['idf1']}" for each in scores), f"{sum(s for _, s in runs):.1f}"
