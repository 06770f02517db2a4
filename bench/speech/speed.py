"""The speech server's speed and memory. Each benchmark yields a table's rows, its heading first."""

import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import httpx
import psutil

from bench.speech.engines import CLIENTS, OURS, Engine, Run, engines, faster_whisper_engines, post, run_watchword
from bench.support.processes import ffmpeg, peak_memory
from bench.support.program import Server
from bench.support.rounds import ROUNDS, alternate, median_ratio
from bench.support.whisper import flac_seconds, join, librispeech, speech_server, true_texts, word_error_rate
from bench.vision.offline import HEADING, Rows

SIZES = "tiny", "base"
TURBO = "large-v3-turbo"
LONE_TRIES = 3


@dataclass
class Result:
    """One engine's, with a figure for each round."""

    setting: str
    seconds: list[float]
    word_errors: float
    peak_memory: float

    def times_slower_than(self, other: "Result") -> float:
        return median_ratio(self.seconds, other.seconds)


def thirds() -> list[list[Path]]:
    """The clips, dealt out among the rounds."""
    return [librispeech()[start::ROUNDS] for start in range(ROUNDS)]


def sound_a_second(result: Result) -> float:
    return flac_seconds(librispeech()) / sum(result.seconds)


def race(
    contenders: dict[str, Engine], clients: int, trial: list[Path], rounds: list[list[Path]]
) -> dict[str, tuple[str, list[Run]]]:
    """Each engine runs with the setting that does best on `trial`."""

    def best(engine: Engine) -> str:
        return min(engine, key=lambda name: len(engine) > 1 and engine[name](clients, trial).seconds)

    settings = {name: best(engine) for name, engine in contenders.items()}
    runs = alternate({name: partial(contenders[name][each], clients) for name, each in settings.items()}, rounds)
    return {name: (settings[name], runs[name]) for name in contenders}


def sum_up(setting: str, runs: list[Run], truths: list[str]) -> Result:
    errors = word_error_rate(truths, [text for run in runs for text in run.texts])
    return Result(setting, [run.seconds for run in runs], errors, max(run.peak_memory for run in runs))


def for_one_client(size: str) -> dict[str, Engine]:
    """More workers than one would stand idle."""
    return {
        name: {key: setting for key, setting in engine.items() if len(engine) == 1 or key.startswith("1 ×")}
        for name, engine in engines(size).items()
    }


@cache
def clip_results(size: str) -> dict[str, Result]:
    rounds = thirds()
    truths = true_texts([clip for clips in rounds for clip in clips])
    raced = race(engines(size), CLIENTS, librispeech()[::15], rounds)
    return {name: sum_up(*each, truths) for name, each in raced.items()}


@cache
def command_results(size: str) -> dict[str, Result]:
    tries = [min(librispeech(), key=lambda clip: abs(flac_seconds([clip]) - 3))] * LONE_TRIES
    results = {}
    for name, (setting, runs) in race(for_one_client(size), 1, tries[:2], [tries] * ROUNDS).items():
        results[name] = sum_up(setting, runs, true_texts(tries * ROUNDS))
        results[name].seconds = [statistics.median(run.latencies) for run in runs]
    return results


@cache
def file_results(size: str) -> dict[str, Result]:
    parts = thirds()
    contenders = {
        name: each for name, each in for_one_client(size).items() if name not in {"faster-whisper", "whisper.cpp"}
    }
    with tempfile.TemporaryDirectory() as folder:
        files = [[join(clips, Path(folder, f"{number}.wav"))] for number, clips in enumerate(parts)]
        raced = race(contenders, 1, [], files)
    return {name: sum_up(*each, [" ".join(true_texts(clips)) for clips in parts]) for name, each in raced.items()}


def speech() -> Rows:
    """120 LibriSpeech clips, four at a time, and a 3 s clip alone. Each peer has the setting that suits it best."""
    yield "Model", "Engine", "Setting", "Audio s/s", "We are quicker by", "WER", "Peak MiB", "Latency alone, ms"
    for size in SIZES:
        for name, each in clip_results(size).items():
            speed, ratio = f"{sound_a_second(each):.1f}", f"{each.times_slower_than(clip_results(size)[OURS]):.2f}"
            latency = round(1000 * statistics.median(command_results(size)[name].seconds))
            yield size, name, each.setting, speed, ratio, each.word_errors, round(each.peak_memory) or "", latency


