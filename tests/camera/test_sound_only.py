"""Sources that have no picture: RTSP, HLS and Icecast."""

import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from bench.support.accuracy import MODELS
from bench.support.cameras import RtspServer
from bench.support.footage import seconds_of
from bench.support.processes import PATIENCE, Process, ffmpeg, free_port, wait_for
from bench.support.program import PROGRAM, balances, camera_path, offline_environment, watchword
from bench.support.whisper import JFK, SPEECH, join
from tests.camera.test_certificates import TlsCamera, fingerprint, issue
from tests.conftest import start_server
from tests.support.browser import Traffic, button, check_accessible, chromium
from tests.support.odd_cameras import PASSWORD, USERNAME
from tests.support.radio import LOGIN, PERIOD, SEGMENT, Radio, record_programme

HEARD = {"transcribe": True, "language": "en", "watchwords": ["fellow"]}
ACCOUNT = {"username": USERNAME, "password": PASSWORD}
FELLOW = 1.4  # Seconds into each round.
SLACK = 0.7  # Whisper's error.


@pytest.fixture(scope="module")
def programme(tmp_path_factory, shared_data):
    return record_programme(tmp_path_factory.mktemp("programme"))


@pytest.fixture(scope="module")
def mediamtx(tmp_path_factory, programme):
    """It also serves HLS."""
    port = free_port()
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"HLS": "yes", "HLSADDRESS": f"127.0.0.1:{port}", "HLSALWAYSREMUX": "yes"}.items():
            patch.setenv(f"MTX_{name}", value)
        started = RtspServer(tmp_path_factory.mktemp("mediamtx"))
    ffmpeg("-i", programme / "live.aac", "-c", "copy", programme / "speech.m4a")
    with started, started.publish("voice", programme / "speech.m4a"):
        started.playlist = f"http://127.0.0.1:{port}/voice/index.m3u8"
        yield started


@pytest.fixture(scope="module")
def station(tmp_path_factory, programme, mediamtx, whisper_tiny):
    with ExitStack() as stack:
        server = start_server(stack, tmp_path_factory.mktemp("station"), speech={"model": str(whisper_tiny)})
        server.radio = radio = stack.enter_context(Radio(programme, locked=True))
        server.put("hls", url=f"{radio.url}/live.m3u8", **ACCOUNT, **HEARD)
        server.put("icecast", url=f"{radio.url}/live.mp3", **ACCOUNT, **HEARD)
        server.put("rtsp", url=mediamtx.url("voice"), **HEARD)
        server.put("unheard", url=mediamtx.url("voice"), record="continuous", recording={"audio": False})
        yield server


def probe(server, url):
    return server.http.post("/api/v1/probe", json={"url": url, **ACCOUNT}).raise_for_status().json()


def problems(server, camera):
    found = server.get("/api/v1/health")["problems"]
    return {(each["kind"], each["subject"]) for each in found if each["camera"] == camera}


@pytest.mark.parametrize(("path", "codec"), [("live.aac", "aac"), ("live.opus", "opus"), ("part.m3u8", "aac")])
def test_a_probe_describes_sound(station, path, codec):
    seen = probe(station, f"{station.radio.url}/{path}")
    assert [seen[key] for key in ["error", "sound_only", "audio", "video", "picture"]] == [
        None,
        True,
        codec,
        None,
        None,
    ]


def test_the_command_describes_sound_from_mediamtx(mediamtx):
    for url in mediamtx.url("voice"), mediamtx.playlist:
        assert "Picture:    none; it sends only sound\nSound:      aac" in watchword("probe", url).stdout


def test_transcribe_prints_while_a_stream_plays(mediamtx, whisper_tiny, tmp_path):
    command = [PROGRAM, "transcribe", mediamtx.url("voice"), "--model", whisper_tiny, "--language", "en"]
    with Process(*command, folder=tmp_path, environment=offline_environment(tmp_path)) as transcribing:
        transcribing.wait_for_log("country")


def test_a_camera_tells_two_voices_apart(serve, mediamtx, whisper_tiny, tmp_path):
    ffmpeg("-i", join([JFK, SPEECH / "librispeech/1995-1826-0002.flac"], tmp_path / "two.flac"), tmp_path / "two.m4a")
    server = serve("--models", MODELS, speech={"model": str(whisper_tiny)})
    server.wait_for_models()

    def speaker_of(word):
        return wait_for(lambda: server.events(type="speech", q=word), word)[0]["speaker"]

    with mediamtx.publish("two", tmp_path / "two.m4a"):
        server.put("hall", url=mediamtx.url("two"), speakers=True, **HEARD)
        assert speaker_of("country") != speaker_of("cotton")


def test_the_api_says_that_there_is_no_picture(station):
    camera = station.wait_for_state("rtsp", "online")
    assert (camera["sound_only"], camera["video"], camera["recorder"]["active"]) == (True, None, False)
    pictures = [("GET", route) for route in ["snapshot.jpg", "preview.mjpg", "hls/index.m3u8", "video"]]
    for method, route in [*pictures, ("POST", "recording")]:
        reply = station.http.request(method, f"{camera_path('rtsp')}/{route}")
        assert (reply.status_code, "sends only sound" in reply.text) == (409, True), route


