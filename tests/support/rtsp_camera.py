"""An RTSP camera with fault switches. It answers with real cameras' replies, and sends a clip over RTP in a loop."""

import contextlib
import itertools
import random
import re
import socket
import socketserver
import struct
import threading
import time
from functools import cache

from bench.support.accuracy import SHARED
from bench.support.processes import ffmpeg

REPLIES = SHARED / "data/protocol/rtsp"
OK = "RTSP/1.0 200 OK\nCSeq: 0\n\n"
LARGEST_PAYLOAD = 1200
TICKS = 90_000
NTP_1970 = 2_208_988_800


def real_reply(name):
    text = (REPLIES / f"{name}.txt").read_text()
    return text if text.startswith("RTSP/") else OK.replace("\n\n", "\nContent-Type: application/sdp\n\n") + text


@cache
def pictures_of(clip, codec):
    """In decoding order: when each is due and when it is shown, in seconds, and its NAL units."""
    copy = ["-i", clip, "-an", "-c", "copy", "-bsf:v", f"{codec}_mp4toannexb"]
    ffmpeg(*copy, "-f", codec, raw := clip.with_suffix(f".{codec}"))
    table = ffmpeg(*copy, "-f", "framecrc", "-")
    numerator, denominator = map(int, re.search(r"#tb 0: (\d+)/(\d+)", table).groups())
    rows = [[int(cell) for cell in line.split(",")[1:5]] for line in table.splitlines() if not line.startswith("#")]
    pictures, unit = [], numerator / denominator
    with raw.open("rb") as file:
        for decoded, shown, _, size in rows:
            units = [each.rstrip(b"\0") for each in file.read(size).split(b"\0\0\1")[1:]]
            pictures.append(((decoded - rows[0][0]) * unit, (shown - rows[0][0]) * unit, units))
    return pictures


def payloads_of(unit, codec):
    """Single units and fragments, as in RFC 6184 and RFC 7798."""
    if len(unit) <= LARGEST_PAYLOAD:
        return [unit]
    if codec == "h264":
        head, kind, body = bytes([unit[0] & 0xE0 | 28]), unit[0] & 0x1F, unit[1:]
    else:
        head, kind, body = bytes([unit[0] & 0x81 | 49 << 1, unit[1]]), unit[0] >> 1 & 0x3F, unit[2:]
    starts = range(0, len(body), LARGEST_PAYLOAD)
    marks = [(start == 0) << 7 | (start == starts[-1]) << 6 | kind for start in starts]
    return [head + bytes([mark]) + body[at : at + LARGEST_PAYLOAD] for mark, at in zip(marks, starts, strict=True)]


class RtspCamera(socketserver.ThreadingTCPServer):
    """The switches are attributes, and may be changed while it streams. A new `clip` starts when the loop ends."""

    describe, setup, play = "dahua_describe_h264_aac_onvif", "dahua_setup", "dahua_play"
    edits = ()  # Pairs of a pattern and its replacement, for the description.
    codec = "h264"
    sound = b""  # Raw, in a loop.
    sound_bytes_a_second = 8000
    sends = "all"  # Or "nothing", "sound" or "garbage".
    takes_tcp = True
    sets_up_sound = True
    challenges = ()  # With any, it refuses every request.
    first_tick = 0
    clock_error = staticmethod(lambda picture: 0)  # In seconds, by the picture's number.

    def __init__(self, clip, **switches):
        super().__init__(("127.0.0.1", 0), Session)
        self.clip, self.sessions, self.closing = clip, [], False
        vars(self).update(switches)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.url = f"rtsp://{self.address}/stream"
        pictures_of(clip, self.codec)
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    def server_close(self):
        self.closing = True
        self.shutdown()
        for session in self.sessions:
            with contextlib.suppress(OSError):
                session.request.shutdown(socket.SHUT_RDWR)
        super().server_close()

    def own_reply(self, name):
        """With this camera's address in place of every other."""
        text = re.sub(r"(rtsp://|Content-Base: (?=\d))[^/\s]+", rf"\g<1>{self.address}", real_reply(name))
        return re.sub(r"(IN IP4 |source=|destination=)[\w.]+", r"\g<1>127.0.0.1", text)

    def description(self):
        text = self.own_reply(self.describe)
        for pattern, replacement in self.edits:
            text = re.sub(pattern, replacement, text)
        return text


class Track:
    def __init__(self, payload_type, transmit):
        self.payload_type, self.transmit, self.numbers = payload_type, transmit, itertools.count(65_500)

    def send(self, payload, ticks, last=True):
        head = struct.pack(">BBHII", 0x80, last << 7 | self.payload_type, next(self.numbers) % 2**16, ticks % 2**32, 1)
        self.transmit(0, head + payload)

    def report(self, seconds, ticks):
        """An RTCP sender report, which ties the RTP clock to the time of day."""
        self.transmit(
            1, struct.pack(">BBHIQIII", 0x80, 200, 6, 1, int((seconds + NTP_1970) * 2**32), ticks % 2**32, 0, 0)
        )


