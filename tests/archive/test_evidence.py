"""Exports, share links and the deletion of a range, checked with zipfile, sha256sum and FFmpeg."""

import io
import json
import sqlite3
import subprocess
import time
import zipfile
from contextlib import ExitStack, closing
from datetime import timedelta

import httpx
import pytest
from playwright.sync_api import expect

from bench.support.footage import (
    ALL_TIME,
    complaints,
    picture_hashes,
    probe,
    recorded_seconds,
    recordings,
    save_clip,
    seconds_of,
    spelled,
)
from bench.support.processes import ffmpeg, wait_for
from bench.support.program import balances, camera_path
from tests.conftest import start_server
from tests.support.accounts import PASSWORD, add_user, bearer, stranger, take_over
from tests.support.browser import Traffic, button, check_accessible, chromium, log_in
from tests.support.scene import FPS, watching

ODD = 'Hof, "Süd": <1>'
LEFT_HALF = [[[0, 0], [0.5, 0], [0.5, 1], [0, 1]]]
VISITS = {"modes": {"away": {"labels": ["unknown"]}}, "visits": {"gap": "2s"}, "time_zone": "Asia/Kolkata"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("evidence")


@pytest.fixture(scope="module")
def ramp(folder):
    """Each picture is brighter than the last, so its number can be read. It has B-frames, a GOP of 2 s, and sound."""
    picture = f"color=s=160x120:r={FPS}:d=6,format=yuv420p,geq=lum='40+3*N':cb=128:cr=128"
    options = "-t 6 -c:v libx264 -bf 3 -b_strategy 0 -g 20 -sc_threshold 0 -c:a aac"
    ffmpeg("-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", "sine=440", *options.split(), folder / "ramp.mp4")
    return folder / "ramp.mp4"


@pytest.fixture(scope="module")
def site(folder, clips, ramp):
    """ "gate" goes on recording the scene. The others have stopped, and ODD was turned on the way."""
    with ExitStack() as stack:
        cameras = {name: watching(ramp, record="continuous") for name in ["ramp", "masked", "cut", ODD]}
        cameras["gate"] = watching(clips["h264"], record="continuous")
        server = start_server(stack, folder, cameras=cameras, alerts=VISITS)
        take_over(server)
        wait_for(lambda: recorded_seconds(server, ODD) > 3, "footage")
        server.patch(ODD, rotate=90)
        for name in cameras.keys() - {"gate"}:
            wait_for(lambda name=name: recorded_seconds(server, name) > 8, "footage")
        for name in cameras.keys() - {"gate"}:
            server.patch(name, enabled=False)
        wait_for(lambda: {file.parent.name for file in folder.glob("data/recordings/*/*.mp4")} <= {"gate"}, "filing")
        yield server


def span(server, camera, begin, end):
    """In seconds from the camera's first footage."""
    first = seconds_of(recordings(server, camera)[0]["start"])
    return {"from": spelled(first + begin), "to": spelled(first + end)}


def export(server, target, **query):
    """Unpacks it, and gives the manifest once every checksum has been found right."""
    reply = server.http.get("/api/v1/export.zip", params=query).raise_for_status()
    with zipfile.ZipFile(io.BytesIO(reply.content)) as archive:
        archive.extractall(target)
        names = archive.namelist()
    subprocess.run(["sha256sum", "--strict", "--quiet", "-c", "SHA256SUMS"], cwd=target, check=True)
    manifest = json.loads((target / "manifest.json").read_text())
    assert [file["name"] for file in manifest["files"]] + ["manifest.json", "SHA256SUMS"] == names
    sums = (target / "SHA256SUMS").read_text()
    for file in manifest["files"]:
        assert f"{file['sha256']}  {file['name']}\n" in sums
        assert (target / file["name"]).stat().st_size == file["bytes"]
    return manifest


def files_in(manifest, kind, camera):
    return [file for file in manifest["files"] if (file["kind"], file["camera"]) == (kind, camera)]


def brightness(file, area="iw/4:ih/4:iw*3/4:0", *options):
    """Of that area in each picture, on the ramp's scale."""
    scale = f"crop={area},scale=2:2:flags=area,format=yuv420p"
    command = ["ffmpeg", "-v", "error", *options, "-i", file, "-vf", scale, "-fps_mode", "passthrough"]
    return list(subprocess.check_output([*command, "-f", "rawvideo", "-"])[::6])


def share(server, camera, where, headers=None, **more):
    reply = server.http.post("/api/v1/shares", json={"camera": camera, **where, **more}, headers=headers)
    return reply.raise_for_status().json()


def delete(server, camera, where, **options):
    return server.http.delete(f"{camera_path(camera)}/range", params={**where, "confirm": camera}, **options)


def test_an_export_holds_the_recorded_video_its_times_gaps_visits_and_words(site, folder, tmp_path):
    where = span(site, "ramp", -2, 7)
    said = seconds_of(where["from"]) + 4
    with closing(sqlite3.connect(folder / "data/watchword.db")) as database, database:
        row = (round(said * 1000), "behind the bin")
        database.execute("INSERT INTO events (time_ms, camera, type, text) VALUES (?, 'ramp', 'speech', ?)", row)
    manifest = export(site, tmp_path, cameras=f"ramp/gate/{ODD}", **where)

    [video] = files_in(manifest, "original", "ramp")
    recorded = picture_hashes(save_clip(site, "ramp", tmp_path / "all.mp4"))
    exported = picture_hashes(tmp_path / video["name"])
    assert float(probe(tmp_path / video["name"])["format"]["duration"]) == pytest.approx(7, abs=0.6)
    assert exported[:60] == recorded[:60]
    assert video["masked"] is False
    assert video["from"]["local"].endswith("+05:30")
    assert seconds_of(video["from"]["local"]) == seconds_of(video["from"]["utc"])

    cameras = {camera["id"]: camera for camera in manifest["cameras"]}
    [gap] = cameras["ramp"]["gaps"]
    assert gap["cause"] == "not_recorded"
    assert seconds_of(gap["to"]["utc"]) - seconds_of(gap["from"]["utc"]) == pytest.approx(2, abs=0.01)
    assert cameras["gate"]["visits"][0]["labels"] == ["unknown"]
    local = spelled(said + timedelta(hours=5.5).total_seconds())
    assert (tmp_path / "1-ramp/transcript.txt").read_text() == f"{local[:10]} {local[11:19]} +05:30  behind the bin\n"
    assert "behind the bin" in (tmp_path / video["name"]).with_suffix(".vtt").read_text()

    turned = [tmp_path / file["name"] for file in files_in(manifest, "original", ODD)]
    assert ["side_data_list" in probe(file)["streams"][0] for file in turned] == [False, True]
    assert {file.parent.name for file in turned} == {"3-Hof,__Süd____1_"}


def test_copies_show_the_time_and_every_video_has_its_masks(site, tmp_path):
    link = share(site, "masked", span(site, "masked", 1, 3))
    with stranger(site) as anyone:
        anyone.get(f"{link['url']}/clip.mp4").raise_for_status()
        site.patch("masked", privacy_masks=LEFT_HALF)
        later = anyone.get(f"{link['url']}/clip.mp4", headers={"Range": "bytes=1-"}).content
    (tmp_path / "shared.mp4").write_bytes(b"\0" + later)
    manifest = export(site, tmp_path, cameras="masked,ramp", timestamps=1, time_lapse=5, **span(site, "masked", 1, 7))

    assert not files_in(manifest, "original", "masked")
    hidden = [files_in(manifest, kind, "masked")[0] for kind in ["masked", "timestamped", "time_lapse"]]
    assert all(file["masked"] for file in hidden)
    for file in [tmp_path / "shared.mp4", *(tmp_path / each["name"] for each in hidden)]:
        assert complaints(file) == ""
        assert max(brightness(file, "iw/3:ih/2:0:0")) < 20 < min(brightness(file))

    plain, timed, lapse = (
        tmp_path / files_in(manifest, kind, "ramp")[0]["name"] for kind in ["original", "timestamped", "time_lapse"]
    )
    assert float(probe(lapse)["format"]["duration"]) == pytest.approx(6 / 5, abs=0.1)
    assert [stream["codec_name"] for stream in probe(timed)["streams"]] == ["h264", "aac"]
    assert float(probe(timed)["format"]["duration"]) == pytest.approx(6, abs=0.2)
    corner = "iw/2:8:0:ih-8"
    assert max(brightness(timed, corner)) < 0.7 * max(brightness(plain, corner))
    assert balances(site.stage(None, "exports"))


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ({"cameras": "nowhere"}, 404),
        ({"cameras": ","}, 400),
        ({"cameras": "ramp", "to": "2001-01-01T00:00:00Z"}, 404),
        ({"cameras": "ramp", "from": "2099-01-01T00:00:00Z"}, 400),
        ({"cameras": "ramp", "time_lapse": 1}, 400),
    ],
)
def test_an_export_that_cannot_be_made_is_refused_before_it_begins(site, query, status):
    assert site.http.get("/api/v1/export.zip", params=ALL_TIME | query).status_code == status


