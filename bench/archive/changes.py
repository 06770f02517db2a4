"""Finds when things that were drawn into a day of footage came and went. It yields a table's rows, heading first."""

import functools
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from bench.support.accuracy import STREET
from bench.support.footage import seconds_of, spelled
from bench.support.planted import FRAGMENTED, Take
from bench.support.processes import ffmpeg
from bench.support.program import Server, camera_path, watchword
from bench.vision.offline import Rows

type Box = tuple[float, float, float, float]

# A file's length is no multiple of the search's steps, or the same passer-by would be in every sample.
FPS, FILE_SECONDS, KEYFRAME_SECONDS = 5, 71, 10
FILES = 24 * 3600 // FILE_SECONDS + 1
LIGHTS = {
    "day": "null",
    "shade": "drawbox=0:0:iw*0.56:ih:black@0.4:fill",
    "dusk": "lutyuv=y='16+(val-16)*0.4':u='128+(val-128)*0.4':v='128+(val-128)*0.4',noise=c0s=5:c0f=t",
    "infrared": "colorchannelmixer=.7:.3:0:0:.7:.3:0:0:.7:.3:0,format=yuv420p,eq=contrast=0.7:gamma=0.8,"
    "vignette,noise=c0s=7:c0f=t",
}
SIDES = "before", "after"
# From which hour each holds.
DAY = [(0, "day"), (5, "shade"), (7, "day"), (11, "dusk"), (13, "infrared"), (20, "day")]


@dataclass
class Scene:
    clip: Path
    size: str
    moving_levels: int  # What differs more from the ground is taken to move. The road's exposure swings widely.
    things: dict[str, tuple[Box, str]]  # The last comes and goes; the others are there from the start.
    empty: list[Box]


SCENES = {
    "street": Scene(
        STREET,
        "768:576",
        22,
        {
            "brown parcel": ((0.60, 0.42, 0.05, 0.055), "0xa87c4f"),
            "dark bag": ((0.36, 0.47, 0.04, 0.06), "0x282830"),
            "small white box": ((0.74, 0.50, 0.025, 0.03), "0xf0f0e8"),
            "blue crate, for 15 min": ((0.47, 0.36, 0.06, 0.07), "0x3050a0"),
        },
        [(0.52, 0.28, 0.08, 0.14), (0.45, 0.70, 0.2, 0.2), (0.80, 0.36, 0.1, 0.12), (0.1, 0.2, 0.8, 0.5)],
    ),
    # No threshold of the search was tuned on this one.
    "road": Scene(
        STREET.with_name("cars.mp4"),
        "640:360",
        70,
        {
            "brown parcel": ((0.30, 0.70, 0.06, 0.09), "0xa87c4f"),
            "dark bag": ((0.62, 0.55, 0.04, 0.08), "0x282830"),
            "small white box": ((0.12, 0.45, 0.03, 0.05), "0xf0f0e8"),
            "red crate, for 15 min": ((0.78, 0.78, 0.07, 0.11), "0xa03030"),
        },
        [(0.50, 0.72, 0.1, 0.2), (0.42, 0.35, 0.15, 0.15), (0.80, 0.20, 0.1, 0.2), (0.05, 0.05, 0.9, 0.3)],
    ),
}


def drawing(box: Box, colour: str, stay: tuple[float, float]) -> str:
    """A box with a strip of tape."""
    left, top, width, height = box
    when = f"fill:enable='gte(t,{stay[0]})*lt(t,{stay[1]})'"
    return (
        f"drawbox=iw*{left}:ih*{top}:iw*{width}:ih*{height}:{colour}:{when},"
        f"drawbox=iw*{left + 0.4 * width}:ih*{top}:iw*{0.2 * width}:ih*{height}:white@0.25:{when}"
    )


