"""The one account of the server's health, in the API, the metrics and the log."""

import signal
import time
from itertools import pairwise

from prometheus_client.parser import text_string_to_metric_families

from bench.support.accuracy import MODELS
from bench.support.footage import probe, recorded_seconds, save_clip
from bench.support.processes import wait_for
from tests.support.accounts import add_user, bearer, stranger, take_over
from tests.support.scene import FPS, jpeg_size, watching


def problem(server, kind):
    return next((each for each in server.get("/api/v1/health")["problems"] if each["kind"] == kind), None)


def metrics(server):
    families = text_string_to_metric_families(server.http.get("/metrics").text)
    return {(sample.name, sample.labels.get("kind")): sample.value for family in families for sample in family.samples}


def wait_until_healthy(server):
    wait_for(lambda: server.get("/api/v1/health") == {"status": "ok", "problems": []}, "good health")


def test_a_failure_shows_everywhere_until_it_ends_and_only_to_those_who_have_the_camera(serve, relay):
    server = serve(cameras={"gate": watching(relay.url("h264"))})
    wait_until_healthy(server)
    take_over(server)
    add_user(server, "guest", cameras=["yard"])

    relay.mode = "drop"
    offline = wait_for(lambda: problem(server, "camera.offline"), "the problem")
    assert (offline["camera"], offline["severity"]) == ("gate", "failure")
    assert server.get("/api/v1/stats")["health"]["status"] == "failure"
    values = metrics(server)
    assert (values["watchword_healthy", None], values["watchword_problem", "camera.offline"]) == (0, 1)
    assert offline["advice"] in server.log
    with stranger(server, headers=bearer(server, "guest")) as guest:
        assert "gate" not in guest.get("/api/v1/health").text + guest.get("/metrics").text

    relay.mode = "pass"
    wait_until_healthy(server)
    assert metrics(server)["watchword_healthy", None] == 1
    assert 'this has ended: Camera "gate" is offline' in server.log


def test_without_a_detector_health_fails_and_there_is_motion_but_no_object(serve, rtsp):
    server = serve(cameras={"gate": watching(rtsp.url("h264"), labels=["person"])})
    assert wait_for(lambda: problem(server, "detector.missing"), "the problem")["severity"] == "failure"
    server.wait_for_frames("gate", 7 * FPS)
    assert {event["type"] for event in server.events()} - {"motion.end"} == {"camera.online", "motion.start"}


def test_a_label_that_the_model_lacks_is_a_failure(serve, rtsp, shared_data):
    server = serve("--models", MODELS, cameras={"gate": watching(rtsp.url("h264"), labels=["persn"])})
    assert 'did you mean "person"' in wait_for(lambda: problem(server, "camera.unknown_label"), "it")["message"]


def test_analysis_moves_to_the_main_stream_while_its_own_is_down(serve, rtsp, relay):
    server = serve(cameras={"gate": watching(rtsp.url("large"), analysis_url=relay.url("h264"))})
    server.wait_for_frames("gate")

    def analysed_width():
        reply = server.http.get("/api/v1/cameras/gate/snapshot.jpg")
        return jpeg_size(reply.content)[0] if reply.is_success else None

    assert analysed_width() == 320
    relay.mode = "drop"
    wait_for(lambda: analysed_width() == 640, "the main stream to be analysed")
    assert wait_for(lambda: problem(server, "camera.analysis_stream"), "the problem")["severity"] == "warning"
    assert server.get("/api/v1/cameras/gate")["state"] == "online"
    relay.mode = "pass"
    wait_for(lambda: analysed_width() == 320, "the analysis stream to be taken back")
    assert server.events(type="camera.offline") == []


def test_frames_keep_the_cameras_spacing_through_a_pause_of_the_process(serve, rtsp, tmp_path):
    server = serve(cameras={"gate": watching(rtsp.url("h264"), record="continuous")})
    wait_for(lambda: recorded_seconds(server, "gate") > 2, "footage")
    server.process.send_signal(signal.SIGSTOP)
    time.sleep(7)
    server.process.send_signal(signal.SIGCONT)
    wait_for(lambda: recorded_seconds(server, "gate") > 12, "more footage")
    packets = probe(save_clip(server, "gate", tmp_path / "clip.mp4"), "-show_packets")["packets"]
    steps = [float(after["pts_time"]) - float(before["pts_time"]) for before, after in pairwise(packets)]
    assert [step for step in steps if abs(step - 1 / FPS) > 0.05] == []
    assert server.figures("gate")["restarts"] == 0
