"""The speech server's speed and memory. Each benchmark yields a table's rows, its heading first."""

import os
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

from bench.offline import HEADING, Rows
from bench.peers import CACHE, peer
from bench.processes import ffmpeg, peak_memory
from bench.program import Server
from bench.whisper import flac_seconds, join, librispeech, speech_server, true_texts, whisper_folder, word_error_rate

CLIENTS = 4
LEAST_SPEEDUP = 1.2
LONE_TRIES = 5


@dataclass
class Run:
    texts: list[str]
    latencies: list[float]
    seconds: float
    peak_memory: float


def post(server: Server, file: Path, patience: float = 3600) -> str:
    with file.open("rb") as sound:
        reply = server.http.post(
            "/v1/audio/transcriptions", files={"file": sound}, data={"language": "en"}, timeout=patience
        )
    return str(reply.raise_for_status().json()["text"])


def upload(server: Server, clients: int, clips: list[Path]) -> Run:
    def timed(clip: Path) -> tuple[str, float]:
        start = time.perf_counter()
        return post(server, clip), time.perf_counter() - start

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        texts, latencies = zip(*pool.map(timed, clips), strict=True)
    return Run(list(texts), list(latencies), time.perf_counter() - start, peak_memory(server.process.pid))


def run_watchword(size: str, clips: list[Path], command: Path) -> tuple[Run, list[Run]]:
    with speech_server(size) as server:
        upload(server, CLIENTS, clips[:2])
        return upload(server, CLIENTS, clips), [upload(server, 1, [command] * LONE_TRIES)]


def run_faster_whisper(size: str, clips: list[Path], command: Path) -> tuple[str, Run, list[Run]]:
    """Gives its best setting, a run with that, and runs of the command alone with each setting."""
    folder = CACHE / f"ctranslate2-{size}"
    if not (folder / "tokenizer.json").exists():
        peer("convert", whisper_folder(size), folder)
    cores = len(os.sched_getaffinity(0))
    settings = sorted({(workers, max(1, cores // workers)) for workers in (1, 2, CLIENTS)})
    loads = [(CLIENTS, clips[::10]), (1, [command] * LONE_TRIES)]
    trials = {setting: [Run(**run) for run in peer("faster_whisper", folder, *setting, loads)] for setting in settings}
    workers, threads = min(settings, key=lambda setting: trials[setting][0].seconds)
    [loaded] = peer("faster_whisper", folder, workers, threads, [(CLIENTS, clips)])
    return f"faster-whisper, {workers} × {threads} threads", Run(**loaded), [alone for _, alone in trials.values()]


def speech() -> Rows:
    """120 LibriSpeech clips, four at a time: our server over HTTP, and faster-whisper called in its own process.

    Both are int8 and greedy, and are told the language. faster-whisper gets the workers and threads that did best on
    twelve clips, and for the latency, which is the median for a 3 s clip alone, those that did best on that.
    """
    yield "Model", "Engine", "Audio s/s", f"Ratio, ≥ {LEAST_SPEEDUP}", "WER", "Latency, ms", "Peak memory, MiB"
    clips = librispeech()
    command = min(clips, key=lambda clip: abs(flac_seconds([clip]) - 3))

    def figures(run: Run, alone: list[Run], ratio: str = "") -> tuple[object, ...]:
        latency = min(statistics.median(each.latencies) for each in alone)
        speed, errors = round(flac_seconds(clips) / run.seconds, 1), word_error_rate(true_texts(clips), run.texts)
        return speed, ratio, errors, round(latency * 1000), round(run.peak_memory)

    for size in "tiny", "base":
        ours, alone = run_watchword(size, clips, command)
        name, theirs, theirs_alone = run_faster_whisper(size, clips, command)
        yield size, "Watchword", *figures(ours, alone, f"{theirs.seconds / ours.seconds:.2f}")
        yield size, name, *figures(theirs, theirs_alone)
    yield "small", "Watchword", *figures(*run_watchword("small", clips, command))


def seconds_to_stop(server: Server, file: Path, leave_after: float) -> float:
    """From the client's leaving until the ledger shows no job and the process has been idle for 50 ms."""
    with suppress(httpx.ReadTimeout):
        post(server, file, patience=leave_after)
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
                run = upload(server, 1, [file])
            peaks.append(run.peak_memory)
            yield f"{minutes} minutes", "", f"{run.peak_memory:.0f} MiB at most, in {run.seconds:.0f} s"
        yield "Memory, the longer over the shorter", "≤ 1.2", f"{peaks[1] / peaks[0]:.2f}"
        with speech_server("base") as server:
            slowest = max(seconds_to_stop(server, Path(folder, "10.flac"), 1 + tenth / 10) for tenth in range(10))
        yield "Work after the client leaves, slowest of 10, whisper-base", "≤ 1 s", f"{slowest:.2f} s"
