"""`backup` beside a running server, and `restore`, from and to either database."""

import json

import pytest

from bench.support.processes import wait_for
from bench.support.program import watchword
from bench.support.second_folder import starts
from tests.support.odd_cameras import PASSWORD, USERNAME
from tests.support.scene import watching


@pytest.mark.parametrize(("source", "target"), [("sqlite", "sqlite"), ("postgresql", "sqlite"), ("postgresql",) * 2])
def test_a_backup_brings_back_events_settings_and_passwords(serve, postgres, locked, tmp_path, source, target):
    def database(kind):
        return {"database": postgres.create()} if kind == "postgresql" else {}

    where = ["--config", tmp_path / "watchword.yml", "--data", tmp_path / "data"]
    server = serve(**database(source))
    server.put("gate", **watching(locked, username=USERNAME, password=PASSWORD))
    crossing = wait_for(lambda: server.events(type="line.cross"), "a crossing")[0]
    watchword("backup", f"{tmp_path}/saved/", *where)
    assert (tmp_path / "saved").stat().st_mode & 0o077 == 0
    assert "name a new folder" in watchword("backup", tmp_path / "saved", *where, status=1).stderr
    assert "another" in watchword("restore", tmp_path / "saved", *where, status=1).stderr.lower()
    wait_for(lambda: starts(server), "footage")
    server.http.delete("/api/v1/cameras/gate").raise_for_status()
    server.stop()
    (tmp_path / "data/secrets.key").unlink()

    settings = database(target)
    (tmp_path / "watchword.yml").write_text(json.dumps(settings))
    assert "files are listed" in watchword("restore", tmp_path / "saved", *where).stdout
    assert len(list(tmp_path.glob("data/before-restore-*/watchword.db"))) == (source == "sqlite")
    server = serve(**settings, speech={"enabled": False})
    assert starts(server)
    server.wait_for_state("gate", "online")
    assert crossing in server.events(type="line.cross")
    assert server.http.get(f"/api/v1/events/{crossing['id']}/thumbnail.jpg").status_code == 200
    wait_for(lambda: server.events(type="line.cross")[0]["id"] > crossing["id"], "a new crossing")


def test_what_is_no_backup_changes_nothing(serve, tmp_path):
    assert "there is no database" in watchword("backup", tmp_path / "saved", status=1).stderr
    assert list(tmp_path.iterdir()) == []
    serve().stop()
    before = (tmp_path / "data/watchword.db").read_bytes()
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved/watchword.db").write_bytes(before[: len(before) // 2])
    assert "damaged" in watchword("restore", tmp_path / "saved", "--data", tmp_path / "data", status=1).stderr
    assert (tmp_path / "data/watchword.db").read_bytes() == before
