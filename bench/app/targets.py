"""Holds the benchmarks of speed against their targets, in one table."""

import statistics
from collections.abc import Iterator

from bench.camera import capacity
from bench.speech import speed as speech
from bench.speech.engines import OURS
from bench.support.plots import draw_bars
from bench.support.rounds import median_ratio
from bench.vision import offline
from bench.vision.offline import Rows

type Verdicts = Iterator[tuple[str, str, str, bool]]

WER_MARGIN = 0.5


def video_verdicts() -> Verdicts:
    share = median_ratio(offline.street_costs(offline.ANALYZE), offline.street_costs(offline.DETECT))
    mota, idf1 = offline.street_scores(offline.ANALYZE)
    yield "Street clip: CPU, of `detect` on every frame", "≤ 25%", f"{share:.1%}", share <= 0.25
    yield "Street clip: MOTA, IDF1", "≥ 80, ≥ 75", f"{mota}, {idf1}", mota >= 80 and idf1 >= 75

    costs = capacity.still_costs()
    ratio = median_ratio(costs[capacity.OURS], costs[capacity.STREAM_FLOOR])
    yield "A still camera: CPU, of decoding its stream", "≤ 0.5×", f"{ratio:.2f}×", ratio <= 0.5

    alone, crowd = capacity.many_sites()
    found = min(crowd.crossings) / alone.crossings[0]
    yield "32 cameras: p95 frame age of the worst", "≤ 250 ms", f"{crowd.frame_age:.0f} ms", crowd.frame_age <= 250
    yield "32 cameras: crossings, of those found alone", "≥ 90%", f"{found:.0%}", found >= 0.9
    yield "32 cameras: memory", "≤ 1,024 MiB", f"{crowd.peak_memory:.0f} MiB", crowd.peak_memory <= 1024

    few, many = capacity.growing_sites().values()
    cpu = median_ratio([site.cores for site in many], [site.cores for site in few])
    memory = median_ratio([site.peak_memory for site in many], [site.peak_memory for site in few])
    yield "From 3 to 30 cameras: CPU, memory", "≤ 10×", f"{cpu:.1f}×, {memory:.1f}×", max(cpu, memory) <= 10


def lead(results: dict[str, speech.Result], *peers: str) -> float:
    """Over the quickest of the engines whose names begin so."""
    return min(each.times_slower_than(results[OURS]) for name, each in results.items() if name.startswith(peers))


def speech_verdicts(size: str) -> Verdicts:
    clips = speech.clip_results(size)
    for peer, least in ("faster-whisper", 2), ("whisper.cpp", 3):
        ratio = lead(clips, peer)
        yield f"Clips, {size}: speed, of {peer}'s best", f"≥ {least}×", f"{ratio:.2f}×", ratio >= least
    ours = clips[OURS].word_errors
    theirs = min(each.word_errors for name, each in clips.items() if name.startswith(("faster-whisper", "whisper.cpp")))
    yield (
        f"Clips, {size}: WER, over the best peer's",
        f"≤ {WER_MARGIN}",
        f"{ours - theirs:+.2f}",
        ours - theirs <= WER_MARGIN,
    )
    ratio = 1 / lead(speech.command_results(size), "faster-whisper", "whisper.cpp")
    yield f"A 3 s command, {size}: latency, of the quicker peer's", "≤ 50%", f"{ratio:.0%}", ratio <= 0.5
    ratio = lead(speech.file_results(size), "faster-whisper")
    yield f"A long file, {size}: speed, of faster-whisper's batched", "≥ 1×", f"{ratio:.2f}×", ratio >= 1


def draw_peers() -> None:
    street = {name.replace("`", ""): statistics.median(offline.street_costs(name)) for name in offline.street_runs()}
    street["Watchword analyze"] = street.pop("analyze")
    panels = {"Street clip: CPU seconds (less is better)": street}
    for size in speech.SIZES:
        panels[f"Whisper {size}: seconds of sound a second (more is better)"] = {
            name: speech.sound_a_second(each) for name, each in speech.clip_results(size).items()
        }
    draw_bars("peers", panels, OURS)


def targets() -> Rows:
    """Each ratio is the median of three rounds, in which the programs take turns."""
    yield "Work", "Target", "Measured", "Met"
    for verdicts in video_verdicts(), *map(speech_verdicts, speech.SIZES):
        for *cells, met in verdicts:
            yield *cells, "Yes" if met else "**No**"
    draw_peers()