def test_an_export_that_fails_midway_is_broken_off(site, folder):
    """The manifest's visits are read last."""
    with closing(sqlite3.connect(folder / "data/watchword.db")) as database:
        database.execute("ALTER TABLE visits RENAME COLUMN revision TO hidden")
        try:
            with pytest.raises(httpx.RemoteProtocolError):
                site.http.get("/api/v1/export.zip", params={"cameras": "ramp", **ALL_TIME})
        finally:
            database.execute("ALTER TABLE visits RENAME COLUMN hidden TO revision")


def test_a_link_needs_no_account_and_holds_no_picture_from_outside_its_range(site, folder, tmp_path):
    whole = site.http.get(f"{camera_path('ramp')}/clip.mp4", params=ALL_TIME)
    (tmp_path / "all.mp4").write_bytes(whole.content)
    packets = probe(tmp_path / "all.mp4", "-select_streams", "v", "-show_packets")["packets"]
    times = sorted(seconds_of(whole.headers["x-clip-start"]) + float(packet["pts_time"]) for packet in packets)
    where = {"from": spelled(times[15] + 0.04), "to": spelled(times[33] + 0.04)}
    link = share(site, "ramp", where, note="for the neighbour")
    secret = link["url"].removeprefix(f"{site.origin}/share/")
    assert not any(secret.encode() in file.read_bytes() for file in folder.glob("data/watchword.db*"))
    with stranger(site) as anyone:
        page = anyone.get(link["url"]).raise_for_status().text
        assert not any(word in page for word in ["ramp", "neighbour", "owner"])
        (tmp_path / "shared.mp4").write_bytes(anyone.get(f"{link['url']}/clip.mp4", params=ALL_TIME).content)
        assert anyone.get(link["url"][:-1]).status_code == 404
        assert anyone.get("/api/v1/shares").status_code == 401

        stored = brightness(tmp_path / "shared.mp4", "iw:ih:0:0", "-ignore_editlist", "1")
        assert stored == pytest.approx(brightness(tmp_path / "all.mp4")[15:34], abs=1)

        assert link["id"] in [each["id"] for each in site.get("/api/v1/shares")["shares"]]
        site.http.delete(f"/api/v1/shares/{link['id']}").raise_for_status()
        assert [anyone.get(link["url"] + end).status_code for end in ["", "/clip.mp4"]] == [404, 404]
        brief = share(site, "ramp", where, lifetime=1)
        wait_for(lambda: anyone.get(brief["url"]).status_code == 404, "the link to expire")