def plant_day(scene: Scene, stays: list[tuple[float, float]], folder: Path, start: int) -> None:
    """Each file that differs is encoded once. Whatever moves in the clip is laid over the things, and so hides them."""
    plain, ground, moving, encoded = (folder / name for name in ["plain.mkv", "ground.png", "moving.mkv", "take.mp4"])
    quick = ["-an", "-t", FILE_SECONDS, "-c:v", "libx264", "-preset", "ultrafast", "-crf", 12]
    ffmpeg("-stream_loop", -1, "-i", scene.clip, "-vf", f"fps={FPS},scale={scene.size},format=yuv420p", *quick, plain)
    ffmpeg("-i", plain, "-vf", "fps=0.43,tmedian=12,select='eq(n,0)'", "-frames:v", 1, ground)
    threshold = f"lut='255*gt(val,{scene.moving_levels})'"
    differing = f"[0]format=gray[a];[1]format=gray[b];[a][b]blend=difference,{threshold},dilation"
    ffmpeg("-i", plain, "-i", ground, "-filter_complex", differing, "-c:v", "ffv1", moving)

    @functools.cache
    def take(light: str, shown: tuple[tuple[float, float], ...]) -> Take:
        things = ",".join(drawing(*thing, stay) for thing, stay in zip(scene.things.values(), shown, strict=True))
        graph = f"[0]split[a][b];[a]{things}[c];[b][1]alphamerge[d];[c][d]overlay,{LIGHTS[light]},format=yuv420p"
        options = f"-c:v libx264 -preset veryfast -crf 33 -bf 0 -sc_threshold 0 -g {FPS * KEYFRAME_SECONDS}"
        ffmpeg("-i", plain, "-i", moving, "-filter_complex", graph, *options.split(), *FRAGMENTED, encoded)
        return Take(encoded)

    for offset in range(0, FILES * FILE_SECONDS, FILE_SECONDS):
        light = [name for hour, name in DAY if hour * 3600 <= offset][-1]
        clamped = [[min(max(moment - offset, 0), FILE_SECONDS) for moment in stay] for stay in stays]
        shown = tuple((came, went) if came < went else (0, 0) for came, went in clamped)
        take(light, shown).plant(folder / "data", "yard", start + offset)
    watchword("check", "--repair", "--data", folder / "data")


def search_day(scene: Scene, seed: int) -> Iterator[tuple[str, ...]]:
    chance = random.Random(seed)
    moments = [round(chance.uniform(600, 23.5 * 3600), 1) for _ in scene.things]
    stays = [(0.0, moment) for moment in moments[:-1]] + [(moments[-1], moments[-1] + 900)]
    start = int(time.time()) - 25 * 3600
    cases = [
        (name, box, [moment for moment in stay if moment > 0])
        for (name, (box, _)), stay in zip(scene.things.items(), stays, strict=True)
    ] + [("nothing", box, []) for box in scene.empty]
    with tempfile.TemporaryDirectory() as name:
        plant_day(scene, stays, folder := Path(name), start)
        with Server(folder, "--data", folder / "data") as server:
            process = psutil.Process(server.process.pid)
            for thing, (left, top, width, height), truth in cases:
                # As a hand draws it: a little too large, and off centre.
                slack = [chance.uniform(0, 0.3) * side if truth else 0 for side in (width, height, width, height)]
                box = left - slack[0], top - slack[1], width + slack[0] + slack[2], height + slack[1] + slack[3]
                query = {"box": ",".join(map(str, box)), "from": spelled(start), "to": spelled(start + 24 * 3600)}
                began, spent = time.monotonic(), sum(process.cpu_times()[:2])
                reply = server.http.get(f"{camera_path('yard')}/changes", params=query, timeout=600)
                took, spent = time.monotonic() - began, sum(process.cpu_times()[:2]) - spent
                answer = reply.raise_for_status().json()
                found = [seconds_of(change["time"]) - start for change in answer["changes"]]
                errors = [min((abs(each - moment) for each in found), default=float("inf")) for moment in truth]
                # While someone hides the spot, no picture can tell more than that it happened between these two.
                sights = [[seconds_of(each[side]["time"]) - start for side in SIDES] for each in answer["changes"]]
                false = sum(all(abs(each - moment) > 60 for moment in truth) for each in found)
                yield (
                    thing,
                    ", ".join([name for hour, name in DAY if hour * 3600 <= moment][-1] for moment in truth),
                    ", ".join(f"{error:.1f}" if error <= 60 else "missed" for error in errors),
                    ", ".join(f"{after - before:.1f}" for before, after in sights),
                    *map(str, [false, answer["shortest_stay"], answer["pictures"]]),
                    f"{took:.1f}",
                    f"{spent:.1f}",
                )


def changes(scenes: tuple[str, ...] = tuple(SCENES), seed: int = 1) -> Rows:
    """Things are taken at random moments of 24 hours that have shade, dusk and infrared, and a keyframe every 10 s."""
    findings = "Error, s", "Before to after, s", "False changes", "Shortest stay, s"
    yield "Scene", "Thing", "Light", *findings, "Pictures", "Time, s", "CPU, s"
    for name in scenes:
        for row in search_day(SCENES[name], seed):
            yield name, *row


if __name__ == "__main__":
    for line in changes((sys.argv[1],), int(sys.argv[2])):
        print(*line, sep=" | ", flush=True)
