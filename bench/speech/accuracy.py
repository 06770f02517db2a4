"""Speech recognition beside transformers. Each benchmark yields a table's rows, its heading first."""

import hashlib
import json
import re
import tempfile
from pathlib import Path

from bench.support.peers import CACHE, peer
from bench.support.processes import ROOT, ffmpeg, output_of
from bench.support.program import json_lines, watchword
from bench.support.whisper import JFK, SPEECH, join, librispeech, true_texts, whisper_folder, word_error_rate
from bench.vision.offline import Rows

SIZES = "tiny", "base"
TOLERANCE = 1e-3
WER_MARGIN, JOINED_MARGIN = 0.5, 1.5


def reference() -> Rows:
    """The float path against transformers with the same weights, in three languages, and once with a prompt.

    Features are compared by their largest difference, and the encoder's output by its relative distance. The last
    model has random weights, 128 mel bins and bfloat16 shards, so its tokens mean nothing.
    """
    yield "Model", "Clip", f"Features, ≤ {TOLERANCE}", f"Encoder, ≤ {TOLERANCE}", "Greedy tokens"
    cases = [
        (JFK, ""),
        (JFK, "J. F. Kennedy's inaugural (1961), café; 東京。"),
        (librispeech()[0], ""),
        (SPEECH / "fleurs/fleurs-de-000.ogg", ""),
        (SPEECH / "fleurs/fleurs_zh_1883_clip5.wav", ""),
    ]
    for size in SIZES:
        yield from ((size, *row) for row in differences(whisper_folder(size), cases))
    with tempfile.TemporaryDirectory() as folder:
        peer("save_random_model", whisper_folder("tiny"), folder)
        yield from (("random", *row[:-1], "") for row in differences(Path(folder), cases[:1]))


def differences(model: Path, cases: list[tuple[Path, str]]) -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        dumps = [Path(folder, str(number)) for number in range(len(cases))]
        for dump, (clip, prompt) in zip(dumps, cases, strict=True):
            dump.mkdir()
            ffmpeg("-i", clip, "-t", 30, "-ar", 16000, "-ac", 1, "-f", "f32le", dump / "samples")
            output_of(ROOT / "build/bench/dump_whisper", model, dump, prompt)
        results = peer("reference_differences", model, dumps, [prompt for _, prompt in cases])
    for (clip, prompt), result in zip(cases, results, strict=True):
        name = clip.stem + (", prompted" if prompt else "")
        yield name, f"{result['features']:.0e}", f"{result['states']:.0e}", "same" if result["same"] else "DIFFERENT"


def reference_texts(size: str, clips: list[Path]) -> list[str]:
    """They take minutes, so they are kept."""
    digest = hashlib.sha256(b"".join(clip.read_bytes() for clip in clips)).hexdigest()[:12]
    kept = CACHE / f"transformers-{size}-{digest}.json"
    if not kept.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(peer("reference_texts", whisper_folder(size), clips)))
    return list(json.loads(kept.read_text()))


def transcribe(size: str, clips: list[Path], field: str = "text") -> list[str]:
    printed = watchword("transcribe", *clips, "--model", whisper_folder(size), "--format", "json").stdout
    return [line[field] for line in json_lines(printed)]


def wer() -> Rows:
    """`transcribe` with default settings on 120 LibriSpeech clips and the FLEURS clips, beside transformers."""
    yield "Model", "Figure", "Target", "Measured"
    clips, foreign = librispeech(), sorted((SPEECH / "fleurs").glob("fleurs*"))
    truths = true_texts(clips)
    for size in SIZES:
        theirs = word_error_rate(truths, reference_texts(size, clips))
        yield size, "WER", f"≤ {theirs} (transformers) + {WER_MARGIN}", word_error_rate(truths, transcribe(size, clips))
        with tempfile.TemporaryDirectory() as folder:
            joined = word_error_rate([" ".join(truths)], transcribe(size, [join(clips, Path(folder, "joined.wav"))]))
        yield size, "WER, joined into one file", f"≤ {theirs} + {JOINED_MARGIN}", joined
        found = zip(transcribe(size, foreign, "language"), foreign, strict=True)
        yield size, "FLEURS languages", len(foreign), sum(code == re.split("[-_]", f.name)[1] for code, f in found)
