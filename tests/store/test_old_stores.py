"""Stores as earlier schema versions left them, from the frozen files in tests/store/samples."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bench.support.footage import files_of, picture_hashes, recordings, save_clip
from bench.support.postgres import psql
from bench.support.processes import wait_for
from bench.support.program import Server, watchword
from tests.support.accounts import log_in, stranger
from tests.support.receivers import WebhookReceiver
from tests.support.scene import watching

STORES = Path(__file__).parent / "samples"
HOMES = ["sqlite", "postgresql", "copied"]

# The saved changes hold only while the file says this.
CAMERAS = {
    "gate": {"url": "rtsp://camera.example/main", "enabled": False, "labels": ["person"]},
    "shed": {"url": "rtsp://camera.example/shed", "enabled": False},
}


def at(second, milliseconds=0):
    return f"2026-01-02T03:{4 + second // 60:02}:{second % 60:02}.{milliseconds:03}Z"


@pytest.fixture
def old_store(tmp_path, request):
    """Makes one in the test's data folder or in PostgreSQL, and gives the settings that lead a server to it."""

    def make(home, version, rows=None):
        def script(name):
            return "".join((STORES / f"{name}-{step}.sql").read_text() for step in range(2, version + 1))

        rows = rows or script("rows")
        url = None if home == "sqlite" else request.getfixturevalue("postgres").create()
        if home == "postgresql":
            psql(url, script("postgresql"), re.sub(r"X'(\w+)'", r"'\\x\1'", rows))
        else:
            (tmp_path / "data").mkdir(exist_ok=True)
            with closing(sqlite3.connect(tmp_path / "data/watchword.db")) as database:
                database.executescript(script("sqlite") + rows)
        if home == "copied":
            watchword("copy-database", url, "--data", tmp_path / "data")
        return {"database": url} if url else {}

    return make


def check_events(server):
    track = {"camera": "門", "track": 4, "label": "person", "score": 0.75, "box": [0.125, 0.25, 0.375, 0.5]}
    plain = ["camera.online", "motion.start", "scene.change", "motion.end", "camera.offline"]
    expected = [
        *({"type": kind} for kind in plain),
        {"type": "object.start", **track, "thumbnail": "/api/v1/events/6/thumbnail.jpg"},
        {"type": "zone.enter", **track, "zone": "porch"},
        {"type": "zone.dwell", **track, "zone": "porch"},
        {"type": "line.cross", **track, "line": "door", "direction": "left_to_right"},
        {"type": "zone.exit", **track, "zone": "porch"},
        {"type": "object.end", **track},
        {"type": "speech", "text": "Open the gate, José!", "end": at(13, 400)},
        {"type": "watchword", "text": "open the gate"},
        {"type": "speech", "text": "Помогите нам", "end": at(14, 900)},
    ]
    events = server.events()[::-1]
    words = [word for event in events for word in event.pop("words", [])]
    assert events == [
        {"id": number, "camera": "gate", "time": at(number), "clip": f"/api/v1/events/{number}/clip.mp4", **event}
        for number, event in enumerate(expected, 1)
    ]
    assert (len(words), words[-1]) == (6, {"word": "нам", "start": at(14, 700), "end": at(14, 900)})
    assert server.http.get(events[5]["thumbnail"]).content == bytes.fromhex("FFD8005C2780FFD9")
    for words, found in {"jose": [12], '"open the gate"': [13, 12], "ПОМОГ": [14]}.items():
        assert [each["id"] for each in server.events(q=words, camera="gate")] == found


def check_footage(server):
    assert [(each["camera"], each["start"], each["end"], each["bytes"]) for each in recordings(server)] == [
        ("gate", at(0), at(60), 3_000_000_000),
        ("門", at(5), at(15), 500),
        ("gate", at(60), at(90), 2000),
    ]
    wait_for(lambda: server.get("/api/v1/stats")["storage"]["recording_bytes"] == 3_000_002_500, "the totals")
    star = {"camera": "門", "from": at(6), "to": at(11), "note": "the neighbour's 猫"}
    assert server.get("/api/v1/stars")["stars"] == [{"id": 1, **star}]
    assert server.http.post("/api/v1/stars", json=star | {"to": at(12)}).json()["id"] == 2


