"""Runs faster-whisper or whisper.cpp, with the Python of requirements.txt. Both are greedy and give no timestamps,
which is their quickest way.

The arguments name a function and give its arguments as a JSON list. The result is printed as JSON.
"""

import json
import re
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, batched, pairwise
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy

RATE = 16000
GREEDY = {"language": "en", "beam_size": 1, "best_of": 1, "without_timestamps": True}

type Transcriber = Callable[[tuple[str, ...]], list[str]]


def measure(transcribe: Transcriber, clips: list[str], warm_up: str, workers: int, group: int = 1) -> dict[str, Any]:
    def timed(some: tuple[str, ...]) -> tuple[list[str], float]:
        start = time.perf_counter()
        return transcribe(some), time.perf_counter() - start

    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(timed, [(warm_up,)] * workers))
        start = time.perf_counter()
        texts, latencies = zip(*pool.map(timed, batched(clips, group)), strict=True)
    return {
        "texts": [text for some in texts for text in some],
        "latencies": latencies,
        "seconds": time.perf_counter() - start,
        "peak_memory": int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024,
    }


def faster_whisper(
    folder: str, workers: int, threads: int, batch: int, clients: int, clips: list[str], warm_up: str
) -> dict[str, Any]:
    """With a `batch`, the clients' clips go through the model together, and so do the parts of a lone file."""
    from faster_whisper import BatchedInferencePipeline, WhisperModel, decode_audio

    model = WhisperModel(folder, device="cpu", compute_type="int8", num_workers=workers, cpu_threads=threads)

    def plain(some: tuple[str, ...]) -> list[str]:
        return ["".join(segment.text for segment in model.transcribe(some[0], **GREEDY)[0])]

    def in_parts(some: tuple[str, ...]) -> list[str]:
        segments, _ = BatchedInferencePipeline(model).transcribe(some[0], batch_size=batch, **GREEDY)
        return ["".join(segment.text for segment in segments)]

    def together(some: tuple[str, ...]) -> list[str]:
        sounds = [decode_audio(clip) for clip in some]
        edges = accumulate((len(sound) / RATE for sound in sounds), initial=0.0)
        spans = [{"start": start, "end": end} for start, end in pairwise(edges)]
        segments, _ = BatchedInferencePipeline(model).transcribe(
            numpy.concatenate(sounds), batch_size=batch, clip_timestamps=spans, **GREEDY
        )
        return [segment.text for segment in segments]

    if not batch:
        return measure(plain, clips, warm_up, clients)
    if clients == 1:
        return measure(in_parts, clips, warm_up, 1)
    return measure(together, clips, warm_up, clients // batch, batch)


def whisper_cpp(file: str, workers: int, threads: int, clients: int, clips: list[str], warm_up: str) -> dict[str, Any]:
    from faster_whisper import decode_audio
    from pywhispercpp.model import Model

    idle: SimpleQueue[Any] = SimpleQueue()
    for _ in range(workers):
        options = {"language": "en", "no_timestamps": True, "greedy": {"best_of": 1}, "print_progress": False}
        idle.put(Model(file, n_threads=threads, **options))
    if "AVX2 = 1" not in Model.system_info():
        raise SystemExit(f"this build of whisper.cpp does not use AVX2: {Model.system_info()}")

    def transcribe(some: tuple[str, ...]) -> list[str]:
        model = idle.get()
        segments = model.transcribe(decode_audio(some[0]))
        idle.put(model)
        return [" ".join(segment.text for segment in segments)]

    return measure(transcribe, clips, warm_up, clients)


if __name__ == "__main__":
    # CTranslate2's converters would import these, and add to its memory what its users need not install.
    sys.modules.update(dict.fromkeys(["torch", "transformers"]))  # type: ignore[arg-type]
    print(json.dumps(globals()[sys.argv[1]](*json.loads(sys.argv[2]))))
