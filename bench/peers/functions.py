"""Runs transformers for the speech benchmarks, with the Python of requirements.txt.

The arguments name a function and give its arguments as a JSON list. The result is printed as JSON.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy

RATE = 16000


class Reference:
    """transformers in float32, greedy, without timestamps, and with the language detected."""

    def __init__(self, folder: str):
        import transformers

        self.model = transformers.WhisperForConditionalGeneration.from_pretrained(folder, dtype="float32").eval()
        self.extractor = transformers.WhisperFeatureExtractor(feature_size=self.model.config.num_mel_bins)
        self.tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=f"{folder}/tokenizer.json")

    def features(self, samples: Any) -> Any:
        return self.extractor(samples, sampling_rate=RATE, return_tensors="pt").input_features

    def tokens(self, samples: Any, prompt: str = "") -> list[int]:
        import torch

        options = {}
        if prompt:
            words = self.tokenizer.encode(" " + prompt, add_special_tokens=False)
            options["prompt_ids"] = torch.tensor([self.model.generation_config.prev_sot_token_id, *words])
        found = self.model.generate(self.features(samples), task="transcribe", **options)[0].tolist()
        return [token for token in found if token < self.model.config.eos_token_id]


def reference_texts(folder: str, clips: list[str]) -> list[str]:
    from faster_whisper import decode_audio

    reference = Reference(folder)
    return [reference.tokenizer.decode(reference.tokens(decode_audio(clip))) for clip in clips]


def reference_differences(folder: str, dumps: list[str], prompts: list[str]) -> list[dict[str, float]]:
    """Compares what bench/tools/dump_whisper wrote into each folder."""
    reference = Reference(folder)
    results = []
    for dump, prompt in zip(dumps, prompts, strict=True):
        samples, our_features, our_states = (
            numpy.fromfile(Path(dump, name), numpy.float32) for name in ["samples", "features", "states"]
        )
        features = reference.features(samples)
        states = reference.model.model.encoder(features).last_hidden_state.detach().numpy().ravel()
        our_tokens = [int(token) for token in Path(dump, "tokens").read_text().split()]
        results.append(
            {
                "features": float(abs(features.numpy().ravel() - our_features).max()),
                "states": float(numpy.linalg.norm(states - our_states) / numpy.linalg.norm(states)),
                "same": our_tokens == reference.tokens(samples, prompt),
            }
        )
    return results


def save_random_model(parent: str, target: str) -> None:
    """Shaped as large-v3 is where that differs from its parent, but small."""
    import torch
    import transformers

    torch.manual_seed(1)
    config = transformers.WhisperConfig.from_pretrained(parent, num_mel_bins=128, encoder_layers=2, decoder_layers=1)
    model = transformers.WhisperForConditionalGeneration(config).to(torch.bfloat16)
    model.save_pretrained(target, max_shard_size="4MB")
    for name in "tokenizer.json", "generation_config.json":
        shutil.copy(Path(parent, name), target)


def convert(folder: str, target: str) -> None:
    import transformers
    from ctranslate2.converters import TransformersConverter

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_tokenizer(self, *_: object, **__: object) -> Any:
            return transformers.WhisperTokenizerFast(tokenizer_file=f"{folder}/tokenizer.json")

    Converter(folder, copy_files=["tokenizer.json"]).convert(target, quantization="int8", force=True)
    bands = json.loads(Path(folder, "config.json").read_text())["num_mel_bins"]
    Path(target, "preprocessor_config.json").write_text(json.dumps({"feature_size": bands}))


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*json.loads(sys.argv[2]))))
