"""Runs the fuzzers in fuzz/, each from a few sound inputs. What they learn and find stays in build/fuzz."""

import json
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.support.footage import files_of, recorded_seconds
from bench.support.processes import ROOT, ffmpeg, wait_for
from bench.support.program import Server
from bench.vision.offline import Rows

MINUTES = 10
FOLDER = ROOT / "build/fuzz"


def small_recording() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder, "clip.mp4")
        ffmpeg(*"-f lavfi -i color=s=32x32:r=3 -f lavfi -i anullsrc=r=8000:cl=mono -t 9 -g 3".split(), clip)  # noqa: SIM905
        with Server(
            Path(folder), configuration={"cameras": {"a": {"url": str(clip), "record": "continuous"}}}
        ) as server:
            wait_for(lambda: recorded_seconds(server, "a") > 1.5, "footage")
        return files_of(Path(folder, "data"))[0].read_bytes()


def small_model() -> bytes:
    def field(number: int, *parts: bytes) -> bytes:
        return bytes([number << 3 | 2, len(b"".join(parts))]) + b"".join(parts)

    def port(number: int, name: bytes) -> bytes:
        return field(number, field(1, name), field(2, field(1, b"\x08\x01", field(2, field(1, b"\x08\x20") * 4))))

    return b"\x08\x08" + field(7, port(11, b"images"), port(12, b"output"), port(13, b"x"))


def seeds() -> dict[str, list[bytes]]:
    part = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\nsound\r\n'
    tensors = [
        {"a": {"dtype": kind, "shape": [2, 2], "data_offsets": [0, size]}}
        for kind, size in [("F32", 16), ("F16", 8), ("BF16", 8)]
    ]
    headers = [json.dumps(each).encode() for each in [*tensors, {"weight_map": {"a": "b.safetensors"}}]]
    return {
        "multipart": [b'multipart/form-data; boundary="x"\n' + part * 2 + b"--x--\r\n"],
        "wyoming": [
            b'{"type":"audio-chunk","data":{"a":[1]},"data_length":10,"payload_length":2}\n{"rate":1}ab{"type":"ping"}\n'
        ],
        "safetensors": headers + [each + b" " for each in headers],
        "range": [b"bytes=0-9", b"bytes=-5", b"bytes=7-"],
        "mp4": [small_recording()],
        "onnx": [small_model()],
    }


def fuzz(minutes: float = MINUTES) -> Rows:
    """libFuzzer with AddressSanitizer and UBSan, two parsers at a time."""

    def run(name: str, inputs: list[bytes]) -> tuple[object, ...]:
        corpus = FOLDER / "corpus" / name
        corpus.mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (corpus / f"seed-{number}").write_bytes(content)
        options = [f"-max_total_time={minutes * 60:.0f}", "-max_len=20000", "-timeout=20", "-print_final_stats=1"]
        done = subprocess.run(
            [FOLDER / f"fuzz_targets/fuzz_{name}", corpus, f"-artifact_prefix={FOLDER}/{name}-", *options],
            capture_output=True,
        )
        said = done.stderr.decode(errors="replace")
        (FOLDER / f"{name}.log").write_text(said)
        runs = int(re.findall(r"number_of_executed_units: (\d+)", said)[0])
        edges = ["?", *re.findall(r"cov: (\d+)", said)][-1]
        return name, f"{runs:,}", edges, "Nothing" if done.returncode == 0 else f"See build/fuzz/{name}.log"

    yield "Parser", "Inputs tried", "Edges reached", "Found"
    with ThreadPoolExecutor(2) as pool:
        inputs = seeds()
        yield from pool.map(run, inputs, inputs.values())