def test_rights_to_the_camera_hold_and_a_link_ends_with_them(site):
    add_user(site, "tenant", cameras=["ramp"])
    add_user(site, "keeper", "admin", cameras=["ramp"])
    tenant, keeper = bearer(site, "tenant"), bearer(site, "keeper")
    where = span(site, "ramp", 1, 2)
    other = share(site, "gate", where)

    def exported(cameras):
        return site.http.get("/api/v1/export.zip", params={"cameras": cameras, **where}, headers=tenant).status_code

    assert [exported(cameras) for cameras in ["ramp", "ramp,gate", "nowhere"]] == [200, 403, 403]
    for camera, who in [("ramp", tenant), ("gate", keeper)]:
        assert site.http.post("/api/v1/shares", json={"camera": camera, **where}, headers=who).status_code == 403
        assert delete(site, camera, where, headers=who).status_code == 403
    own = share(site, "ramp", where, keeper)
    assert {each["camera"] for each in site.http.get("/api/v1/shares", headers=keeper).json()["shares"]} == {"ramp"}
    assert site.http.delete(f"/api/v1/shares/{other['id']}", headers=keeper).status_code == 404

    with stranger(site) as anyone:
        assert anyone.get(own["url"]).status_code == 200
        site.http.patch("/api/v1/users/keeper", json={"cameras": ["gate"]}).raise_for_status()
        assert [anyone.get(link["url"]).status_code for link in [own, other]] == [404, 200]


