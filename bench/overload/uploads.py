"""The server under more speech than it can do. Each benchmark yields a table's rows, its heading first."""

import itertools
import math
import random
import tempfile
from functools import cache
from pathlib import Path

from bench.support.plots import draw_trials
from bench.support.processes import ffmpeg
from bench.support.traffic import FIGURES, PATTERNS, Trial, arrivals, percentile, poisson
from bench.support.uploads import capacity_of, offer, prepare
from bench.support.whisper import join, librispeech, speech_server
from bench.vision.offline import Rows

DEADLINE = 2
SECONDS = 20
MIXED_SECONDS = 60


@cache
def excerpts(seconds: int, count: int, deadline: float | None = None) -> list[bytes]:
    """Requests for different stretches of the LibriSpeech clips, as WAV files."""
    with tempfile.TemporaryDirectory() as folder:
        joined = join(librispeech()[:60], Path(folder, "joined.wav"))
        ffmpeg("-i", joined, "-f", "segment", "-segment_time", seconds, Path(folder, "part%03d.wav"))
        headers = {"X-Deadline-Ms": str(round(deadline * 1000))} if deadline else {}
        return [prepare(clip, headers) for clip in sorted(Path(folder).glob("part*"))[:-1][:count]]


def uploads() -> Rows:
    """3 s of real speech over HTTP to whisper-tiny, with 2 s to finish, for 20 s or as 500 in one second.

    Capacity is what six clients that wait for their answers get from the same server: the mean of just before and
    just after.
    """
    yield "Load", "Capacity, a second", *FIGURES
    trials = {}
    with speech_server("tiny") as server:
        for pattern in PATTERNS:
            capacity = capacity_of(server, excerpts(3, 60), 5)
            schedule = zip(arrivals(pattern, capacity, SECONDS), itertools.cycle(excerpts(3, 60, DEADLINE)))
            trials[pattern] = offer(server, Trial(capacity, DEADLINE), schedule)
            trials[pattern].capacity = (capacity + capacity_of(server, excerpts(3, 60), 5)) / 2
            yield pattern, f"{trials[pattern].capacity:.1f}", *trials[pattern].figures()
    draw_trials("uploads", {pattern: {"whisper-tiny over HTTP": trial} for pattern, trial in trials.items()})


def mixed() -> Rows:
    """Four 3 s clips to each 30 s one at 90% of whisper-tiny's capacity for 60 s. Both orders get the same load."""
    yield "Order", "Short: p50, p99, ms", "Long: p50, p99, ms", "Long clips finished", "Short p99, FIFO's over it, ≥ 3"
    short, long = excerpts(3, 48), excerpts(30, 12)
    requests = [request for at, last in enumerate(long) for request in [*short[4 * at : 4 * at + 4], last]]
    with speech_server("tiny") as server:
        times = poisson(0.9 * capacity_of(server, requests, 15), MIXED_SECONDS)
    order = list(itertools.islice(itertools.cycle(requests), len(times)))
    random.Random(1).shuffle(order)
    baseline = None
    for name, short_first in ("FIFO", False), ("Short first", True):
        with speech_server("tiny", short_first=short_first) as server:
            capacity_of(server, requests, 1)
            fates = offer(server, Trial(0, math.inf), zip(times, order, strict=True)).fates
        shorts, longs = (
            [
                1000 * fate.latency
                for fate, request in zip(fates, order, strict=True)
                if fate.latency and request in kind
            ]
            for kind in (short, long)
        )
        baseline = baseline or percentile(shorts, 99)
        yield (
            name,
            *(f"{percentile(each, 50):.0f}, {percentile(each, 99):.0f}" for each in (shorts, longs)),
            f"{len(longs)} of {sum(request in long for request in order)}",
            f"{baseline / percentile(shorts, 99):.1f}",
        )
