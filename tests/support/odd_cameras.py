"""The cameras that MediaMTX cannot stand in for."""

import contextlib
import hashlib
import itertools
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bench.support.cameras import Relay
from bench.support.processes import ffmpeg
from tests.support.scene import FPS

USERNAME = "admin"
PASSWORD = "p@ss#w%rd:Zq7"


def md5(*parts):
    return hashlib.md5(":".join(parts).encode()).hexdigest()


class LockedCamera(Relay):
    """Asks for a digest login (RFC 2069), as most cameras do. MediaMTX takes no password that holds a colon."""

    def refusal(self, sent):
        request = re.match(r"([A-Z_]+) rtsp://.*?CSeq: (\d+)", sent.decode("latin-1"), re.DOTALL)
        if not request:
            return None
        given = dict(re.findall(r'(\w+)="(.*?)"', request.string))
        wanted = md5(md5(USERNAME, "camera", PASSWORD), "1234", md5(request[1], given.get("uri", "")))
        if given.get("response") == wanted:
            return None
        challenge = 'WWW-Authenticate: Digest realm="camera", nonce="1234"'
        return f"RTSP/1.0 401 Unauthorized\r\nCSeq: {request[2]}\r\n{challenge}\r\n\r\n".encode()


class MjpegCamera(ThreadingHTTPServer):
    def __init__(self, clip, folder):
        ffmpeg("-i", clip, "-q:v", 3, folder / "%03d.jpg")
        self.pictures = [file.read_bytes() for file in sorted(folder.glob("*.jpg"))]
        super().__init__(("127.0.0.1", 0), MjpegHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/video"
        threading.Thread(target=self.serve_forever).start()

    def server_close(self):
        self.shutdown()
        super().server_close()


class MjpegHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=picture")
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            for picture in itertools.cycle(self.server.pictures):
                head = f"--picture\r\nContent-Type: image/jpeg\r\nContent-Length: {len(picture)}\r\n\r\n"
                self.wfile.write(head.encode() + picture + b"\r\n")
                time.sleep(1 / FPS)
