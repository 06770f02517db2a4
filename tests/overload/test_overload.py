"""More work than fits: refusals, priorities, deadlines, the steps, and the scheduler as a library."""

import math
import os
import resource
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families

from bench.support.processes import PATIENCE, ROOT, ffmpeg, output_of, wait_for
from bench.support.program import balances
from bench.support.traffic import Trial
from bench.support.uploads import offer, prepare
from bench.support.whisper import JFK
from tests.support.browser import chromium
from tests.support.scene import watching
from tests.support.speaking_camera import has_famous_words, repeated_speech, unmeasured_speech


def post(server, file=JFK, **headers):
    return server.http.post(
        "/v1/audio/transcriptions",
        files={"file": file.read_bytes()},
        data={"language": "en"},
        headers={f"X-{name.replace('_', '-')}": value for name, value in headers.items()},
    )


@pytest.fixture
def one_worker(serve, whisper_tiny, shared_data):
    def start(**speech):
        server = serve("--threads", 1, speech={"model": str(whisper_tiny), **speech})
        server.wait_for_models()
        return server

    return start


def test_a_burst_is_answered_or_refused_and_every_upload_is_in_the_ledger(one_worker):
    server = one_worker(max_jobs=8)
    fates = offer(server, Trial(0, math.inf), [(0, prepare(JFK))] * 100).fates
    answered = sum(fate.latency is not None for fate in fates)
    assert 0 < answered == sum(fate.accepted for fate in fates) < 100
    ledger = server.stage(None, "speech")
    assert balances(ledger)
    assert (ledger["completed"], ledger["refused"]) == (answered, 100 - answered)

    counts = {
        (sample.name, sample.labels.get("priority")): sample.value
        for family in text_string_to_metric_families(server.http.get("/metrics").text)
        for sample in family.samples
        if sample.labels.get("pool") == "speech"
    }
    assert counts["watchword_pool_wait_seconds_count", "normal"] >= answered
    assert counts["watchword_pool_run_seconds_count", "high"] == 0
    load = server.get("/api/v1/load")
    assert (load["threads"], load["queue_length"], load["overload"]["name"]) == (1, 0, "none")
    assert load["mean_job_ms"] > 0


def test_a_refusal_comes_before_the_body_and_the_last_places_are_for_high_priority(one_worker):
    server = one_worker(max_jobs=8)
    head = prepare(JFK).partition(b"\r\n\r\n")[0] + b"\r\nExpect: 100-continue\r\n\r\n"
    with ExitStack() as stack:
        answers = []
        for _ in range(8):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", server.http.base_url.port), PATIENCE))
            client.sendall(head)
            answers.append(client.recv(4096))
        assert [answer.split()[1] for answer in answers] == [b"100"] * 7 + [b"429"]
        assert b"Retry-After: " in answers[-1]
        assert has_famous_words(post(server, priority="High").json()["text"])


def test_a_critical_clip_passes_those_that_wait(one_worker):
    server = one_worker()
    with ThreadPoolExecutor(12) as clients:
        waiting = [clients.submit(post, server) for _ in range(12)]
        wait_for(lambda: server.get("/api/v1/load")["queue_length"] >= 8, "a queue")
        assert server.get("/api/v1/load")["predicted_wait_ms"] > 0
        assert post(server, priority="critical").is_success
        assert not all(each.done() for each in waiting)
    assert all(each.result().is_success for each in waiting)


def test_what_cannot_be_on_time_is_refused_and_a_wrong_header_is_named(speech_server, shared_data, tmp_path):
    assert post(speech_server, deadline_ms="600000").is_success
    late = post(speech_server, repeated_speech(tmp_path / "long.flac", 100), deadline_ms="50")
    assert (late.status_code, "retry-after" in late.headers) == (429, True)
    assert post(speech_server, priority="urgent").json()["error"]["param"] == "X-Priority"
    assert post(speech_server, deadline_ms="2s").json()["error"]["param"] == "X-Deadline-Ms"


def test_a_job_that_runs_past_its_deadline_is_stopped(one_worker, tmp_path):
    server = one_worker()
    assert post(server, unmeasured_speech(tmp_path), deadline_ms="2000").status_code == 504
    ledger = server.stage(None, "speech")
    assert (ledger["expired"], ledger["running"]) == (1, 0)


def test_cameras_that_fill_the_core_bring_each_step_and_the_viewer_says_why(serve, require, tmp_path):
    heavy, still = tmp_path / "heavy.mp4", tmp_path / "still.mp4"
    ffmpeg("-f", "lavfi", "-i", "testsrc2=1920x1080:r=100:d=1,noise=alls=20:allf=t", "-preset", "ultrafast", heavy)
    ffmpeg("-f", "lavfi", "-i", "smptebars=320x240:r=10:d=10", "-g", 10, "-bf", 0, "-pix_fmt", "yuv420p", still)
    cameras = {str(number): watching(heavy) for number in range(4)} | {"still": watching(still, idle_frames="all")}
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        server = serve(cameras=cameras)
    finally:
        os.sched_setaffinity(0, allowed)

    wait_for(lambda: server.get("/api/v1/load")["overload"]["name"] == "quiet_cameras", "the last step")
    assert "watchword_overload_step 5" in server.http.get("/metrics").text
    with chromium(require) as browser:
        page = browser.new_page()
        page.goto(f"{server.origin}/#/speech")
        expect(page.locator(".banners")).to_contain_text("of frames were skipped")

    for number in range(4):
        server.patch(str(number), enabled=False)
    wait_for(lambda: server.stage("still", "sample")["completed"], "the still camera to idle")
    wait_for(lambda: server.get("/api/v1/stats")["overload"]["step"] < 5, "a step down")
    assert server.figures("still")["frames_corrupt"] == 0


def test_idle_connections_make_way_for_new_ones(serve):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    server = serve()
    address = "127.0.0.1", server.http.base_url.port
    with ExitStack() as stack:
        for _ in range(4200):
            stack.enter_context(socket.create_connection(address, PATIENCE)).sendall(b"GET /heal")
        assert server.http.get("/healthz").is_success
        # Had they only timed out, none would be left.
        assert 4000 < len(os.listdir(f"/proc/{server.process.pid}/fd")) < 4200


def test_the_scheduler_installs_alone_and_its_example_runs(tmp_path):
    compiler = "-DCMAKE_CXX_COMPILER=x86_64-conda-linux-gnu-g++"
    libraries = f"-DCMAKE_BUILD_RPATH={os.environ['WATCHWORD_ENV']}/lib"
    prefix, library, example = tmp_path / "prefix", tmp_path / "library", tmp_path / "example"
    output_of("cmake", "-GNinja", "-S", ROOT / "src/sched", "-B", library, compiler, "-DCMAKE_UNITY_BUILD=ON")
    output_of("cmake", "--build", library)
    output_of("cmake", "--install", library, "--prefix", prefix)
    found = f"-DCMAKE_PREFIX_PATH={prefix}"
    output_of("cmake", "-GNinja", "-S", ROOT / "examples/sched", "-B", example, compiler, libraries, found)
    output_of("cmake", "--build", example)
    first, second = subprocess.check_output(example / "example", text=True).splitlines()
    done, given_up = (int(part.split()[0]) for part in second.split(", "))
    assert (first, done + given_up) == ("the urgent job gave 42", 500)
    assert 0 < done < 500
