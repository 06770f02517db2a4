"""Input just past the limits in docs/limits.md, given to a program whose memory and CPU time are capped."""

import json
import resource
import socket
import struct
import subprocess
import wave
import zlib
from contextlib import ExitStack
from math import cos, sin, tau

import pytest

from bench.support.processes import PATIENCE, ffmpeg, peak_memory, wait_for
from bench.support.program import PROGRAM, Server, camera_path, offline_environment

CAP = ["prlimit", f"--data={1500 << 20}", "--cpu=60"]
NO_DETECTOR = {"region": {"enabled": False}, "sweep": {"enabled": False}}
OFF = {"url": "rtsp://camera.example/main", "enabled": False}
ROUTE = "/v1/audio/transcriptions"


@pytest.fixture(scope="module")
def capped_server(tmp_path_factory, whisper_tiny):
    speech = {"model": str(whisper_tiny), "max_duration": "20s"}
    configuration = {"speech": speech, "detector": NO_DETECTOR}
    with Server(tmp_path_factory.mktemp("capped"), configuration=configuration, launcher=CAP) as started:
        started.wait_for_models()
        yield started


@pytest.fixture
def capped(capped_server):
    """It must live on."""
    yield capped_server
    assert capped_server.http.get("/readyz").status_code == 200


def refusal(folder, *arguments):
    """What a command says as it fails."""
    command, environment = [*CAP, PROGRAM, *arguments], offline_environment(folder)
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 1, done.stderr
    return done.stderr


def answer(reply):
    return reply.status_code, reply.json()["error"]["message"]


