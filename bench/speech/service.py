"""Live words and fair turns, on a server with whisper-base. Each benchmark yields a table's rows, its heading first."""

import json
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil

from bench.support.processes import ffmpeg, wait_for
from bench.support.program import Json, Server
from bench.support.whisper import MEETINGS, join, librispeech, speech_server, true_texts, word_error_rate
from bench.vision.offline import Rows

SECOND = 32000


def play(server: Server, file: Path) -> list[tuple[Json, float]]:
    """Sends it in real time, and gives each final word with the time from its end to its arrival."""
    with tempfile.TemporaryDirectory() as folder:
        ffmpeg("-i", file, "-ar", 16000, "-ac", 1, "-f", "s16le", Path(folder, "raw"))
        sound = Path(folder, "raw").read_bytes()
    with server.websocket("/api/v1/transcribe?words=true") as socket:
        socket.recv()
        began = time.monotonic()

        def send() -> None:
            for at in range(0, len(sound), SECOND // 10):
                time.sleep(max(0, began + at / SECOND + 0.1 - time.monotonic()))
                socket.send(sound[at : at + SECOND // 10])
            socket.send(json.dumps({"kind": "end"}))

        threading.Thread(target=send, daemon=True).start()
        messages = ((json.loads(text), time.monotonic() - began) for text in socket)
        return [
            (word, now - word["end"])
            for message, now in messages
            if message["kind"] == "final"
            for word in message["words"]
        ]


def settling() -> Rows:
    """Two streams at a time, in real time. LibriSpeech is all its clips, joined into two recordings."""
    yield "Sound", "Final after: median, s", "p95, s", "Cores a stream", "WER", "WER as a file"
    halves = [librispeech()[::2], librispeech()[1::2]]
    with speech_server("base") as server, tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        joined = [join(clips, Path(folder, f"{number}.flac")) for number, clips in enumerate(halves)]
        process = psutil.Process(server.process.pid)
        for name, files in {"Meetings": MEETINGS, "LibriSpeech": joined}.items():
            cpu, began = sum(process.cpu_times()[:2]), time.monotonic()
            heard = list(pool.map(lambda file: play(server, file), files))
            cores = (sum(process.cpu_times()[:2]) - cpu) / (time.monotonic() - began) / 2
            delays = [delay for words in heard for _, delay in words]
            rates: list[object] = ["", ""]
            if files is joined:
                truths = [" ".join(true_texts(clips)) for clips in halves]
                live = [" ".join(word["word"] for word, _ in words) for words in heard]
                whole = [
                    server.http.post("/v1/audio/transcriptions", files={"file": file.read_bytes()}).json()["text"]
                    for file in files
                ]
                rates = [word_error_rate(truths, live), word_error_rate(truths, whole)]
            yield (
                name,
                round(statistics.median(delays), 2),
                round(statistics.quantiles(delays, n=20)[-1], 2),
                round(cores, 2),
                *rates,
            )


def fairness() -> Rows:
    """One account sends 100 clips of 30 s at once, and another then sends one at a time. Median and worst of five."""
    yield "Clip", "Alone, s", "Behind the 100, s", "Worst, s"
    with speech_server("base", max_wait="10min") as server, tempfile.TemporaryDirectory() as folder:
        ffmpeg("-i", join(librispeech()[:6], Path(folder, "joined.flac")), "-t", 29.5, Path(folder, "long.flac"))
        clips = {"30 s": Path(folder, "long.flac").read_bytes(), "7 s": librispeech()[0].read_bytes()}
        login = {"name": "few", "password": "a long enough password"}
        server.http.post("/api/v1/users", json=login | {"role": "admin"}).raise_for_status()
        server.http.post("/api/v1/session", json=login).raise_for_status()
        server.http.post("/api/v1/users", json=login | {"name": "many", "role": "viewer"}).raise_for_status()
        token = server.http.post("/api/v1/tokens", json={"user": "many"}).json()["token"]

        def times(clip: bytes) -> list[float]:
            replies = [server.http.post("/v1/audio/transcriptions", files={"file": clip}) for _ in range(5)]
            return [round(reply.raise_for_status().elapsed.total_seconds(), 2) for reply in replies]

        alone = {name: statistics.median(times(clip)) for name, clip in clips.items()}
        flood = httpx.Client(
            base_url=server.origin, headers={"Authorization": f"Bearer {token}"}, timeout=600, trust_env=False
        )
        with flood, ThreadPoolExecutor(100) as pool:
            for _ in range(100):
                pool.submit(flood.post, "/v1/audio/transcriptions", files={"file": clips["30 s"]})
            wait_for(lambda: server.stage(None, "speech")["queued"] > 85, "the clips to be queued")
            for name, clip in clips.items():
                behind = times(clip)
                yield name, alone[name], statistics.median(behind), max(behind)
            server.stop()
