"""A damaged model or database is named, and left as it is."""

import sqlite3
from contextlib import closing

import pytest

from bench.support.accuracy import MODELS
from bench.support.processes import ffmpeg, wait_for
from bench.support.program import watchword
from tests.support.scene import watching

DAMAGES = {
    "cut in half": lambda whole: whole[: len(whole) // 2],
    "cut near its end": lambda whole: whole[:-10],
    "a web page": lambda _: b"<html>404</html>",
}


def check_refused(file, damaged, *commands):
    file.write_bytes(damaged)
    for command in commands:
        assert f"{file.name} is damaged" in watchword(*command, status=1).stderr
        assert file.read_bytes() == damaged


def store_commands(folder):
    options = ["--config", folder / "watchword.yml", "--data", folder / "data"]
    return ["serve", "--listen", "127.0.0.1:0", *options], ["check", *options]


def test_an_onnx_model(shared_data, tmp_path, clips):
    whole, file = (MODELS / "yolox_nano.onnx").read_bytes(), tmp_path / "mine.onnx"
    for damaged in [b"", *(damage(whole) for damage in DAMAGES.values())]:
        check_refused(file, damaged, ["detect", clips["h264"], "--model", file])


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_speech_model(whisper_tiny, tmp_path, name):
    for file in whisper_tiny.iterdir():
        if file.name != name:
            (tmp_path / file.name).symlink_to(file)
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", tmp_path / "tone.wav")
    with (whisper_tiny / name).open("rb") as source:
        whole = source.read(4 << 20)
    for damaged in [b"", *(damage(whole) for damage in DAMAGES.values())]:
        check_refused(tmp_path / name, damaged, ["transcribe", tmp_path / "tone.wav", "--model", tmp_path])


def test_the_database_and_its_log(serve, tmp_path):
    file, log = tmp_path / "data/watchword.db", tmp_path / "data/watchword.db-wal"
    serve().stop()
    whole = file.read_bytes()
    for damage in DAMAGES.values():
        check_refused(file, damage(whole), *store_commands(tmp_path))

    file.write_bytes(whole)
    server = serve()
    server.put("gate", url="rtsp://camera.example/main", enabled=False)
    server.process.kill()
    server.process.wait()
    whole, logged = file.read_bytes(), log.read_bytes()
    check_refused(file, b"", *store_commands(tmp_path))
    assert log.read_bytes() == logged
    file.write_bytes(whole)
    server = serve()
    assert [each["id"] for each in server.get("/api/v1/cameras")["cameras"]] == ["gate"]
    server.stop()

    file.write_bytes(b"")
    assert "watchword.db is empty" in serve().log


def test_the_spool(serve, postgres, clips, tmp_path):
    file = tmp_path / "data/spool.db"
    server = serve(database=postgres.create(), cameras={"gate": watching(clips["h264"])})
    server.wait_for_frames("gate")
    with postgres.outage():
        wait_for(lambda: server.get("/api/v1/stats")["database"]["spooled"], "an event in the spool")
        server.stop()
    with closing(sqlite3.connect(file)) as spool:
        spooled = {uid for [uid] in spool.execute("SELECT uid FROM events WHERE uid IS NOT NULL")}
        [[page]] = spool.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'thumbnails'")
    whole = file.read_bytes()
    one_bad_page = whole[: (page - 1) * 4096] + bytes(4096) + whole[page * 4096 :]
    for damaged in [one_bad_page, *(damage(whole) for damage in DAMAGES.values())]:
        check_refused(file, damaged, *store_commands(tmp_path))

    file.write_bytes(whole)
    server = serve()
    wait_for(lambda: server.stage(None, "events.spool")["completed"] >= len(spooled), "the spooled events")
