"""The scheduler alone. Each benchmark yields a table's rows, its heading first."""

import json
import os
import statistics
import subprocess

from bench.support.plots import draw_trials
from bench.support.processes import ROOT, output_of
from bench.support.traffic import FIGURES, PATTERNS, Fate, Trial, arrivals
from bench.vision.offline import HEADING, Rows

TOOLS = ROOT / "build/bench"
POOLS = "fifo", "elastic", "caller-runs", "controller"
CPU_MS = {"cpu-bound": 50, "blocking": 10}
JOB_MS = 50
DEADLINE_MS = 1000
SECONDS = 10


def load_pool(pool: str, cpu_ms: int, pattern: str) -> Trial:
    capacity = len(os.sched_getaffinity(0)) * 1000 / cpu_ms
    times = arrivals(pattern, capacity, SECONDS / 2 if pattern == "67%" else SECONDS)
    command = [TOOLS / "load_pool", pool, cpu_ms, JOB_MS - cpu_ms, DEADLINE_MS]
    report = json.loads(subprocess.check_output(list(map(str, command)), input=" ".join(map(str, times)), text=True))
    fates = [
        Fate(due, accepted, latency if latency >= 0 else None)
        for due, (accepted, latency) in zip(times, report["fates"], strict=True)
    ]
    return Trial(capacity, DEADLINE_MS / 1000, fates, {at: memory for at, memory, _ in report["samples"]})


def pools() -> Rows:
    """Jobs of 50 ms and 96 KiB with 1 s to finish, at random moments for 10 s (5 s at 67%), or 500 in one second.

    A blocking job computes for 10 ms and sleeps for 40. Capacity is the cores over a job's CPU time. `fifo` has a
    thread for each core, no bound and no deadlines; the others may grow to 16 threads for each core.
    """
    yield "Jobs", "Load", "Pool", *FIGURES
    for kind, cpu_ms in CPU_MS.items():
        trials = {pattern: {pool: load_pool(pool, cpu_ms, pattern) for pool in POOLS} for pattern in PATTERNS}
        draw_trials(kind, trials)
        for pattern, each in trials.items():
            yield from ((kind, pattern, pool, *trial.figures()) for pool, trial in each.items())


def empty() -> Rows:
    """500,000 empty jobs from one thread to a worker on each core, until all have run: the median of 31 tries."""
    tries = [list(map(float, line.split())) for line in output_of(TOOLS / "empty_jobs").splitlines()]
    ours, theirs = map(statistics.median, zip(*tries, strict=True))
    yield HEADING
    yield "A job in a Pool, and with oneTBB's enqueue", "", f"{ours:.0f} ns, {theirs:.0f} ns"
    yield "The one over the other", "≤ 2", f"{ours / theirs:.2f}"