def check_saved_changes(server):
    gate, added = server.get("/api/v1/cameras")["cameras"]
    assert (gate["id"], gate["labels"]) == ("gate", ["car"])
    assert (added["id"], added["username"], list(added["zones"])) == ("門", "admin", ["porch"])
    assert server.get("/api/v1/detector")["sweep"]["enabled"] is False
    moved = server.http.patch("/api/v1/cameras/門", json={"url": "rtsp://other.example/side"})
    assert "the stored password" in moved.json()["error"]["message"]


def check_accounts(server):
    assert server.http.get("/api/v1/events").status_code == 401
    with stranger(server, headers={"Authorization": f"Bearer ww_{'7' * 64}"}) as guest:
        assert [each["id"] for each in guest.get("/api/v1/cameras").json()["cameras"]] == ["門"]
    with stranger(server, cookies={"watchword-46420d78": "5" * 64}) as owner:
        assert [each["name"] for each in owner.get("/api/v1/users").json()["users"]] == ["owner", "guest"]
    log_in(server.http, "owner").raise_for_status()


def check_alerts(server, receiver):
    def deliveries():
        found = server.get("/api/v1/alerts/deliveries")["deliveries"]
        return [(each["event"], each["state"], each["attempts"]) for each in found]

    assert server.get("/api/v1/alerts")["rules"]["night"]["labels"] == ["person"]
    wait_for(lambda: deliveries() == [(8, "delivered", 2), (7, "failed", 3), (6, "delivered", 1)], "the waiting alert")
    [sent] = receiver.requests
    assert sent.headers["webhook-id"] == f"msg_{'3' * 32}"
    assert sent.payload["data"]["summary"] == "門: person is staying in porch"


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("home", HOMES)
def test_an_old_store_opens_whole(serve, old_store, tmp_path, home, version):
    (tmp_path / "data/recordings/gate").mkdir(parents=True)
    with WebhookReceiver() as receiver:
        server = serve(**old_store(home, version), cameras=CAMERAS, alerts={"webhooks": {"home": receiver.settings}})
        if version >= 3:
            check_accounts(server)
            check_alerts(server, receiver)
    check_events(server)
    check_footage(server)
    check_saved_changes(server)


@pytest.fixture(scope="module")
def footage(tmp_path_factory, rtsp):
    """A data folder with some files, and their rows in version 2. The files' format is still that version's."""
    folder = tmp_path_factory.mktemp("footage")
    camera = watching(rtsp.url("h264"), record="continuous", storage={"max_size": "80kB"})
    with Server(folder, configuration={"cameras": {"gate": camera}}) as server:
        wait_for(lambda: len(recordings(server)) > 3, "some files")
    with Server(folder, configuration={}), closing(sqlite3.connect(folder / "data/watchword.db")) as database:
        wait_for(lambda: not list(folder.glob("data/recordings/gate/*.*")), "the last file to be filed")
        rows = database.execute("SELECT camera, start_ms, end_ms, bytes FROM recordings").fetchall()
    totals = "INSERT INTO recording_totals SELECT camera, sum(bytes) FROM recordings GROUP BY camera;"
    return folder / "data", f"INSERT INTO recordings VALUES {', '.join(map(str, rows))}; {totals}"


@pytest.mark.parametrize("home", HOMES)
def test_footage_that_names_no_node_is_adopted_played_and_pruned(serve, old_store, footage, tmp_path, home):
    recorded, rows = footage
    data = tmp_path / "data"
    shutil.copytree(recorded / "recordings", data / "recordings")
    files = files_of(data)
    store = old_store(home, 2, rows)

    server = serve(**store)
    sizes = [file.stat().st_size for file in files]
    wait_for(lambda: server.get("/api/v1/stats")["storage"]["recording_bytes"] == sum(sizes), "the adoption")
    assert [each["bytes"] for each in recordings(server)] == sizes
    played = picture_hashes(save_clip(server, "gate", tmp_path / "clip.mp4"))
    assert played == [picture for file in files for picture in picture_hashes(file)]
    server.stop()

    server = serve(**store, storage={"max_size": f"{sum(sizes[2:])}B"})
    wait_for(lambda: server.get("/api/v1/stats")["storage"]["pending_deletion"], "the deletion to be held back")
    server.http.post("/api/v1/storage/confirm-deletion").raise_for_status()
    wait_for(lambda: files_of(data) == files[2:], "the oldest two to go")
    wait_for(lambda: [each["bytes"] for each in recordings(server)] == sizes[2:], "their rows to go")
    server.stop()
    watchword("check", "--config", tmp_path / "watchword.yml", "--data", data)
