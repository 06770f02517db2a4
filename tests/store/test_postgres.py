"""What only a server on PostgreSQL has. src/store/contract_test.cpp holds both databases to the same behaviour."""

import socket

from bench.support.footage import ALL_TIME, is_run_of_loop, picture_hashes, recorded_seconds, recordings, save_clip
from bench.support.postgres import psql
from bench.support.processes import Process, free_port, wait_for
from bench.support.program import PROGRAM, watchword
from tests.support.scene import watching


def database_status(server):
    return server.get("/api/v1/stats")["database"]


def test_an_outage_with_a_kill_in_it_loses_nothing(serve, postgres, rtsp, clips, tmp_path):
    server = serve(database=postgres.create(), storage={"max_size": "1GB"})
    server.put("gate", **watching(rtsp.url("h264"), record="continuous"))
    wait_for(lambda: recordings(server), "footage")
    with postgres.outage():
        wait_for(lambda: database_status(server)["spooled"] >= 2, "events in the spool")
        assert server.http.get("/api/v1/events").status_code == 503 and database_status(server)["error"]
        stored_before = server.stage(None, "events")["completed"]
        server.process.kill()
        server.process.wait()

        server = serve()
        server.wait_for_frames("gate", 20)
        assert database_status(server)["spooled"] >= 3
    wait_for(
        lambda: database_status(server) == {"kind": "postgresql", "error": None, "spooled": 0}, "the spool to empty"
    )
    wait_for(lambda: len(recordings(server)) == 2 and recorded_seconds(server, "gate") > 2, "both runs' footage")
    wait_for(lambda: server.get("/api/v1/stats")["storage"]["error"] is None, "pruning to work again")

    events = server.events()
    assert len(events) > stored_before and [each["type"] for each in events].count("camera.online") == 2
    assert len({(each["type"], each["time"]) for each in events}) == len(events)
    for each in recordings(server):
        clip = save_clip(server, "gate", tmp_path / "clip.mp4", {"from": each["start"], "to": each["end"]})
        assert is_run_of_loop(picture_hashes(clip), picture_hashes(clips["h264"]))


def test_a_slip_is_held_and_stars_are_weighed(serve, postgres, rtsp):
    camera = watching(rtsp.url("h264"), record="continuous", storage={"max_size": "52kB"})
    database = postgres.create()
    server = serve(database=database, cameras={"gate": camera})
    server.wait_for_log("past its storage.max_size")
    assert server.http.post("/api/v1/stars", json={"camera": "gate", **ALL_TIME}).status_code == 409
    server.stop()

    server = serve(database=database, storage={"events": {"max_count": 1}, "thumbnails": {"max_size": "1kB"}})
    server.wait_for_log("thumbnails, past storage.thumbnails.max_size")
    assert len(server.events()) > 1
    server.http.post("/api/v1/storage/confirm-deletion").raise_for_status()
    server.wait_for_log("events: past storage.events.max_count")


def test_a_copied_store_answers_as_before(serve, postgres, rtsp, tmp_path):
    def contents(server):
        events = server.events()
        pictures = [server.http.get(each["thumbnail"]).content for each in events if "thumbnail" in each]
        return events, pictures, recordings(server), server.get("/api/v1/stars"), server.get("/api/v1/cameras")

    server = serve()
    server.put("gate", **watching(rtsp.url("h264"), record="continuous"))
    [event, *_] = wait_for(lambda: server.events(type="object.start"), "an object")
    star = {"camera": "gate", "from": event["time"], "to": "2100-01-01T00:00:00Z", "note": "門\t\\"}
    server.http.post("/api/v1/stars", json=star).raise_for_status()
    server.patch("gate", enabled=False)
    url, data = postgres.create(), tmp_path / "data"
    assert "another Watchword server" in watchword("copy-database", url, "--data", data, status=1).stderr
    server.stop()
    server = serve()
    before = contents(server)
    server.stop()

    assert f"events: {len(before[0])} rows" in watchword("copy-database", url, "--data", data).stdout
    assert "into a new database" in watchword("copy-database", url, "--data", data, status=1).stderr
    server = serve(database=url)
    assert contents(server) == before
    server.patch("gate", enabled=True)
    wait_for(lambda: len(server.events()) > len(before[0]), "a new event beside the copied ones")


def test_a_wrong_address_is_named_without_its_password(tmp_path):
    (tmp_path / "watchword.yml").write_text(f"database: postgresql://me:hunter2@127.0.0.1:{free_port()}/cameras")
    for command in [["serve", "--listen", "127.0.0.1:0"], ["check"]]:
        said = watchword(*command, "--config", tmp_path / "watchword.yml", status=1).stderr
        assert "Connection refused" in said and "hunter2" not in said


def test_another_programs_tables_are_left_alone(postgres, tmp_path):
    url = postgres.create()
    psql(url, "CREATE TABLE events (party text)")
    (tmp_path / "watchword.yml").write_text(f"database: {url}")
    refused = watchword("serve", "--listen", "127.0.0.1:0", "--config", tmp_path / "watchword.yml", status=1)
    assert "another program's tables" in refused.stderr
    assert psql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == "events"


def test_the_url_s_own_connect_timeout_holds(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://127.0.0.1:{silent.getsockname()[1]}/none"
        (tmp_path / "patient.yml").write_text(f"database: {url}?connect_timeout=600")
        (tmp_path / "usual.yml").write_text(f"database: {url}")
        with Process(PROGRAM, "check", "--config", "patient.yml", folder=tmp_path) as patient, silent.accept()[0]:
            assert "timeout expired" in watchword("check", "--config", tmp_path / "usual.yml", status=1).stderr
            assert patient.process.poll() is None