def file() -> Rows:
    """The same clips, joined into three files, each sent alone."""
    yield "Model", "Engine", "Audio s/s", "We are quicker by", "WER", "Peak MiB"
    for size in SIZES:
        for name, each in file_results(size).items():
            speed, ratio = f"{sound_a_second(each):.1f}", f"{each.times_slower_than(file_results(size)[OURS]):.2f}"
            yield size, name, speed, ratio, each.word_errors, round(each.peak_memory) or ""


def lead() -> Rows:
    """Beside faster-whisper. With base it has its best setting of five, and with turbo 18 clips and two workers."""
    yield "Model", "Sound", "Audio s/s: ours, the peer's", "Its setting", "We are quicker by", "WER: ours, the peer's"

    def row(size: str, peer: Engine, clients: int, rounds: list[list[Path]], parts: list[list[Path]]) -> list[object]:
        contenders: dict[str, Engine] = {OURS: {"defaults": partial(run_watchword, size)}, "peer": peer}
        truths = [
            text for clips in parts for text in ([" ".join(true_texts(clips))] if clients == 1 else true_texts(clips))
        ]
        ours, theirs = (
            sum_up(*each, truths) for each in race(contenders, clients, librispeech()[::15], rounds).values()
        )
        speeds = ", ".join(f"{sum(map(flac_seconds, parts)) / sum(each.seconds):.1f}" for each in (ours, theirs))
        return [
            speeds,
            theirs.setting,
            f"{theirs.times_slower_than(ours):.2f}",
            f"{ours.word_errors}, {theirs.word_errors}",
        ]

    def settings(size: str, wanted: Callable[[str], bool]) -> Engine:
        return {
            name: run for each in faster_whisper_engines(size).values() for name, run in each.items() if wanted(name)
        }

    yield "base", "Clips, four at a time", *row("base", settings("base", bool), CLIENTS, thirds(), thirds())
    with tempfile.TemporaryDirectory() as folder:
        files = [[join(clips, Path(folder, f"{number}.wav"))] for number, clips in enumerate(thirds())]
        batched = settings("base", lambda name: name.startswith("1 ×") and "batches" in name)
        yield "base", "Long files", *row("base", batched, 1, files, thirds())
    few = [clips[::7] for clips in thirds()]
    yield "turbo", "Clips, four at a time", *row(TURBO, settings(TURBO, "2 × 1".__eq__), CLIENTS, few, few)


def seconds_to_stop(server: Server, file: Path, leave_after: float) -> float:
    """From the client's leaving until the ledger shows no job and the process has been idle for 50 ms."""
    with suppress(httpx.ReadTimeout):
        post(server.http, file, patience=leave_after)
    left, process = time.monotonic(), psutil.Process(server.process.pid)
    while server.stage(None, "speech")["running"] or process.cpu_percent(0.05) > 25:
        pass
    return time.monotonic() - left


def long() -> Rows:
    """The LibriSpeech clips in a loop, as one FLAC file over HTTP to a new server with whisper-tiny."""
    yield HEADING
    with tempfile.TemporaryDirectory() as folder:
        joined, peaks = join(librispeech(), Path(folder, "joined.wav")), []
        for minutes in 10, 240:
            file = Path(folder, f"{minutes}.flac")
            ffmpeg("-stream_loop", -1, "-i", joined, "-t", minutes * 60, "-compression_level", 0, file)
            with speech_server("tiny") as server:
                # Loading the model takes more memory than any job, and would hide a difference.
                Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")
                start = time.monotonic()
                post(server.http, file)
                seconds = time.monotonic() - start
                peaks.append(peak_memory(server.process.pid))
            yield f"{minutes} minutes", "", f"{peaks[-1]:.0f} MiB at most, in {seconds:.0f} s"
        yield "Memory, the longer over the shorter", "≤ 1.2", f"{peaks[1] / peaks[0]:.2f}"
        with speech_server("base") as server:
            slowest = max(seconds_to_stop(server, Path(folder, "10.flac"), 1 + tenth / 10) for tenth in range(10))
        yield "Work after the client leaves, slowest of 10, whisper-base", "≤ 1 s", f"{slowest:.2f} s"
