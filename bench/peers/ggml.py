"""Writes a Whisper from Hugging Face as whisper.cpp's model file, so that both engines have the same weights."""

import json
import re
import struct
from pathlib import Path

import numpy
from numpy.typing import NDArray
from safetensors.numpy import load_file

type Weights = NDArray[numpy.float32]

FILE_TYPES = {"f16": 1, "q8_0": 2007}  # The thousands hold the version of the quantised format.
FLOAT32, FLOAT16, Q8_0 = 0, 1, 8
SIZES = (
    "vocab_size max_source_positions d_model encoder_attention_heads encoder_layers "
    "max_target_positions d_model decoder_attention_heads decoder_layers num_mel_bins"
)
NAMES = {
    r"^model\.": "",
    r"\.layers\.": ".blocks.",
    r"encoder\.layer_norm": "encoder.ln_post",
    r"decoder\.layer_norm": "decoder.ln",
    r"embed_positions\.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    "final_layer_norm": "mlp_ln",
    "_layer_norm": "_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
}


def integers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def mel_filters(bins: int) -> Weights:
    """Slaney's scale, which is linear up to 1 kHz, for an FFT of 400 samples at 16 kHz."""
    step = numpy.log(6.4) / 27
    mels = numpy.linspace(0, 15 + numpy.log(8) / step, bins + 2)
    edges = numpy.where(mels < 15, mels * 200 / 3, 1000 * numpy.exp(step * (mels - 15)))
    hertz = numpy.linspace(0, 8000, 201)
    triangles = [numpy.interp(hertz, edges[at : at + 3], [0, 2 / (edges[at + 2] - edges[at]), 0]) for at in range(bins)]
    return numpy.array(triangles, numpy.float32)


def token_bytes(folder: Path) -> list[bytes]:
    """The tokenizer spells each byte that is not printable as a letter from 256 up."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = sorted(set(range(256)) - set(printable))
    byte_of = {chr(each): each for each in printable} | {chr(256 + at): each for at, each in enumerate(others)}
    vocabulary = json.loads((folder / "tokenizer.json").read_text())["model"]["vocab"]
    return [bytes(byte_of[letter] for letter in token) for token in sorted(vocabulary, key=vocabulary.get)]


def in_blocks(weights: Weights) -> bytes:
    blocks = weights.reshape(-1, 32)
    steps = numpy.abs(blocks).max(axis=1, keepdims=True).clip(1e-12) / 127
    levels = numpy.rint(blocks / steps).astype(numpy.int8)
    return numpy.hstack([steps.astype(numpy.float16).view(numpy.int8), levels]).tobytes()


def tensor(name: str, weights: Weights, kind: str) -> bytes:
    for pattern, replacement in NAMES.items():
        name = re.sub(pattern, replacement, name)
    if weights.ndim == 1 or "positional" in name:
        element, content = FLOAT32, weights.tobytes()
    elif weights.ndim == 2 and kind == "q8_0":
        element, content = Q8_0, in_blocks(weights)
    else:
        element, content = FLOAT16, weights.astype(numpy.float16).tobytes()
    shape = (*weights.shape, 1) if re.search(r"conv\d\.bias", name) else weights.shape
    return integers(len(shape), len(name), element, *reversed(shape)) + name.encode() + content


def write_ggml(folder: Path, kind: str, file: Path) -> None:
    config = json.loads((folder / "config.json").read_text())
    filters, tokens = mel_filters(config["num_mel_bins"]), token_bytes(folder)
    parts = [b"lmgg", integers(*(config[size] for size in SIZES.split()), FILE_TYPES[kind])]
    parts += [integers(*filters.shape), filters.tobytes()]
    parts += [integers(len(tokens)), *(integers(len(token)) + token for token in tokens)]
    parts += [tensor(name, weights, kind) for name, weights in load_file(folder / "model.safetensors").items()]
    file.write_bytes(b"".join(parts))