def claiming_png(side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", side, side, 16, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(bytes(9))) + chunk(b"IEND", b"")


def claiming_h264(side):
    def golomb(number):
        return f"{number + 1:b}".zfill(2 * (number + 1).bit_length() - 1)

    bits = "".join(map(golomb, [0, 0, 2, 1])) + "0" + golomb(-(-side // 16) - 1) * 2 + "11001"
    bits += "0" * (-len(bits) % 8)
    units = [
        b"\x67\x42\0\x3e" + int(bits, 2).to_bytes(len(bits) // 8),
        b"\x68\xce\x38\x80",
        b"\x65\x88\x84" + b"U" * 20,
    ]
    return b"".join(b"\0\0\0\1" + unit for unit in units) * 3


def sparse(file, size):
    with file.open("wb") as opened:
        opened.truncate(size)
    return file


def ring(points):
    return [[0.5 + 0.4 * cos(tau * at / points), 0.5 + 0.4 * sin(tau * at / points)] for at in range(points)]


@pytest.mark.parametrize("side", [11_314, 16_000, 65_000])
@pytest.mark.parametrize(("name", "claiming"), [("huge.png", claiming_png), ("huge.h264", claiming_h264)])
def test_a_tiny_file_that_claims_a_huge_picture(tmp_path, name, claiming, side):
    (tmp_path / name).write_bytes(claiming(side))
    (tmp_path / "watchword.yml").write_text(json.dumps({"detector": NO_DETECTOR}))
    said = refusal(tmp_path, "analyze", name)
    assert name in said and "limit of 128 megapixels" in said


def test_a_camera_with_a_huge_picture_takes_no_memory_and_leaves_the_others_running(tmp_path, clips):
    (tmp_path / "huge.png").write_bytes(claiming_png(11_314))
    (tmp_path / "huge.h264").write_bytes(claiming_h264(11_314))
    cameras = {"png": {"url": "huge.png"}, "h264": {"url": "huge.h264"}, "gate": {"url": str(clips["h264"])}}
    with Server(tmp_path, configuration={"cameras": cameras, "detector": NO_DETECTOR}, launcher=CAP) as server:
        assert "128 megapixels" in server.wait_for_state("h264", "offline")["error"]
        # Only the decoder learns this one's size.
        wait_for(lambda: server.figures("png")["frames_corrupt"], "the refusal")
        server.wait_for_frames("gate")
        assert peak_memory(server.process.pid) < 600


def test_upload_size(capped):
    head = f"POST {ROUTE} HTTP/1.1\r\nContent-Type: multipart/form-data; boundary=cut\r\n"
    with socket.create_connection(("127.0.0.1", capped.http.base_url.port), PATIENCE) as connection:
        # The form's other fields have some room of their own.
        connection.sendall(f"{head}Connection: close\r\nContent-Length: {4_001_000_000}\r\n\r\n".encode())
        reply = connection.makefile("rb").read()
    assert reply.startswith(b"HTTP/1.1 413") and b"max_upload" in reply


def test_upload_duration_whether_or_not_the_file_states_it(capped, tmp_path):
    with wave.open(str(tmp_path / "long.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(2 * 8000 * 21))
    ffmpeg("-i", tmp_path / "long.wav", "-live", 1, tmp_path / "long.webm")
    for name in ["long.wav", "long.webm"]:
        status, message = answer(capped.http.post(ROUTE, files={"file": (tmp_path / name).read_bytes()}))
        assert status == 413 and "max_duration" in message


def test_json_depth_and_size(capped):
    def put(body):
        return answer(capped.http.put(camera_path("refused"), content=body))

    assert "32 deep" not in put("[" * 32 + "0" + "]" * 32)[1]
    assert put("[" * 33 + "0" + "]" * 33) == put("[" * 500_000) == (400, "the body is nested more than 32 deep")
    assert put(" " * ((1 << 20) + 1))[0] == 413


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("x-a: " + "[" * 16 + "0" + "]" * 16, "line 1: x-a: settings may nest at most 16", id="depth"),
        pytest.param("x-a: " + "[" * 500_000, "at most 16 deep", id="great depth"),
        pytest.param("#" * ((1 << 20) + 1), "larger than 1 MiB", id="size"),
        pytest.param(
            "x-0: &0 a\n" + "".join(f"x-{at + 1}: &{at + 1} [{f'*{at}, ' * 9}]\n" for at in range(12)),
            "more than 200000 values",
            id="aliases",
        ),
        pytest.param(json.dumps({"cameras": dict.fromkeys(range(1001), OFF)}), "at most 1000", id="cameras"),
        pytest.param(
            json.dumps({"cameras": {"gate": OFF | {"privacy_masks": [ring(501)]}}}), "at most 500", id="points"
        ),
    ],
)
def test_the_configuration_file(tmp_path, text, cause):
    (tmp_path / "watchword.yml").write_text(text)
    assert cause in refusal(tmp_path, "check")


def test_polygon_points(capped):
    zones = capped.put("gate", **OFF, zones={"ring": {"polygon": ring(500)}})["zones"]
    status, message = answer(capped.http.patch(camera_path("gate"), json={"zones": {"ring": {"polygon": ring(501)}}}))
    assert status == 400 and "at most 500" in message
    assert capped.get(camera_path("gate"))["zones"] == zones


def test_cameras(tmp_path):
    configuration = {"cameras": dict.fromkeys(range(1000), OFF), "detector": NO_DETECTOR}
    with Server(tmp_path, configuration=configuration, launcher=CAP) as server:
        status, message = answer(server.http.put(camera_path("one more"), json=OFF))
        assert status in range(400, 500) and "1000" in message
        assert len(server.get("/api/v1/cameras")["cameras"]) == 1000


def test_a_connection_too_many_closes_the_idlest(capped, require):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    require(most > 4500, "a limit of more than 4,500 open files")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with ExitStack() as stack:

        def connect():
            made = stack.enter_context(socket.create_connection(("127.0.0.1", capped.http.base_url.port), PATIENCE))
            made.sendall(b"HEAD /healthz HTTP/1.1\r\n\r\n")
            assert made.recv(4096).startswith(b"HTTP/1.1 200")
            return made

        first, *_, last = [connect() for _ in range(4097)]
        first.setblocking(False)
        assert first.recv(1) == b""
        last.sendall(b"HEAD /healthz HTTP/1.1\r\n\r\n")
        assert last.recv(4096).startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize(("name", "gigabytes"), [("huge.onnx", 2), ("huge.safetensors", 16)])
def test_a_sparse_detector(tmp_path, clips, name, gigabytes):
    model = sparse(tmp_path / name, gigabytes * 10**9 + 1)
    configuration = {"detector": {"model": str(model)}, "cameras": {"gate": {"url": str(clips["h264"])}}}
    with Server(tmp_path, configuration=configuration, launcher=CAP) as server:
        server.wait_for_log(f"{name} is past the limit of {gigabytes} GB")
        server.wait_for_frames("gate")
    model.unlink()


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [("model.safetensors", 16 * 10**9, "past the limit of 16 GB"), ("tokenizer.json", 32 * 10**6, "larger than")],
)
def test_a_sparse_speech_model(tmp_path, whisper_tiny, name, size, cause):
    for file in whisper_tiny.iterdir():
        if file.name != name:
            (tmp_path / file.name).symlink_to(file)
    huge = sparse(tmp_path / name, size + 1)
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", tmp_path / "tone.wav")
    assert f"{name} is {cause}" in refusal(tmp_path, "transcribe", "tone.wav", "--model", tmp_path)
    huge.unlink()
