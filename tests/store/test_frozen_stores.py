"""Stores and recordings as releases wrote them, held to those releases' own answers. See stores/freeze.py."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from bench.support.footage import picture_hashes, save_clip
from bench.support.processes import output_of, wait_for
from bench.support.program import watchword
from tests.store.samples.freeze import CAMERA_PASSWORD
from tests.support.accounts import log_in, stranger

SAMPLES = sorted((Path(__file__).parent / "samples").glob("version-*"))


def as_far_as_known(answer, known):
    """Without the fields that have been added since."""
    if isinstance(known, dict) and isinstance(answer, dict):
        return {key: as_far_as_known(answer.get(key, "missing"), value) for key, value in known.items()}
    if isinstance(known, list) and isinstance(answer, list) and len(known) == len(answer):
        return list(map(as_far_as_known, answer, known))
    return answer


def restore(frozen, data, url):
    # A batch job's result is kept for a week only.
    renewal = f"UPDATE {'public.' if url else ''}batches SET due_ms = {round(time.time() * 1000)};"
    shutil.copytree(frozen / "data", data)
    for dump in frozen.glob("*.sqlite.sql"):
        with closing(sqlite3.connect(data / dump.name.replace("sqlite.sql", "db"))) as database:
            database.executescript(dump.read_text() + ("" if url else renewal))
    if url:
        output_of("psql", "-Xq", "-v", "ON_ERROR_STOP=1", url, "-f", frozen / "postgresql.sql", "-c", renewal)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
@pytest.mark.parametrize("home", ["sqlite", "postgresql", "copied"])
def test_a_released_store_opens_whole(serve, request, tmp_path, whisper_tiny, sample, home):
    frozen, data = sample / ("postgresql" if home == "postgresql" else "sqlite"), tmp_path / "data"
    expected = json.loads((frozen / "expected.json").read_text())
    url = None if home == "sqlite" else request.getfixturevalue("postgres").create()
    restore(frozen, data, url if home == "postgresql" else None)
    if home == "copied":
        watchword("copy-database", url, "--data", data)

    server = serve(node="frozen", speech={"model": str(whisper_tiny)}, **({"database": url} if url else {}))
    log_in(server.http, "owner").raise_for_status()
    wait_for(lambda: not list(data.glob("recordings/gate/*.mp4")), "the last file to be filed")
    known_events = expected["answers"].pop("events?limit=1000")["events"]
    for question, known in expected["answers"].items():
        answer = server.http.get(f"/api/v1/{question}").json()
        for passing in ["finished", "state", "recorder", "node"] * (not question.startswith("recordings")):
            known.pop(passing, None)
        for job in known.get("transcriptions", []):
            del job["finished"]
        assert as_far_as_known(answer, known) == known, question

    # The kill left a track open, and its end is all that may have been added.
    events = {event["id"]: event for event in server.events()}
    for known in known_events:
        assert as_far_as_known(events.pop(known["id"]), known) == known
        assert "thumbnail" not in known or server.http.get(known["thumbnail"]).content.startswith(b"\xff\xd8")
    assert {event["type"] for event in events.values()} <= {"zone.exit", "object.end", "motion.end"}
    visited = {track for visit in server.get("/api/v1/visits", limit=100)["visits"] for track in visit["tracks"]}
    assert visited == {event["track"] for event in known_events if event["type"] == "object.start"}
    assert picture_hashes(save_clip(server, "gate", tmp_path / "clip.mp4")) == expected["pictures"]
    assert [each["id"] for each in server.get("/api/v1/cameras")["removed"]] == ["gate"]
    with stranger(server, headers=expected["guest"]) as guest:
        assert [each["id"] for each in guest.get("/api/v1/cameras").json()["cameras"]] == ["門"]
    assert server.http.patch("/api/v1/cameras/門", json={"url": "rtsp://other.example/side"}).status_code == 400

    server.stop()
    watchword("check", "--deep", "--config", tmp_path / "watchword.yml", "--data", data)
    stored = [file.read_bytes() for file in data.glob("*.db*") if home != "copied" or "spool" in file.name]
    stored += [output_of("pg_dump", url).encode()] if url else []
    assert [each for each in stored if CAMERA_PASSWORD.encode() in each] == []
