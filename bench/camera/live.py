"""The live view in Chromium, measured from the pixels that it shows."""

import json
import random
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

from playwright.sync_api import Page

from bench.camera.online import ready_servers
from bench.support import clock_camera as clock
from bench.support.chromium import installed_chromium, launched
from bench.support.processes import wait_for
from bench.support.program import Json
from bench.vision.offline import HEADING, Rows

MINUTES = 10
OPENINGS = 10
END_SECONDS = 30
OPEN_CAMERA = "() => { Object.assign(probe, {asked: performance.now(), firstPicture: null}); location.hash = '#/' }"


def add_probe(page: Page) -> None:
    layout = {"width": clock.WIDTH, "bits": clock.BITS, "cell": clock.CELL}
    probe = Path(__file__).with_name("live_probe.js").read_text().rstrip(";\n")
    page.add_init_script(
        f"({probe})({json.dumps(layout | {'thingRow': clock.THING_TOP + clock.THING_HEIGHT // 2 + 16})})"
    )


def first_picture(page: Page) -> float:
    """In seconds."""
    return float(wait_for(lambda: page.evaluate("probe.firstPicture"), "the first picture")) / 1000


def frames_off(samples: list[Json]) -> list[float]:
    """How far each box is ahead of the thing, in frames of the thing's travel."""
    both = [each for each in samples if each["thing"] is not None and each["box"] is not None]
    return [(each["box"] - each["thing"]) * clock.WIDTH / clock.PIXELS_A_FRAME for each in both]


def spread(values: Sequence[float], unit: str) -> str:
    if len(values) < 2:
        return "too few samples"
    high = statistics.quantiles(values, n=20, method="inclusive")[-1]
    return f"median {statistics.median(values):.2f}, p95 {high:.2f}, max {max(values):.2f} {unit} (n = {len(values)})"


def time_openings(page: Page, origin: str) -> tuple[list[float], list[float]]:
    """From the address being entered, and from a link in the viewer. Pauses spread them over the keyframe interval."""
    pauses = random.Random(1)
    loaded, linked = [], []
    for _ in range(OPENINGS):
        page.goto("about:blank")
        page.wait_for_timeout(pauses.uniform(0, 1000 * clock.KEYFRAME_SECONDS))
        page.goto(origin)
        loaded.append(first_picture(page))
        page.evaluate("location.hash = '#/counts'")
        page.wait_for_timeout(pauses.uniform(500, 500 + 1000 * clock.KEYFRAME_SECONDS))
        page.evaluate(OPEN_CAMERA)
        linked.append(first_picture(page))
    return loaded, linked


def view(minutes: float = MINUTES) -> Rows:
    """A clock burnt into 720p at 25 fps, with a keyframe every 2 s, through MediaMTX to Chromium.

    The encoder, the detector and the browser share the machine. Every seventh frame shown is read.
    """
    if not (program := installed_chromium()):
        raise SystemExit("this benchmark needs Chromium or Chrome on PATH")
    with (
        tempfile.TemporaryDirectory() as folder,
        ready_servers() as (rtsp, server),
        clock.ClockCamera(rtsp, Path(folder)) as camera,
        launched(program) as browser,
    ):
        server.put("clock", url=camera.url, labels=["person", "unknown"], motion={"masks": [clock.CLOCK_MASK]})
        server.wait_for_state("clock", "online")
        server.wait_for_frames("clock", clock.LAP_FRAMES)
        page = browser.new_page()
        add_probe(page)
        loaded, linked = time_openings(page, server.origin)
        page.evaluate("probe.samples = [], probe.frames = 0")
        page.wait_for_timeout(minutes * 60_000)
        samples, frames = page.evaluate("[probe.samples, probe.frames]")
        transport = page.locator(".picture").get_attribute("data-transport")
        ended = page.evaluate("Date.now()")

    def delays(since: float) -> list[float]:
        return [each["delay"] / 1000 for each in samples if each["shownAt"] >= since]

    offsets = frames_off(samples)
    in_view = sum(each["thing"] is not None for each in samples)
    yield HEADING
    yield "Means", "mse", transport
    yield "First picture, from a link in the viewer", "< 0.5 s", spread(linked, "s")
    yield "First picture, from entering the address", "", spread(loaded, "s")
    yield f"Delay over {minutes:g} min", "< 1 s", spread(delays(0), "s")
    yield f"Delay in the last {END_SECONDS} s", "< 1 s", spread(delays(ended - 1000 * END_SECONDS), "s")
    yield "Box from the thing, either way", "≤ 1 frame", spread([abs(each) for each in offsets], "frames")
    yield "Samples with the thing in view that have a box", "", f"{len(offsets)} of {in_view}"
    yield "Frames seen a second", clock.FPS, f"{frames / (minutes * 60):.1f}"
