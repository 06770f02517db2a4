"""Benchmarks of the commands. Each yields a table's rows, its heading first."""

import resource
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import accuracy
from bench.accuracy import MODELS, SHARED, STREET, score
from bench.processes import ROOT, ffmpeg, output_of
from bench.program import watchword

type Rows = Iterator[tuple[object, ...]]

HEADING = "Figure", "Target", "Measured"


def with_cpu_seconds[T](work: Callable[[], T]) -> tuple[T, float]:
    """Counts the user and system time of the programs that the work runs."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = work()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return result, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def crossing_rows(counted: Counter[str], margin: int) -> Rows:
    for direction, truth in accuracy.TRUE_CROSSINGS.items():
        yield f"Crossings, {direction.replace('_', ' ')}", f"{truth} ± {margin}", counted[direction]


def cost_of_detecting_every_frame() -> float:
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder:
        ffmpeg("-i", STREET, "-f", "segment", "-segment_time", 0.01, f"{folder}/%04d.y4m")
        frames = sorted(Path(folder).iterdir())
        assert len(frames) == accuracy.STREET_FRAMES
        return with_cpu_seconds(lambda: watchword("detect", *frames, "--models", MODELS))[1]


def street() -> Rows:
    """`analyze` on the street clip, with default settings and YOLOX-Nano.

    The baseline is one `detect` process on all the frames, stored raw beforehand. So it pays for the model and for
    reading pixels, but for no decoding and no tracking.
    """
    yield HEADING
    tracks, cost = with_cpu_seconds(accuracy.street_tracks)
    scores = score("mot", accuracy.STREET_TRUTH.read_text(), tracks)
    yield "MOTA", f"≥ {accuracy.LEAST_MOTA}", scores["mota"]
    yield "IDF1", f"≥ {accuracy.LEAST_IDF1}", scores["idf1"]
    yield from crossing_rows(accuracy.street_crossings(), accuracy.CROSSINGS_MARGIN)
    baseline = cost_of_detecting_every_frame()
    yield "CPU against the baseline", "≤ 50%", f"{cost / baseline:.0%} ({cost:.1f} s of {baseline:.1f} s)"


def cars() -> Rows:
    """`analyze --labels unknown` on four cars (model-labelled) under strong exposure swings."""
    yield HEADING
    yield "Tracks", accuracy.TRUE_CARS, accuracy.count_cars()


def tracker() -> Rows:
    """The tracker alone, on published detections."""
    yield "Sequence", "Target MOTA", "MOTA", "IDF1"
    for name, target in [("tud-campus", "> 62.7 (SORT)"), ("tud-stadtmitte", "")]:
        tracks = output_of(ROOT / "build/bench/track_detections", SHARED / f"data/tracks/{name}.detections.txt")
        scores = score("mot", (SHARED / f"data/tracks/{name}.truth.txt").read_text(), tracks)
        yield name, target, scores["mota"], scores["idf1"]


def detect() -> Rows:
    """`detect` on 23 COCO pictures, against a plain NumPy decoder of the same models."""
    yield "Model", "Target AP50", "Measured"
    for model, reference in accuracy.REFERENCE_AP50.items():
        yield model, f"{reference} ± {accuracy.AP50_MARGIN}", accuracy.detector_ap50(model)
