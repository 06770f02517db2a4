"""Passwords that are set over the API, in the database and after the loss of their key."""

import json
import sqlite3
from contextlib import closing

import pytest

from bench.support.postgres import psql
from bench.support.processes import wait_for
from bench.support.program import watchword
from tests.support.odd_cameras import PASSWORD, USERNAME

# The fingerprint of a camera that is not in the file.
NO_LOGIN = "9971e0f84cd534f38c41b5b8baf74f56ddf48fcfa65df2a5424a9aaef77a0b7e"
MASKS = [[[0, 0], [0.5, 0], [0.5, 0.5]]]


def files_with(folder, text):
    return [file.name for file in folder.glob("*.db*") if text.encode() in file.read_bytes()]


def locked_cameras(server):
    problems = server.get("/api/v1/health")["problems"]
    return [each["camera"] for each in problems if each["kind"] == "settings.password_locked"]


def test_a_database_without_its_key_opens_and_loses_nothing(serve, locked, tmp_path):
    data = tmp_path / "data"
    server = serve()
    assert not (data / "secrets.key").exists()
    for name in ["retyped", "waiting"]:
        server.put(name, url=locked, username=USERNAME, password=PASSWORD, labels=["unknown"], privacy_masks=MASKS)
    assert not files_with(data, PASSWORD)
    server.stop()
    key = (data / "secrets.key").rename(tmp_path / "kept.key")

    server = serve()
    assert wait_for(lambda: locked_cameras(server), "the problem") == ["retyped", "waiting"]
    assert server.wait_for_state("waiting", "offline")["privacy_masks"] == MASKS
    server.patch("retyped", password=PASSWORD)
    server.wait_for_state("retyped", "online")
    server.patch("waiting", motion={"threshold": 30})
    wait_for(lambda: locked_cameras(server) == ["waiting"], "one problem to go")
    server.stop()

    assert serve(key_file=str(key)).wait_for_state("waiting", "online")["motion"] == {"threshold": 30}


@pytest.mark.parametrize("home", ["sqlite", "postgresql", "copied"])
def test_what_an_earlier_version_left_readable_is_encrypted(serve, locked, tmp_path, request, home):
    data = tmp_path / "data"
    keys = {"url": locked, "username": USERNAME, "password": PASSWORD, "watchwords": [f"word {n}" for n in range(900)]}
    camera = {"id": "gate", "removed": "", "login": NO_LOGIN, "hosts": []}
    camera |= {"keys": {key: {"file": "", "patch": value} for key, value in keys.items()}}
    old = json.dumps({"version": 1, "detector": {}, "cameras": [camera]})
    update = f"UPDATE settings SET value = '{old}' WHERE key = 'changes'"
    url = None if home == "sqlite" else request.getfixturevalue("postgres").create()

    serve(**({"database": url} if home == "postgresql" else {})).stop()
    with closing(sqlite3.connect(data / ("spool.db" if home == "postgresql" else "watchword.db"))) as database:
        database.executescript(update)
    assert files_with(data, PASSWORD)
    if home == "postgresql":
        psql(url, update)
    if home == "copied":
        watchword("copy-database", url, "--data", data)

    server = serve(**({"database": url} if url else {}))
    server.wait_for_state("gate", "online")
    assert not files_with(data, PASSWORD)
    if url:
        stored = psql(url, "SELECT value FROM settings")
        assert "word 899" in stored and PASSWORD not in stored


def test_nodes_pass_the_key_on_by_themselves(cluster, locked):
    nodes = cluster(1)
    nodes.any().put("gate", url=locked, username=USERNAME, password=PASSWORD, labels=["unknown"])
    nodes.start("node2")
    nodes.nodes.pop("node1").stop()
    assert nodes.owner("gate") == "node2"
    nodes.kill("node2")

    late = nodes.start("node3")
    assert wait_for(lambda: locked_cameras(late), "the problem") == ["gate"]
    nodes.start("node1")
    wait_for(lambda: not locked_cameras(late), "the key")