def test_health_tells_of_settings_that_do_nothing(station):
    station.wait_for_state("unheard", "online")
    wanted = {("camera.sound_only", "transcribe"), ("camera.sound_only", "record")}
    wait_for(lambda: problems(station, "unheard") == wanted, "the warnings")
    assert station.events(camera="unheard", type="speech") == []


def test_the_login_stays_with_the_camera_s_host(station, programme):
    with Radio(programme, locked=True) as own, Radio(programme, locked=True) as other:
        own.prefix = f"{own.url}/"
        assert probe(station, f"{own.url}/live.m3u8")["ok"]
        own.prefix = f"{other.url}/"
        assert "401" in probe(station, f"{own.url}/live.m3u8")["error"]
        assert other.logins and LOGIN not in other.logins


def test_a_playlist_opens_no_file_and_no_other_protocol(station, programme):
    with Radio(programme) as radio, Radio(programme) as other:
        for prefix in (
            f"file://{programme}/",
            f"crypto+file://{programme}/",
            f"httpproxy://127.0.0.1:{other.server_port}/",
        ):
            radio.prefix = prefix
            assert not probe(station, f"{radio.url}/live.m3u8")["ok"], prefix
        assert other.logins == []


def test_each_request_of_a_playlist_is_held_to_its_certificate(station, programme, tmp_path):
    first, second = issue(tmp_path, "first"), issue(tmp_path, "second")
    with (
        Radio(programme) as radio,
        TlsCamera(radio.server_port, first) as own,
        TlsCamera(radio.server_port, second) as other,
    ):
        url = f"https://127.0.0.1:{own.port}/live.m3u8"
        radio.prefix = f"https://localhost:{other.port}/"
        assert fingerprint(second) in probe(station, url)["error"]
        radio.prefix = f"{radio.url}/"
        assert "not encrypted" in probe(station, url)["error"]
        radio.prefix = ""
        station.put("secure", url=url)
        station.wait_for_state("secure", "online")
        own.certificate = second
        assert fingerprint(second) in station.wait_for_state("secure", "offline")["error"]
        assert (own.heard, other.heard) == ({first}, set())
    station.http.delete(camera_path("secure")).raise_for_status()


def test_a_camera_that_loses_its_picture_or_its_station_is_offline(station, programme, mediamtx, clips):
    with Radio(programme) as radio:
        station.put("ended", url=f"{radio.url}/live.aac")
        station.put("two", url=mediamtx.url("voice"), analysis_url=mediamtx.url("voice"))
        station.wait_for_state("ended", "online")
    station.wait_for_state("ended", "offline")
    assert "only sound" in station.wait_for_state("two", "offline")["error"]
    with mediamtx.publish("door", clips["h264"]):
        station.put("door", url=mediamtx.url("door"), labels=["unknown"])
        assert not station.wait_for_state("door", "online")["sound_only"]
    with mediamtx.publish("door", programme / "speech.m4a"):
        wait_for(lambda: "now offers only sound" in (station.get(camera_path("door"))["error"] or ""), "the cause")
    for camera in "ended", "two", "door":
        station.http.delete(camera_path(camera)).raise_for_status()


@pytest.mark.parametrize("camera", ["hls", "icecast", "rtsp"])
def test_watchwords_follow_the_stream_s_own_clock(station, camera):
    def times():
        found = sorted(seconds_of(each["time"]) for each in station.events(camera=camera, type="watchword"))
        return len(found) >= 2 and found

    heard = wait_for(times, "two watchwords", 3 * PATIENCE)
    apart = heard[1] - heard[0]
    assert apart == pytest.approx(PERIOD * max(round(apart / PERIOD), 1), abs=SLACK)
    if camera != "rtsp":
        # The first burst is of the past, and ends up to a segment before the present.
        assert (heard[0] - station.radio.began - FELLOW + SLACK) % PERIOD < SEGMENT + 2 * SLACK
    assert station.events(camera=camera, type="speech", q="country")
    assert station.figures(camera)["restarts"] == 0
    stage = station.stage(camera, "listen")
    assert balances(stage) and stage["evicted"] == 0
    assert problems(station, camera) <= {("transcription.behind", None)}


def test_the_viewer_adds_one_and_shows_its_captions(station, mediamtx, require):
    for camera in "hls", "icecast", "rtsp":
        station.patch(camera, enabled=False)
    with chromium(require) as context:
        page = context.new_page()
        traffic = Traffic(page)
        page.goto(str(station.http.base_url))
        button(page, "Add camera").click()
        dialog = page.get_by_role("dialog")
        dialog.get_by_label("Name").fill("lobby")
        dialog.get_by_label("URL", exact=True).fill(mediamtx.playlist)
        button(dialog, "Test connection").click()
        expect(dialog.get_by_text("Sound only, with no picture")).to_be_visible()
        expect(dialog.get_by_label("Transcribe its sound")).to_be_checked()
        check_accessible(page, "sound-only-dialog")
        button(dialog, "Add camera").click()

        tile = page.locator('.tile[data-camera="lobby"]')
        tile.get_by_role("link").click()
        expect(tile).to_contain_text("Its speech is being transcribed")
        expect(tile.locator(".live-captions")).to_contain_text(re.compile(r"\w+ \w+"))
        expect(tile.locator(".spinner")).to_have_count(0)
        check_accessible(page, "sound-only")
        assert traffic.errors == []
