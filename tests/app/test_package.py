"""The archive that `./run package` writes, used as on another machine."""

import subprocess

from bench.support import program
from bench.support.accuracy import MODELS
from bench.support.processes import ROOT, wait_for
from bench.support.whisper import JFK


def test_the_archive_gives_a_visit_and_a_transcript(serve, talking, whisper_tiny, tmp_path, monkeypatch):
    subprocess.run([ROOT / "run", "package", "archive"], check=True)
    archive = max((ROOT / "build").glob("watchword-*.tar.gz"), key=lambda file: file.stat().st_mtime)
    subprocess.run(["tar", "-xzf", archive, "-C", tmp_path, "--strip-components=1"], check=True)
    monkeypatch.setattr(program, "PROGRAM", tmp_path / "bin/watchword")
    monkeypatch.setenv("PATH", "")

    assert "your country" in program.watchword("transcribe", JFK, "--model", whisper_tiny).stdout
    server = serve(talking, "--models", MODELS)
    visits = wait_for(lambda: [each for each in server.get("/api/v1/visits")["visits"] if each["labels"]], "a visit")
    assert "person" in visits[0]["labels"]
    with open(f"/proc/{server.process.pid}/maps") as mapped:
        assert [line for line in mapped if "/watchword/env-" in line and ".so" in line] == []