def test_deleting_a_range_takes_what_was_foretold_and_no_more(site, tmp_path):
    before = picture_hashes(save_clip(site, "cut", tmp_path / "before.mp4"))
    where = span(site, "cut", 2.5, 4.5)
    star = site.http.post("/api/v1/stars", json={"camera": "cut", **span(site, "cut", 4, 5)}).json()
    link = share(site, "cut", span(site, "cut", 1, 3))
    assert delete(site, "cut", where).status_code == 409
    site.http.delete(f"/api/v1/stars/{star['id']}").raise_for_status()
    assert site.http.delete(f"{camera_path('cut')}/range", params=where).status_code == 400
    assert site.http.delete(f"{camera_path('cut')}/footage", params={**where, "confirm": "cut"}).status_code == 400

    foretold = site.get(f"{camera_path('cut')}/range", **where)
    assert foretold["shares"] == 1
    assert foretold["footage_seconds"] < 2 + 1 + 2
    assert delete(site, "cut", where).json() == foretold
    head, tail = recordings(site, "cut")
    assert (head["end"], tail["start"]) == (foretold["from"], foretold["to"])
    assert site.http.get(f"{camera_path('cut')}/clip.mp4", params=where).status_code == 404
    assert site.http.get(link["url"]).status_code == 404
    after = picture_hashes(save_clip(site, "cut", tmp_path / "after.mp4"))
    assert len(after) == pytest.approx(len(before) - foretold["footage_seconds"] * FPS, abs=3)
    assert (after[:10], after[-15:]) == (before[:10], before[-15:])
    assert complaints(tmp_path / "after.mp4") == ""


