"""Cameras on loopback: RTSP from MediaMTX, and a relay that makes a sound camera drop or hang."""

import contextlib
import json
import select
import socket
import socketserver
import threading
import time
from pathlib import Path
from typing import Literal

from bench.support.processes import Process, free_port, output_of


class RtspServer(Process):
    def __init__(self, folder: Path):
        self.port, self.tls_port = free_port(), free_port()
        certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=camera".split()  # noqa: SIM905
        output_of("openssl", *certificate, "-keyout", folder / "server.key", "-out", folder / "server.crt")
        settings = {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspsAddress": f"127.0.0.1:{self.tls_port}",
            "rtspEncryption": "optional",
            "rtspTransports": ["tcp"],
            "writeQueueSize": 2048,  # The default drops the end of a large keyframe.
            **dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False),
            "paths": {"all_others": {}},
        }
        (folder / "mediamtx.yml").write_text(json.dumps(settings))
        super().__init__("mediamtx", "mediamtx.yml", folder=folder)
        self.wait_for_log(f"127.0.0.1:{self.tls_port}")

    def url(self, path: str) -> str:
        return f"rtsp://127.0.0.1:{self.port}/{path}"

    def publish(self, path: str, clip: Path, seconds: float = 3600, options: str = "") -> Process:
        """Loops the clip in real time, without encoding it again. Returns once the path can be read."""
        source = ["-re", "-stream_loop", -1, "-i", clip, "-t", seconds, "-c", "copy", *options.split()]
        publisher = Process(
            "ffmpeg", "-nostdin", "-v", "error", *source, "-f", "rtsp", "-rtsp_transport", "tcp", self.url(path)
        )
        self.wait_for_log(f"is publishing to path '{path}'")
        return publisher


class Relay(socketserver.ThreadingTCPServer):
    """Stands between a client and a loopback port. "drop" closes connections; "hang" holds them open in silence."""

    def __init__(self, port: int):
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.mode: Literal["pass", "drop", "hang"] = "pass"
        self.connections = 0
        self.delay = 0.0  # Of all that the client sends, in seconds.
        self._port = port
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    def url(self, path: str) -> str:
        return f"rtsp://127.0.0.1:{self.server_address[1]}/{path}"

    def server_close(self) -> None:
        self.mode = "drop"
        self.shutdown()
        super().server_close()

    def refusal(self, sent: bytes) -> bytes | None:
        """An answer to give the client, in place of passing on what it sent."""
        return None

    def finish_request(self, request: object, client_address: object) -> None:
        assert isinstance(request, socket.socket)
        self.connections += 1
        with contextlib.suppress(ConnectionError), socket.create_connection(("127.0.0.1", self._port)) as camera:
            other = {request: camera, camera: request}
            while self.mode != "drop":
                for side in select.select(list(other) if self.mode == "pass" else [], [], [], 0.05)[0]:
                    if not (data := side.recv(1 << 16)):
                        return
                    if side is request and (answer := self.refusal(data)):
                        request.sendall(answer)
                    else:
                        time.sleep(self.delay if side is request else 0)
                        other[side].sendall(data)
