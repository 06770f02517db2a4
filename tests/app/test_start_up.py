"""A start that fails at any step names the cause and exits with 1."""

import json
import socket
import sqlite3
import subprocess
from contextlib import closing

import pytest

from bench.support.processes import PATIENCE
from bench.support.program import PROGRAM


def store_setting(folder, key, value):
    with closing(sqlite3.connect(folder / "data/watchword.db")) as database, database:
        database.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (key, value))


@pytest.fixture
def taken():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture
def fail_to_start(tmp_path, clips, whisper_tiny):
    def start(speech=None, **settings):
        usual = {"listen": "127.0.0.1:0", "data": "data", "speech": {"model": str(whisper_tiny), **(speech or {})}}
        camera = {"url": str(clips["h264"]), "labels": ["unknown"]}
        (tmp_path / "watchword.yml").write_text(json.dumps(usual | {"cameras": {"gate": camera}} | settings))
        done = subprocess.run([PROGRAM, "serve"], cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE)
        assert done.returncode == 1 and "Sanitizer" not in done.stderr and "Viewer" not in done.stdout, done.stderr
        return done.stderr

    return start


@pytest.mark.parametrize("shared", [False, True], ids=["sqlite", "postgresql"])
@pytest.mark.parametrize("listener", ["http", "grpc", "wyoming", "agent"])
def test_a_port_that_is_taken(fail_to_start, taken, listener, shared, request):
    settings = {
        "http": {"listen": taken},
        "grpc": {"speech": {"grpc": taken}},
        "wyoming": {"speech": {"grpc": "127.0.0.1:0", "wyoming": taken}},
        "agent": {"speech": {"grpc": "127.0.0.1:0", "wyoming": "127.0.0.1:0"}, "cluster": {"agent": taken}},
    }[listener]
    database = {"database": request.getfixturevalue("postgres").create()} if shared else {}
    assert taken in fail_to_start(**settings, **database)


def test_a_database_that_does_not_answer_or_is_none(fail_to_start, tmp_path):
    assert "nowhere" in fail_to_start(database=f"postgresql:///nowhere?host={tmp_path}")
    (tmp_path / "data/watchword.db").write_text("not a database " * 100)
    assert "watchword.db" in fail_to_start()


def test_a_certificate_that_is_none(fail_to_start, tmp_path):
    (tmp_path / "empty.pem").write_text("")
    assert "empty.pem" in fail_to_start(tls={"certificate": "empty.pem", "key": "empty.pem"})


@pytest.mark.parametrize("key", ["accounts", "changes", "certificates", "cameras"])
def test_a_stored_setting_that_cannot_be_read(fail_to_start, tmp_path, taken, key):
    fail_to_start(cluster={"agent": taken})
    store_setting(tmp_path, key, "{")
    assert taken not in fail_to_start(cluster={"agent": taken})
