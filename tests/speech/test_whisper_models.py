"""Whisper folders as people have them. Each is whisper-tiny saved another way."""

import json
import re
import shutil
import struct
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy
import pytest
from safetensors.numpy import load_file

from bench.support.program import PROGRAM, offline_environment, watchword
from bench.support.whisper import JFK
from tests.support.speaking_camera import has_famous_words

pytestmark = pytest.mark.usefixtures("shared_data")

ENCODERS = {
    "F32": lambda values: values.tobytes(),
    "F16": lambda values: values.astype("<f2").tobytes(),
    "BF16": lambda values: ((values.view("<u4") + 0x8000) >> 16).astype("<u2").tobytes(),
}


@pytest.fixture(scope="module")
def weights(whisper_tiny):
    return load_file(whisper_tiny / "model.safetensors")


@pytest.fixture
def folder(whisper_tiny, tmp_path):
    """The model without its weights."""
    yield shutil.copytree(whisper_tiny, tmp_path / "my model", ignore=shutil.ignore_patterns("*.safetensors*"))
    shutil.rmtree(tmp_path / "my model")


def save(file, tensors, kind="F16"):
    """By hand, since NumPy has no bfloat16."""
    header, data = {}, bytearray()
    for name, values in tensors.items():
        start = len(data)
        data += ENCODERS[kind](values)
        header[name] = {"dtype": kind, "shape": values.shape, "data_offsets": [start, len(data)]}
    text = json.dumps(header).encode()
    file.write_bytes(struct.pack("<Q", len(text)) + text + data)


def change(file, **settings):
    file.write_text(json.dumps(json.loads(file.read_text()) | settings))


def transcribe(folder, *arguments, status=0):
    return watchword("transcribe", JFK, "--model", folder, *arguments, status=status)


def test_float16_weights_in_float(folder, weights):
    save(folder / "model.safetensors", weights)
    assert has_famous_words(transcribe(folder, "--precision", "float").stdout)


@pytest.mark.parametrize("beams", [1, 4])
def test_the_graphs_for_a_gpu_give_the_words_of_float(whisper_tiny, beams):
    def words(precision):
        text = transcribe(whisper_tiny, "--precision", precision, "--beam-size", beams).stdout
        return re.findall(r"\w+", text.lower())

    assert words("half") == words("float")


def test_bfloat16_shards_with_the_older_tokenizer_files(folder, weights):
    places = {name: f"model-{number % 3}.safetensors" for number, name in enumerate(weights)}
    for shard in set(places.values()):
        save(folder / shard, {name: weights[name] for name in weights if places[name] == shard}, "BF16")
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    (folder / "tokenizer.json").unlink()
    (folder / "vocab.json").write_text(json.dumps(tokenizer["model"]["vocab"]))
    (folder / "added_tokens.json").write_text(json.dumps({t["content"]: t["id"] for t in tokenizer["added_tokens"]}))
    assert has_famous_words(transcribe(folder).stdout)


def test_128_mel_bins(folder, weights):
    """The first layer is spread over the finer bins, so that it sees nearly what it was trained on."""
    centres = numpy.arange(1, 81) * 129 / 81 - 1
    spread = numpy.maximum(0, 1 - abs(numpy.arange(128) - centres[:, None]) / 1.6)
    spread = (spread / spread.sum(axis=1, keepdims=True)).astype("f4")
    name = "model.encoder.conv1.weight"
    save(folder / "model.safetensors", weights | {name: numpy.einsum("oik,ij->ojk", weights[name], spread)})
    change(folder / "config.json", num_mel_bins=128)
    assert has_famous_words(transcribe(folder).stdout)


def test_a_model_of_english_alone_is_given_no_language_and_refuses_others(folder, whisper_tiny):
    (folder / "model.safetensors").symlink_to(whisper_tiny / "model.safetensors")
    change(folder / "generation_config.json", is_multilingual=False)
    assert json.loads(transcribe(folder, "--format", "json").stdout)["language"] == "en"
    assert "only the language en" in transcribe(folder, "--language", "de", status=1).stderr
    assert "cannot translate" in transcribe(folder, "--translate", status=1).stderr


def test_a_model_with_a_pruned_decoder_refuses_to_translate(folder, whisper_tiny):
    (folder / "model.safetensors").symlink_to(whisper_tiny / "model.safetensors")
    change(folder / "config.json", decoder_layers=3)
    change(folder / "generation_config.json", alignment_heads=[[2, 2]])
    assert "not trained to translate" in transcribe(folder, "--translate", status=1).stderr


def test_a_damaged_folder_is_explained(folder, whisper_tiny):
    assert "model.safetensors" in transcribe(folder, status=1).stderr
    with (whisper_tiny / "model.safetensors").open("rb") as whole:
        (folder / "model.safetensors").write_bytes(whole.read(1 << 20))
    assert "model.safetensors" in transcribe(folder, status=1).stderr
    change(folder / "config.json", d_model=-1)
    assert "d_model" in transcribe(folder, status=1).stderr
    change(folder / "config.json", model_type="bert")
    assert "not a Whisper" in transcribe(folder, status=1).stderr


def test_any_repository_is_downloaded_once(folder, weights, tmp_path):
    save(folder / "part.safetensors", weights)
    index = {"weight_map": dict.fromkeys(weights, "part.safetensors")}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    (tmp_path / "hub/someone/tuned/resolve").mkdir(parents=True)
    (tmp_path / "hub/someone/tuned/resolve/main").symlink_to(folder)

    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "hub")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as hub:
        environment = offline_environment(tmp_path) | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        Thread(target=hub.serve_forever).start()
        try:
            subprocess.run([PROGRAM, "models", "pull", "someone/tuned"], env=environment, check=True)
        finally:
            hub.shutdown()
    command = [PROGRAM, "transcribe", JFK, "--model", "someone/tuned"]
    assert has_famous_words(subprocess.check_output(command, env=environment, text=True))