def test_the_viewer_exports_shares_and_deletes(site, require):
    middle = span(site, ODD, 4, 5)["from"].replace("+00:00", "Z")
    with chromium(require) as browser:
        page = browser.new_page()
        page.goto(f"{site.origin}/#/history/masked?at={middle}")
        log_in(page, "owner", PASSWORD)
        button(page, "Select range").click()
        dialog = page.get_by_role("dialog")

        button(page, "Export").click()
        dialog.get_by_label("gate").check()
        with page.expect_download() as download:
            button(dialog, "Download ZIP").click()
        with zipfile.ZipFile(download.value.path()) as archive:
            assert {camera["id"] for camera in json.loads(archive.read("manifest.json"))["cameras"]} == {
                "gate",
                "masked",
            }

        button(page, "Share").click()
        dialog.get_by_label("Note").fill("<b>Ann</b>")
        button(dialog, "Make link").click()
        url = dialog.locator("code.secret").inner_text()
        button(dialog, "Done").click()
        guest = browser.new_page()
        traffic = Traffic(guest)
        guest.goto(url)
        guest.locator("video").evaluate("video => { video.muted = true; return video.play(); }")
        wait_for(lambda: guest.locator("video").evaluate("video => video.currentTime") > 0.3, "the video to play")
        guest.locator("video").evaluate("video => video.pause()")
        assert not traffic.errors
        check_accessible(guest, "shared")

        page.bring_to_front()
        button(page, "Share").click()
        listed = dialog.get_by_role("listitem").filter(has_text="<b>Ann</b>")
        expect(listed).to_be_visible()
        check_accessible(page, "share")
        button(listed, "Revoke").click()
        expect(listed).to_have_count(0)
        button(dialog, "Cancel").click()
        guest.reload()
        expect(guest.get_by_role("heading")).to_have_text("This link does not work")

        button(page, "Delete").click()
        expect(dialog).to_contain_text("of footage")
        button(dialog, "Delete").click()
        expect(page.get_by_role("group", name="Selected range")).to_have_count(0)
    assert recordings(site, "masked") == []


def test_the_file_being_written_is_cut_and_its_visits_go(site):
    first = seconds_of(recordings(site, "gate")[0]["start"])
    where = {"from": spelled(first + 1), "to": spelled(time.time())}
    visit = site.get("/api/v1/visits", camera="gate")["visits"][-1]
    assert delete(site, "gate", where).status_code == 200
    assert site.events(camera="gate", **where) == []
    for path in [visit["picture"], visit["clip"]]:
        assert site.http.get(path).status_code == 404
    assert site.http.get(f"{camera_path('gate')}/clip.mp4", params=where).status_code == 404
    assert seconds_of(recordings(site, "gate")[0]["start"]) == first
    wait_for(lambda: seconds_of(recordings(site, "gate")[-1]["start"]) >= seconds_of(where["to"]), "new footage")


def test_any_node_keeps_shared_footage_and_one_that_was_down_deletes_later(cluster, clips):
    cameras = {name: watching(clips["h264"], record="continuous") for name in ["brief", "kept"]}
    cameras["brief"]["storage"] = {"max_age": "4s"}
    nodes = cluster(2, cameras=cameras, alerts={"public_url": "https://example.org/cameras"})
    asked = nodes.any(but=nodes.owner("brief"))
    wait_for(lambda: recorded_seconds(asked, "brief") > 1, "footage")
    where = span(asked, "brief", 0, 0.5)
    link = share(asked, "brief", where)
    assert link["url"].startswith("https://example.org/cameras/share/")

    def lone_file():
        listed = recordings(asked, "brief")
        return len(listed) > 1 and seconds_of(listed[1]["start"]) > seconds_of(listed[0]["end"]) + 0.5

    wait_for(lone_file, "later footage to be pruned")
    asked.http.get(link["url"].removeprefix("https://example.org/cameras") + "/clip.mp4").raise_for_status()
    asked.http.delete(f"/api/v1/shares/{link['id']}").raise_for_status()
    wait_for(lambda: seconds_of(recordings(asked, "brief")[0]["start"]) > seconds_of(where["to"]), "pruning")

    holder = recordings(asked, "kept")[0]["node"]
    asked, where = nodes.any(but=holder), span(asked, "kept", 2, 3)
    stopping = nodes.nodes.pop(holder).process
    stopping.terminate()
    stopping.wait()
    reply = delete(asked, "kept", where)
    assert (reply.status_code, reply.json()["pending"]) == (202, [holder])
    nodes.start(holder)
    wait_for(lambda: not asked.get(f"{camera_path('kept')}/range", **where)["pending"], "the node to catch up")
    assert asked.get("/api/v1/recordings", camera="kept", **where)["recordings"] == []
    assert seconds_of(recordings(asked, "kept")[0]["end"]) <= seconds_of(where["from"])
