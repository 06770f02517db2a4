"""Makes cameras' clips with sound, and reads what the server recorded of them."""

import json
import subprocess
from datetime import UTC, datetime
from pathlib import Path

from bench.support.accuracy import STREET
from bench.support.processes import ffmpeg, output_of
from bench.support.program import Json, Server, camera_path
from bench.support.whisper import JFK

ALL_TIME = {"from": "2000-01-01T00:00:00Z", "to": "2100-01-01T00:00:00Z"}


def seconds_of(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def spelled(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def talking_clip(file: Path, picture: str = "") -> Path:
    """16 s of the street. The famous words begin after 2 s, in G.711."""
    options = f"-t 16 -af adelay=2000,apad -c:v libx264 -preset veryfast -g 20 {picture} -c:a pcm_alaw -ar 8000"
    ffmpeg("-i", STREET, "-i", JFK, *options.split(), file)
    return file


def recordings(server: Server, camera: str = "") -> list[Json]:
    return list(server.get("/api/v1/recordings", camera=camera)["recordings"])


def recorded_seconds(server: Server, camera: str) -> float:
    return sum(seconds_of(each["end"]) - seconds_of(each["start"]) for each in recordings(server, camera))


def save_clip(server: Server, camera: str, file: Path, span: dict[str, str] = ALL_TIME) -> Path:
    file.write_bytes(server.http.get(f"{camera_path(camera)}/clip.mp4", params=span).raise_for_status().content)
    return file


def files_of(data: Path) -> list[Path]:
    return sorted((data / "recordings").rglob("*.mp4"), key=lambda file: file.name)


def complaints(source: object) -> str:
    """What FFmpeg finds wrong when it decodes all of it."""
    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", str(source), "-enc_time_base:v", "demux", "-f", "null", "-"]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.stderr or ("" if done.returncode == 0 else "failed")


def probe(source: object, *options: object) -> Json:
    return json.loads(
        output_of("ffprobe", "-v", "error", "-of", "json", "-show_format", "-show_streams", *options, source)
    )


def picture_hashes(source: object) -> list[str]:
    """Of each decoded picture, in the order shown."""
    lines = ffmpeg("-i", source, "-an", "-fps_mode", "passthrough", "-f", "framemd5", "-").splitlines()
    return [line.split()[-1] for line in lines if not line.startswith("#")]


def is_run_of_loop(recorded: list[str], loop: list[str]) -> bool:
    """Whether no picture of the looped clip is left out or repeated."""
    return any(
        all(each == loop[(first + at) % len(loop)] for at, each in enumerate(recorded)) for first in range(len(loop))
    )
