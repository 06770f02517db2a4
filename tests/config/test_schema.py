"""`watchword schema`, as an editor uses it."""

import json
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from bench.support.program import watchword

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def editor():
    schema = json.loads(watchword("schema").stdout)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def gate_with(settings):
    return f"cameras: {{gate: {{url: 'rtsp://camera', {settings}}}}}"


@pytest.mark.parametrize(
    "text",
    [
        (ROOT / "watchword.example.yml").read_text(),
        "",
        "cameras: []\ndetector:\nx-login: {username: admin}",
        "device: CUDA\ndetector: {device: cpu}\nspeech: {device: '${DEVICE}', grpc: 50051, max_jobs: '${JOBS}'}",
        "storage: {max_size: 1.5 GiB, max_age: 6 months}\nshares: {speech: 25%, cameras: 0.5}",
        "alerts: {rules: {all: , night: {types: zone, cooldown: 5, schedule: [{days: mon-fri, from: 6pm}]}}}",
        gate_with("labels: person, enabled: 'no', password: 1234, record: Events, tracker: {max_gap: 1m30s}"),
    ],
)
def test_the_schema_accepts_what_people_write(editor, text):
    editor.validate(yaml.safe_load(text))


@pytest.mark.parametrize(
    "text",
    [
        "lisen: 127.0.0.1:1",
        "cameras: {gate: {username: admin}}",
        "storage: {max_age: 14}",
        "device: gpu",
        "alerts: {rules: {night: {schedule: {form: 6pm}}}}",
        gate_with("lables: [person]"),
        gate_with("enabled: maybe"),
        gate_with("detector: {device: cuda}"),
        gate_with("motion: {threshold: 300}"),
        gate_with("tracker: {max_gap: soon}"),
        gate_with("lines: {door: {from: [100, 200], to: [1, 1]}}"),
    ],
)
def test_the_schema_flags_what_the_reader_refuses(editor, tmp_path, text):
    assert not editor.is_valid(yaml.safe_load(text))
    (tmp_path / "wrong.yml").write_text(text)
    refused = watchword("check", "--config", tmp_path / "wrong.yml", status=1)
    assert "line 1" in refused.stdout + refused.stderr


def test_the_markdown_is_the_page_of_settings():
    assert watchword("schema", "--format", "markdown").stdout == (ROOT / "docs/settings.md").read_text()
