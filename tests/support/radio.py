"""A radio station on loopback, which says the famous words every 13 s, as Icecast and as HLS."""

import base64
import contextlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bench.support.processes import ffmpeg
from tests.support.odd_cameras import PASSWORD, USERNAME
from tests.support.speaking_camera import repeated_speech

PERIOD, ROUNDS, SEGMENT, BURST = 13, 14, 6, 12
MOUNTS = {
    "live.mp3": ("audio/mpeg", "-b:a 32k -compression_level 9 -write_xing 0 -id3v2_version 0"),
    "live.aac": ("audio/aac", "-b:a 32k -aac_coder fast"),
    "live.opus": ("application/ogg", "-b:a 32k -vbr off -compression_level 0"),
}
LOGIN = "Basic " + base64.b64encode(f"{USERNAME}:{PASSWORD}".encode()).decode()


def record_programme(folder):
    speech = repeated_speech(folder / "speech.wav", ROUNDS)
    for name, (_, options) in MOUNTS.items():
        ffmpeg("-i", speech, *options.split(), folder / name)
    ffmpeg("-i", folder / "live.aac", "-c", "copy", "-hls_time", SEGMENT, "-hls_list_size", 0, folder / "part.m3u8")
    return folder


class Radio(ThreadingHTTPServer):
    """`began` is when the programme's first sample was live. `logins` has the Authorization header of each request."""

    def __init__(self, folder, locked=False):
        super().__init__(("127.0.0.1", 0), Listener)
        self.folder, self.locked, self.logins = folder, locked, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.prefix = ""  # Of the segments' addresses.
        self.began = time.time() - BURST
        self.on_air = True
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    def server_close(self):
        self.on_air = False
        self.shutdown()
        super().server_close()


class Listener(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        radio, name = self.server, self.path[1:]
        radio.logins.append(self.headers["Authorization"])
        with contextlib.suppress(ConnectionError):
            if radio.locked and self.headers["Authorization"] != LOGIN:
                self.answer(401, b"", {"WWW-Authenticate": 'Basic realm="radio"'})
            elif name in MOUNTS:
                self.broadcast(name)
            elif name == "live.m3u8":
                self.answer(200, self.playlist().encode())
            elif (radio.folder / name).is_file():
                self.answer(200, (radio.folder / name).read_bytes())
            else:
                self.answer(404, b"")

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in ({} if body is None else {"Content-Length": len(body)}).items() | (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body or b"")

    def playlist(self):
        whole = int((time.time() - self.server.began) / SEGMENT)
        listed = range(max(whole - 3, 0), whole)
        head = f"#EXTM3U\n#EXT-X-TARGETDURATION:{SEGMENT}\n#EXT-X-MEDIA-SEQUENCE:{listed[0]}\n"
        return head + "".join(f"#EXTINF:{SEGMENT},\n{self.server.prefix}part{number}.ts\n" for number in listed)

    def broadcast(self, name):
        """The programme so far at once, and then two seconds at a time. MP3 is joined in the middle of a frame."""
        sound = (self.server.folder / name).read_bytes()
        self.answer(200, None, {"Content-Type": MOUNTS[name][0], "icy-name": "Radio"})
        sent, due = 50 * name.endswith("mp3"), 0
        while self.server.on_air and sent < len(sound):
            if (now := time.time()) >= due:
                end = int(len(sound) * (now - self.server.began) / (PERIOD * ROUNDS))
                self.wfile.write(sound[sent:end])
                sent, due = end, now + 2
            time.sleep(0.05)
