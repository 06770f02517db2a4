"""The speech engines that are compared, each in the settings that are worth trying."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx

from bench.peers.ggml import FILE_TYPES, write_ggml
from bench.support.peers import CACHE, peer
from bench.support.processes import peak_memory
from bench.support.whisper import JFK, speech_server, whisper_folder

CLIENTS = 4
OURS = "Watchword"


@dataclass
class Run:
    texts: list[str]
    latencies: list[float]
    seconds: float
    peak_memory: float


# From a number of clients and their clips. Loading the model and a first clip are not timed.
type Setting = Callable[[int, list[Path]], Run]
type Engine = dict[str, Setting]


@dataclass
class OtherServer:
    url: str
    model: str


other_servers: list[OtherServer] = []


def post(http: httpx.Client, file: Path, patience: float = 3600, path: str = "/v1", model: str = "whisper-1") -> str:
    with file.open("rb") as sound:
        fields = {"language": "en", "model": model}
        reply = http.post(f"{path}/audio/transcriptions", files={"file": sound}, data=fields, timeout=patience)
    return str(reply.raise_for_status().json()["text"])


def upload(send: Callable[[Path], str], clients: int, clips: list[Path]) -> Run:
    def timed(clip: Path) -> tuple[str, float]:
        start = time.perf_counter()
        return send(clip), time.perf_counter() - start

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(send, [JFK] * clients))
        start = time.perf_counter()
        texts, latencies = zip(*pool.map(timed, clips), strict=True)
    return Run(list(texts), list(latencies), time.perf_counter() - start, 0)


def run_watchword(size: str, clients: int, clips: list[Path]) -> Run:
    with speech_server(size) as server:
        run = upload(partial(post, server.http), clients, clips)
        run.peak_memory = peak_memory(server.process.pid)
        return run


def run_other_server(server: OtherServer, size: str, clients: int, clips: list[Path]) -> Run:
    key = os.environ.get("WATCHWORD_PEER_KEY")
    with httpx.Client(base_url=server.url, headers={"Authorization": f"Bearer {key}"} if key else {}) as http:
        return upload(partial(post, http, path="", model=server.model.replace("{size}", size)), clients, clips)


def run_peer(function: str, settings: list[object], clients: int, clips: list[Path]) -> Run:
    return Run(**peer(function, *settings, clients, clips, JFK, module="engines"))


def faster_whisper_engines(size: str) -> dict[str, Engine]:
    """A setting is named for its workers and the threads of each."""
    converted, cores = CACHE / f"ctranslate2-{size}", len(os.sched_getaffinity(0))
    if not (converted / "preprocessor_config.json").exists():
        peer("convert", whisper_folder(size), converted)

    def faster(workers: int, batch: int) -> tuple[str, Setting]:
        threads = max(1, cores // workers)
        name = f"{workers} × {threads}" + (f", batches of {batch}" if batch else "")
        return name, partial(run_peer, "faster_whisper", [converted, workers, threads, batch])

    return {
        "faster-whisper": dict(faster(workers, 0) for workers in (1, 2, CLIENTS)),
        "faster-whisper, batched": dict(faster(workers, CLIENTS // workers) for workers in (1, 2)),
    }


def engines(size: str) -> dict[str, Engine]:
    cores = len(os.sched_getaffinity(0))
    files = {kind: CACHE / f"ggml-{size}-{kind}.bin" for kind in FILE_TYPES}
    for kind, file in files.items():
        write_ggml(whisper_folder(size), kind, file)

    def cpp(workers: int, kind: str) -> tuple[str, Setting]:
        threads = max(1, cores // workers)
        return f"{workers} × {threads}, {kind}", partial(run_peer, "whisper_cpp", [files[kind], workers, threads])

    local: dict[str, Engine] = {
        OURS: {"defaults": partial(run_watchword, size)},
        **faster_whisper_engines(size),
        "whisper.cpp": dict(cpp(workers, kind) for workers in (1, 2) for kind in files),
    }
    return local | {server.url: {"as it runs": partial(run_other_server, server, size)} for server in other_servers}
