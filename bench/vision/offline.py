"""Benchmarks of the commands. Each yields a table's rows, its heading first."""

import resource
import statistics
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from bench.support import accuracy
from bench.support.accuracy import MODELS, SHARED, STREET, score
from bench.support.peers import peer
from bench.support.processes import ROOT, ffmpeg, output_of
from bench.support.program import watchword
from bench.support.rounds import ROUNDS, alternate, median_ratio

type Rows = Iterator[tuple[object, ...]]

HEADING = "Figure", "Target", "Measured"
ANALYZE, DETECT = "`analyze`", "`detect` on every frame"


def with_cpu_seconds[T](work: Callable[[], T]) -> tuple[T, float]:
    """Counts the user and system time of the programs that the work runs."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = work()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return result, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def crossing_rows(counted: Counter[str], margin: int) -> Rows:
    for direction, truth in accuracy.TRUE_CROSSINGS.items():
        yield f"Crossings, {direction.replace('_', ' ')}", f"{truth} ± {margin}", counted[direction]


@cache
def street_runs() -> dict[str, list[tuple[str, float]]]:
    """The tracks and the CPU seconds of each round."""

    def python(every: int) -> tuple[str, float]:
        run = peer("track", STREET, MODELS / "yolox_nano.onnx", every, module="video")
        return run["tracks"], run["cpu_seconds"]

    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder:
        ffmpeg("-i", STREET, "-f", "segment", "-segment_time", 0.01, f"{folder}/%04d.y4m")
        frames = sorted(Path(folder).iterdir())
        assert len(frames) == accuracy.STREET_FRAMES
        contenders: dict[str, Callable[[int], tuple[str, float]]] = {
            ANALYZE: lambda _: with_cpu_seconds(accuracy.street_tracks),
            DETECT: lambda _: ("", with_cpu_seconds(lambda: watchword("detect", *frames, "--models", MODELS))[1]),
            "Python, every frame": lambda _: python(1),
            "Python, 5 fps": lambda _: python(accuracy.STREET_FPS // 5),
            "FFmpeg, decoding alone": lambda _: with_cpu_seconds(lambda: decode(STREET)),
        }
        return alternate(contenders, range(ROUNDS))


def decode(video: Path) -> str:
    return ffmpeg("-threads", 1, "-i", video, "-f", "null", "-")


def street_costs(name: str) -> list[float]:
    return [seconds for _, seconds in street_runs()[name]]


def street_scores(name: str) -> tuple[float, float]:
    scores = score("mot", accuracy.STREET_TRUTH.read_text(), street_runs()[name][0][0])
    return scores["mota"], scores["idf1"]


def street() -> Rows:
    """The street clip with YOLOX-Nano: `analyze` with default settings, beside its peers and its floor.

    `detect` is one process on all the frames, stored raw beforehand, so it pays for no decoding and no tracking.
    """
    yield "Program", "CPU, s", "Of `detect`'s", "MOTA", "IDF1"
    for name, [(tracks, _), *_] in street_runs().items():
        share = f"{median_ratio(street_costs(name), street_costs(DETECT)):.1%}"
        yield (
            name,
            f"{statistics.median(street_costs(name)):.1f}",
            share,
            *(street_scores(name) if tracks else ("", "")),
        )


def crossings() -> Rows:
    """`analyze` on the street clip, with a line down the middle."""
    yield HEADING
    yield from crossing_rows(accuracy.street_crossings(), accuracy.CROSSINGS_MARGIN)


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
