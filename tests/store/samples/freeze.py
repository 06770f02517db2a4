"""Freezes what a release stores: `WATCHWORD_PROGRAM=… python -m stores.freeze NAME`, with tests/ on PYTHONPATH.

The release runs once on SQLite and once on PostgreSQL, and is killed while it records. Its database, its files and its
own answers are kept, and test_frozen_stores.py holds every later build to them. The footage is a drawn pattern.
"""

import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from bench.support.footage import ALL_TIME, files_of, picture_hashes, recordings
from bench.support.postgres import Postgres
from bench.support.processes import ffmpeg, output_of, wait_for
from bench.support.program import Server
from bench.support.whisper import whisper_folder
from tests.support.accounts import add_user, bearer, log_in, take_over
from tests.support.scene import make_scene, watching

MASK = [[0, 0], [0.25, 0], [0.25, 0.25], [0, 0.25]]
CAMERA_PASSWORD = "frozen-camera-password"
QUESTIONS = ["events?limit=1000", "recordings?camera=gate", "stars", "users", "tokens", "alerts", "transcriptions"]


def fill(folder, settings):
    clip = make_scene(folder / "scene.mp4", "-c:v libx264 -bf 0 -g 10 -crf 40 -s 160x120")
    ffmpeg("-f", "lavfi", "-i", "sine=r=8000:d=0.1", folder / "tone.wav")
    speech = {"model": str(whisper_folder("tiny"))}
    with Server(folder, configuration=settings | {"speech": speech}) as server:
        take_over(server)
        server.wait_for_models()
        job = server.http.post("/api/v1/transcriptions", files={"file": (folder / "tone.wav").read_bytes()}).json()[
            "id"
        ]
        wait_for(lambda: server.get(f"/api/v1/transcriptions/{job}")["status"] == "completed", "the batch job")
    with Server(folder, configuration=settings | {"cameras": {"gate": watching(clip, record="continuous")}}) as server:
        log_in(server.http, "owner")
        hook = {"url": "http://127.0.0.1:1/hook", "secret": "whsec_" + "A" * 32}
        alerts = {"webhooks": {"home": hook}, "rules": {"door": {"types": ["line.cross"]}}}
        server.http.patch("/api/v1/alerts", json=alerts).raise_for_status()
        login = {"username": "admin", "password": CAMERA_PASSWORD}
        kept = {"storage": {"max_age": "36500d"}, "privacy_masks": [MASK], "watchwords": ["open the gate"]}
        server.put("門", url="rtsp://camera.example/side", enabled=False, **login, **kept)
        add_user(server, "guest", cameras=["門"])
        guest = bearer(server, "guest")
        wait_for(lambda: server.events(type="object.end"), "a whole visit")
        server.patch("gate", enabled=False)
        server.patch("gate", enabled=True)
        wait_for(lambda: len(server.events(type="zone.enter")) > 1, "a second visit")
        first = recordings(server, "gate")[0]
        star = {"camera": "gate", "from": first["start"], "to": first["end"], "note": "kept"}
        server.http.post("/api/v1/stars", json=star).raise_for_status()
        server.process.kill()
    return job, guest


def ask(folder, settings, job):
    """What the release itself makes of a copy."""
    with Server(folder, configuration=settings | {"speech": {"model": str(whisper_folder("tiny"))}}) as server:
        log_in(server.http, "owner")
        wait_for(lambda: not list(folder.glob("data/recordings/gate/*.*")), "the last file to be filed")
        questions = [*QUESTIONS, f"transcriptions/{job}", "cameras/門"]
        answers = {question: server.http.get(f"/api/v1/{question}").json() for question in questions}
        clip = folder / "clip.mp4"
        clip.write_bytes(server.http.get("/api/v1/cameras/gate/clip.mp4", params=ALL_TIME).content)
        return {"answers": answers, "pictures": picture_hashes(clip)}


def dump_sqlite(file):
    with closing(sqlite3.connect(file)) as database:
        marks = {name: database.execute(f"PRAGMA {name}").fetchone()[0] for name in ["application_id", "user_version"]}
        return "\n".join([*(f"PRAGMA {name} = {value};" for name, value in marks.items()), *database.iterdump(), ""])


def freeze(target, url):
    settings = {"node": "frozen"} | ({"database": url} if url else {})
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        job, guest = fill(folder, settings)
        assert len(files_of(folder / "data")) > 1
        shutil.copytree(folder / "data", target / "data", ignore=shutil.ignore_patterns("*.db*", "*lock"))
        for file in (folder / "data").glob("*.db"):
            (target / f"{file.stem}.sqlite.sql").write_text(dump_sqlite(file))
        if url:
            lines = output_of("pg_dump", "--no-owner", "--inserts", url).splitlines(keepends=True)
            (target / "postgresql.sql").write_text("".join(line for line in lines if line[0] not in "-\\\n"))
        expected = ask(folder, settings, job) | {"guest": guest}
        (target / "expected.json").write_text(json.dumps(expected, ensure_ascii=False, indent=1) + "\n")


if __name__ == "__main__":
    sample = Path(__file__).parent / sys.argv[1]
    freeze(sample / "sqlite", None)
    with Postgres() as postgres:
        freeze(sample / "postgresql", postgres.create())
