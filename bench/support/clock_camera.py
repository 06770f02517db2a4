"""A camera that burns the time into each picture, while a chequered thing crosses at a known speed."""

import contextlib
import itertools
import os
import threading
import time
from pathlib import Path

import numpy as np

from bench.support.cameras import RtspServer
from bench.support.processes import Process

WIDTH, HEIGHT, FPS, KEYFRAME_SECONDS = 1280, 720, 25, 2
# The clock is the low bits of Unix time in milliseconds, as black and white cells along the top.
BITS, CELL = 32, 40
THING_TOP, THING_WIDTH, THING_HEIGHT, PIXELS_A_FRAME = 300, 128, 192, 12
LAP_FRAMES = 6 * FPS
CLOCK_MASK = [[0, 0], [1, 0], [1, 2 * CELL / HEIGHT], [0, 2 * CELL / HEIGHT]]

ROWS, COLUMNS = np.mgrid[:HEIGHT, :WIDTH]
BACKGROUND = (100 + ROWS / 24 + 8 * np.sin(COLUMNS / 27)).astype(np.uint8)
THING = (20 + 210 * ((ROWS // 32 + COLUMNS // 32) % 2)).astype(np.uint8)[:THING_HEIGHT, :THING_WIDTH]
NO_COLOUR = bytes([128]) * (WIDTH * HEIGHT // 2)


def picture(frame: int, milliseconds: int) -> bytes:
    """In YUV 4:2:0."""
    luma = BACKGROUND.copy()
    luma[:CELL] = np.repeat([235 if milliseconds >> bit & 1 else 16 for bit in range(BITS)], CELL)
    left = (frame % LAP_FRAMES - FPS) * PIXELS_A_FRAME
    start, end = max(left, 0), min(left + THING_WIDTH, WIDTH)
    if start < end:
        luma[THING_TOP : THING_TOP + THING_HEIGHT, start:end] = THING[:, start - left : end - left]
    return bytes(luma) + NO_COLOUR


class ClockCamera(Process):
    """Each picture is stamped before it is encoded, so a delay read from it includes the encoder's."""

    def __init__(self, rtsp: RtspServer, folder: Path):
        self.url = rtsp.url("clock")
        pipe = folder / "clock.yuv"
        os.mkfifo(pipe)
        source = f"-probesize 32 -f rawvideo -pixel_format yuv420p -video_size {WIDTH}x{HEIGHT} -framerate {FPS}"
        encoder = f"-c:v libx264 -preset ultrafast -tune zerolatency -threads 1 -g {FPS * KEYFRAME_SECONDS}"
        output = ["-f", "rtsp", "-rtsp_transport", "tcp", self.url]
        super().__init__("ffmpeg", "-nostdin", "-v", "error", *source.split(), "-i", pipe, *encoder.split(), *output)
        threading.Thread(target=self._film, args=[pipe], daemon=True).start()
        rtsp.wait_for_log("is publishing to path 'clock'")

    @staticmethod
    def _film(pipe: Path) -> None:
        """Ends when the encoder does."""
        with contextlib.suppress(BrokenPipeError), pipe.open("wb") as encoder:
            start = time.monotonic()
            for frame in itertools.count():
                time.sleep(max(0, start + frame / FPS - time.monotonic()))
                encoder.write(picture(frame, time.time_ns() // 1_000_000))
                encoder.flush()
