"""Live sound beside its picture, and a wall display that nobody attends, in Chromium."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import Page

from bench.support.cameras import RtspServer
from bench.support.chromium import installed_chromium, launched
from bench.support.flashing_camera import NOTE_FLASHES_AND_BEEPS, SOUNDS, UNGATHERED, make_flashes
from bench.support.processes import ffmpeg, free_port
from bench.support.program import Server
from bench.vision.offline import Rows

FLASHES = 15
TILES = 16
PLAYING = "() => [...document.querySelectorAll('[data-transport=mse]')].filter((each) => !each.nextSibling).length"


@contextmanager
def browser_and_cameras() -> Iterator[tuple[Page, RtspServer, Path]]:
    if not (chromium := installed_chromium()):
        raise SystemExit("this benchmark needs Chromium or Chrome on PATH")
    with tempfile.TemporaryDirectory() as folder, RtspServer(Path(folder)) as rtsp, launched(chromium) as context:
        yield context.new_page(), rtsp, Path(folder)


def sound() -> Rows:
    """A camera flashes and beeps at once. The page notes when each is given out."""
    yield "Sound", "Behind its picture, s: median", "Worst", "Flashes"
    with browser_and_cameras() as (page, rtsp, folder):
        page.add_init_script(NOTE_FLASHES_AND_BEEPS)
        for name in SOUNDS:
            with (
                rtsp.publish(name, make_flashes(folder, name), options=UNGATHERED),
                Server(folder, configuration={"cameras": {"door": {"url": rtsp.url(name)}}}) as server,
            ):
                page.goto(server.origin)
                page.locator(".picture[data-transport=mse] video").evaluate("video => watchFlashes(video)")
                page.get_by_role("button", name="Sound", exact=True).click()
                page.wait_for_timeout(2000 * (FLASHES + 2))
                beeps, flashes = page.evaluate("[beeps, flashes]")
            gaps = [min((beep - flash for beep in beeps), key=abs) for flash in flashes[1:-1]]
            yield name, f"{statistics.median(gaps):.2f}", f"{max(gaps, key=abs):.2f}", len(gaps)


def browser_memory() -> float:
    """In MiB, with what its processes share counted once."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss if "chrom" in process.name() else 0
    return total / 2**20


def wall(minutes: float = 30) -> Rows:
    """Sixteen moving 160x90 cameras at 5 fps on a wall display. The server is restarted half way."""
    yield "Minutes", "The browser's MiB: median", "The server's", "Fewest tiles playing"
    with browser_and_cameras() as (page, rtsp, folder):
        ffmpeg("-f", "lavfi", "-i", "testsrc=s=160x90:r=5:d=60", "-pix_fmt", "yuv420p", "-g", 10, folder / "small.mp4")
        cameras = {f"camera-{number}": {"url": rtsp.url("small"), "record": "manual"} for number in range(TILES)}
        port, part = free_port(), minutes / 6
        with rtsp.publish("small", folder / "small.mp4", 120 * minutes + 60):
            for half in range(2):
                with Server(folder, configuration={"cameras": cameras}, port=port) as server:
                    if half == 0:
                        page.goto(server.http.post("/api/v1/wall-links").raise_for_status().json()["url"])
                    for number in range(3 * half, 3 * half + 3):
                        samples: list[tuple[float, float, int]] = []
                        end = time.monotonic() + 60 * part
                        while not samples or time.monotonic() < end:
                            page.wait_for_timeout(20_000)
                            ours = psutil.Process(server.process.pid).memory_info().rss / 2**20
                            samples.append((browser_memory(), ours, page.evaluate(PLAYING)))
                        theirs, servers, playing = zip(*samples, strict=True)
                        span = f"{number * part:g} to {(number + 1) * part:g}"
                        yield span, round(statistics.median(theirs)), round(statistics.median(servers)), min(playing)
