"""What the speech tests and benchmarks share: models, sound, scoring and a server."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from bench.support.accuracy import SHARED, score
from bench.support.processes import ffmpeg
from bench.support.program import PROGRAM, Json, Server

SPEECH = SHARED / "data/speech"
JFK = SPEECH / "jfk.wav"
MEETINGS = sorted([*SPEECH.glob("meetings/*.flac"), *SPEECH.glob("meetings/*.wav")])


@cache
def whisper_folder(size: str) -> Path:
    """Downloads the model into the user's cache if it is not there."""
    pulled = subprocess.run([PROGRAM, "models", "pull", f"openai/whisper-{size}"], stdout=subprocess.PIPE, check=True)
    return Path(pulled.stdout.decode().strip())


def librispeech() -> list[Path]:
    return sorted((SPEECH / "librispeech").glob("*.flac"))


def true_texts(clips: list[Path]) -> list[str]:
    truth = dict(line.split("\t") for line in (SPEECH / "librispeech/transcripts.tsv").read_text().splitlines())
    return [truth[clip.name] for clip in clips]


def word_error_rate(truths: list[str], texts: list[str]) -> float:
    def table(rows: list[str]) -> str:
        return "".join(f"{number}\t{' '.join(row.split())}\n" for number, row in enumerate(rows))

    return float(score("wer", table(truths), table(texts))["wer"])


def flac_seconds(clips: list[Path]) -> float:
    """From each file's first block."""
    fields = [int.from_bytes(clip.read_bytes()[18:26]) for clip in clips]
    return sum((field & (1 << 36) - 1) / (field >> 44) for field in fields)


def join(clips: list[Path], file: Path) -> Path:
    ffmpeg(*[part for clip in clips for part in ("-i", clip)], "-filter_complex", f"concat={len(clips)}:0:1", file)
    return file


@contextmanager
def speech_server(size: str, **settings: Json) -> Iterator[Server]:
    configuration = {"speech": {"model": str(whisper_folder(size)), **settings}}
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), configuration=configuration) as server:
        server.wait_for_models()
        yield server