class Session(socketserver.StreamRequestHandler):
    def handle(self):
        self.camera, self.tracks, self.over, self.transport = self.server, {}, False, None
        self.writing, self.datagrams = threading.Lock(), socket.socket(type=socket.SOCK_DGRAM)
        self.datagrams.bind(("127.0.0.1", 0))
        self.camera.sessions.append(self)
        with self.datagrams, contextlib.suppress(OSError):
            while first := self.rfile.read(1):
                if first == b"$":
                    self.rfile.read(struct.unpack(">BH", self.rfile.read(3))[1])
                else:
                    self.answer(first.decode() + b"".join(itertools.takewhile(bytes.strip, self.rfile)).decode())
        self.over = True

    def write(self, data):
        with self.writing:
            self.request.sendall(data)

    def answer(self, request):
        method, url = request.split()[:2]
        camera = self.camera
        if camera.challenges:
            reply = re.sub("WWW-Authenticate.*", "\n".join(camera.challenges), real_reply("longse_unauthorized"))
        elif method == "SETUP":
            reply = self.set_up(url, re.search(r"Transport: (\S+)", request)[1])
        else:
            replies = {"OPTIONS": real_reply("dahua_options"), "DESCRIBE": camera.description()}
            reply = (replies | {"PLAY": camera.own_reply(camera.play)}).get(method, OK)
        head, _, body = reply.partition("\n\n")
        body = body.replace("\n", "\r\n").encode()
        head = re.sub(r"\nContent-Length:.*", "", head.rstrip("\n"), flags=re.IGNORECASE)
        head = re.sub(r"CSeq: *\d+", re.search(r"CSeq: \d+", request)[0], head, flags=re.IGNORECASE)
        self.write(f"{head}\nContent-Length: {len(body)}\n\n".replace("\n", "\r\n").encode() + body)
        if method == "PLAY":
            threading.Thread(target=self.stream).start()

    def set_up(self, url, wanted):
        media = re.findall(r"m=(\w+) \d+ \S+ (\d+).*?a=control:(\S+)", self.camera.description(), re.DOTALL)
        kind, payload_type = next(
            ((kind, int(number)) for kind, number, control in media if url.endswith(control)), (None, 0)
        )
        if kind is None or (kind == "audio" and not self.camera.sets_up_sound):
            return OK.replace("200 OK", "404 Not Found")
        reply = self.camera.own_reply(self.camera.setup)
        if channel := re.search(r"interleaved=(\d+)-\d+", wanted):
            if not self.camera.takes_tcp:
                return OK.replace("200 OK", "461 Unsupported Transport")
            self.transport, reply = "tcp", re.sub(r"interleaved=\d+-\d+", channel[0], reply)

            def transmit(offset, data):
                self.write(struct.pack(">cBH", b"$", int(channel[1]) + offset, len(data)) + data)
        else:
            ports, own = re.search(r"client_port=(\d+)-\d+", wanted), self.datagrams.getsockname()[1]
            reply = self.camera.own_reply("luckfox_rkipc_setup_udp")
            self.transport, reply = "udp", re.sub(r"client_port=.*", f"{ports[0]};server_port={own}-{own}", reply)

            def transmit(offset, data):
                self.datagrams.sendto(data, ("127.0.0.1", int(ports[1]) + offset))

        self.tracks.setdefault(kind, Track(payload_type, transmit))
        return reply

    def stream(self):
        camera, start, elapsed, numbers = self.camera, time.monotonic(), 0, itertools.count()
        with contextlib.suppress(OSError):
            while True:
                codec, pictures = camera.codec, pictures_of(camera.clip, camera.codec)
                step = pictures[1][0]
                for due, shown, units in pictures:
                    time.sleep(max(0, start + elapsed + due - time.monotonic()))
                    if self.over or camera.closing:
                        return
                    self.send_sound(elapsed + due, step)
                    self.send_picture(
                        next(numbers), elapsed + shown, [each for unit in units for each in payloads_of(unit, codec)]
                    )
                elapsed += step * len(pictures)

    def send_picture(self, number, seconds, payloads):
        camera, track = self.camera, self.tracks["video"]
        if camera.sends == "garbage":
            chance = random.Random(number)
            self.write(chance.randbytes(50) if number % 20 == 19 else b"")
            payloads = [chance.randbytes(len(payload)) for payload in payloads]
        elif camera.sends != "all":
            return
        error = camera.clock_error(number)
        ticks = camera.first_tick + round((seconds + error) * TICKS)
        if number % 20 == 0:
            track.report(time.time() + error, ticks)
        for index, payload in enumerate(payloads, 1):
            track.send(payload, ticks, last=index == len(payloads))

    def send_sound(self, seconds, length):
        camera = self.camera
        if camera.sound and camera.sends in {"all", "sound"} and "audio" in self.tracks:
            first = round(seconds * camera.sound_bytes_a_second) % len(camera.sound)
            self.tracks["audio"].send(
                camera.sound[first:][: round(length * camera.sound_bytes_a_second)], round(seconds * 8000)
            )
