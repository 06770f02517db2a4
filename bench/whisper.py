"""Whisper models for tests and benchmarks, and the sound that they share."""

import subprocess
from functools import cache
from pathlib import Path

from bench.accuracy import SHARED
from bench.program import PROGRAM

JFK = SHARED / "data/speech/jfk.wav"


@cache
def whisper_folder(size: str) -> Path:
    """Downloads the model into the user's cache if it is not there."""
    pulled = subprocess.run([PROGRAM, "models", "pull", f"openai/whisper-{size}"], stdout=subprocess.PIPE, check=True)
    return Path(pulled.stdout.decode().strip())
