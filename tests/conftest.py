"""Clips, cameras and servers. Those that tests only read from are started once."""

import os
from contextlib import ExitStack

import pytest

from bench.support.accuracy import MODELS, SHARED
from bench.support.cameras import Relay, RtspServer
from bench.support.cluster import Cluster, installed_haproxy
from bench.support.footage import talking_clip
from bench.support.postgres import Postgres
from bench.support.processes import output_of
from bench.support.program import Server
from bench.support.whisper import whisper_folder
from tests.support.description import check_reply
from tests.support.odd_cameras import PASSWORD, USERNAME, LockedCamera, MjpegCamera
from tests.support.scene import make_scene, watching

ENCODINGS = {
    "h264": "-c:v libx264 -bf 0 -g 10",
    "h265": "-c:v libx265 -x265-params log-level=none:keyint=10:bframes=0:open-gop=0",
    "b-frames": "-c:v libx264 -bf 3 -b_strategy 0 -g 10",
    "large": "-c:v libx264 -bf 0 -g 10 -s 640x480",
    "long-gop": "-c:v libx264 -bf 0 -g 200 -sc_threshold 0 -t 20",
}


@pytest.fixture(scope="session")
def require():
    """Skips for want of something, except in CI, where nothing may be missing."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
        return found

    return check


@pytest.fixture(scope="session")
def shared_data(require):
    require(MODELS.is_dir(), f"the footage and models in {SHARED / 'data'}")


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    return {name: make_scene(folder / f"{name}.mp4", options) for name, options in ENCODINGS.items()}


@pytest.fixture(scope="session")
def rtsp(tmp_path_factory, clips):
    with RtspServer(tmp_path_factory.mktemp("rtsp")) as server, ExitStack() as publishers:
        for name in ["h264", "h265", "b-frames", "large"]:
            publishers.enter_context(server.publish(name, clips[name]))
        yield server


@pytest.fixture
def relay(rtsp):
    with Relay(rtsp.port) as started:
        yield started


@pytest.fixture(scope="session")
def locked(rtsp):
    """The URL of a camera that needs a login."""
    with LockedCamera(rtsp.port) as camera:
        yield camera.url("h264")


@pytest.fixture(scope="session")
def talking(tmp_path_factory, shared_data):
    """A clip of the street in which the famous words are said."""
    return talking_clip(tmp_path_factory.mktemp("talking") / "talking.mkv", "-s 384x288")


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as started:
        yield started


def start_server(stack, folder, *arguments, **configuration):
    """Each reply that it gives is checked against the API's description. Its log is shown if a test fails."""
    server = stack.enter_context(Server(folder, *arguments, configuration=configuration or None))
    server.http.event_hooks["response"].append(check_reply)
    stack.callback(lambda: print(server.log))
    return server


@pytest.fixture
def serve(tmp_path):
    """Starts a server of the test's own. A second call uses the same data folder."""
    with ExitStack() as stack:
        yield lambda *arguments, **configuration: start_server(stack, tmp_path, *arguments, **configuration)


@pytest.fixture
def cluster(tmp_path, postgres, require):
    """Starts `count` nodes on a new database. Their logs are shown if the test fails."""
    require(installed_haproxy(), "HAProxy")
    with ExitStack() as stack:
        started = []

        def watch(node):
            node.http.event_hooks["response"].append(check_reply)
            started.append(node)

        def start(count=3, **configuration):
            made = Cluster(tmp_path, postgres.create(), count, **configuration)
            made.on_start = watch
            stack.enter_context(made)
            stack.callback(lambda: print(*(node.log for node in started), sep="\n"))
            return made

        yield start


@pytest.fixture(scope="session")
def server(tmp_path_factory, rtsp, locked, clips):
    """Watches the scene through every kind of source. Tests leave its settings as they are."""
    folder = tmp_path_factory.mktemp("server")
    with ExitStack() as stack:
        mjpeg = stack.enter_context(MjpegCamera(clips["h264"], folder))
        cameras = {name: watching(rtsp.url(name)) for name in ["h264", "h265", "b-frames"]} | {
            "rtsps": watching(f"rtsps://127.0.0.1:{rtsp.tls_port}/h264"),
            "login": watching(locked, username=USERNAME, password=PASSWORD),
            "login-in-url": watching(locked.replace("//", f"//{USERNAME}:{PASSWORD}@")),
            "mjpeg": watching(mjpeg.url),
            "file": watching(clips["h264"]),
            "long-gop": watching(clips["long-gop"]),
            "two-streams": watching(rtsp.url("large"), analysis_url=rtsp.url("h264")),
        }
        yield start_server(stack, folder, cameras=cameras)


@pytest.fixture(scope="session")
def whisper_tiny():
    return whisper_folder("tiny")


@pytest.fixture(scope="session")
def speech_server(tmp_path_factory, whisper_tiny):
    """Serves speech in every protocol, and watches no camera."""
    with ExitStack() as stack:
        speech = {"model": str(whisper_tiny), "grpc": 0, "wyoming": 0}
        started = start_server(stack, tmp_path_factory.mktemp("speech"), speech=speech)
        started.wait_for_models()
        yield started


@pytest.fixture(scope="session")
def awkward_audio(tmp_path_factory, shared_data):
    """The folders same-words, no-words, partial and refuse."""
    folder = tmp_path_factory.mktemp("audio")
    output_of(SHARED / "tools/make-inputs", "audio", folder)
    return folder
