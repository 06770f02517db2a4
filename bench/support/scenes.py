"""The scenes of the accuracy suite: those with true tracks, variants of them, and those with a known count."""

import json
import math
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.support.accuracy import MIDDLE_LINE, MODELS, SHARED, STREET, STREET_TRUTH, score
from bench.support.processes import ffmpeg, output_of
from bench.support.program import Json, json_lines, watchword

SCENES = SHARED / "data/scenes"
ACROSS = {"across": {"from": [0, 0.5], "to": [1, 0.5]}}
ENCODING = ["-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p"]
SHAKE = "crop=iw-16:ih-16:8+6*sin(1.7*n):8+6*cos(2.3*n):exact=1"


@dataclass(frozen=True)
class Row:
    """One box of a MOTChallenge file."""

    frame: int
    track: int
    left: float
    top: float
    width: float
    height: float


def parse_rows(text: str) -> list[Row]:
    cells = (map(float, line.split(",")[:6]) for line in text.split())
    return [Row(int(frame), int(track), *box) for frame, track, *box in cells]


def format_rows(rows: list[Row]) -> str:
    return "\n".join(",".join(map(str, vars(row).values())) for row in rows)


@dataclass(frozen=True)
class Labelled:
    video: Path
    truth_file: Path

    def truth(self) -> list[Row]:
        return parse_rows(self.truth_file.read_text())

    def tracks(self, *options: object) -> str:
        return watchword("analyze", self.video, "--models", MODELS, "--format", "mot", *options).stdout

    def score(self, tracks: str) -> Json:
        return score("mot", self.truth_file.read_text(), tracks)


LABELLED = {"street": Labelled(STREET, STREET_TRUTH)} | {
    name: Labelled(SCENES / f"{name}.mp4", SCENES / f"{name}.truth.txt") for name in ["tud-stadtmitte", "kitti-17"]
}


@dataclass(frozen=True)
class Variant:
    """An FFmpeg filter, and what it does to a true box in a picture of a given width."""

    graph: str
    moved: Callable[[Row, int], Row | None] = lambda row, _: row
    options: tuple[object, ...] = ("-crf", 18)


def scaled(factor: float) -> Variant:
    return Variant(
        f"scale=2*trunc(iw*{factor}/2):2*trunc(ih*{factor}/2)",
        lambda row, _: Row(row.frame, row.track, *(factor * v for v in (row.left, row.top, row.width, row.height))),
    )


def shaken(row: Row, _: int) -> Row:
    n = row.frame - 1
    return replace(row, left=row.left - int(8 + 6 * math.sin(1.7 * n)), top=row.top - int(8 + 6 * math.cos(2.3 * n)))


def cropped(row: Row, width: int) -> Row | None:
    """The right fifth goes, and with it each box that is mostly there."""
    kept = min(row.width, 0.8 * width - row.left)
    return replace(row, width=kept) if kept > row.width / 2 else None


VARIANTS = {
    "mirrored": Variant("hflip", lambda row, width: replace(row, left=width - row.left - row.width)),
    "no B-frames": Variant("null", options=("-crf", 23, "-bf", 0, "-g", 10)),
    "three quarters": scaled(0.75),
    "double": scaled(2),
    "half the rate": Variant(
        "framestep=2", lambda row, _: replace(row, frame=(row.frame + 1) // 2) if row.frame % 2 else None
    ),
    "cropped": Variant("crop=2*trunc(0.4*iw):ih:0:0", cropped),
    "noisy": Variant("noise=alls=12:allf=t", options=("-crf", 23)),
    "shaking": Variant(SHAKE, shaken),
}


def vary(scene: Labelled, variant: Variant, folder: Path) -> Labelled:
    varied = Labelled(folder / "varied.mp4", folder / "varied.txt")
    ffmpeg("-y", "-i", scene.video, "-vf", variant.graph, *ENCODING, *variant.options, varied.video)
    probe = ["ffprobe", "-v", "error", "-select_streams", "v", "-show_entries", "stream=width", "-of", "csv=p=0"]
    width = int(output_of(*probe, scene.video))
    varied.truth_file.write_text(format_rows([new for row in scene.truth() if (new := variant.moved(row, width))]))
    return varied


@dataclass(frozen=True)
class Counted:
    """A scene whose right result is a count. What is not given is not checked."""

    crossings: range | None = None
    objects: dict[str, int] | None = None
    camera: Json = field(default_factory=lambda: {"lines": MIDDLE_LINE})
    quiet_after: float | None = None

    def events(self, video: Path, *options: object) -> list[Json]:
        with tempfile.NamedTemporaryFile("w", suffix=".yml") as file:
            json.dump({"cameras": {"scene": {"url": str(video), **self.camera}}}, file)
            file.flush()
            return json_lines(watchword("analyze", video, "--models", MODELS, "--config", file.name, *options).stdout)

    def faults(self, events: list[Json]) -> list[str]:
        found = []
        if self.crossings is not None and crossings_in(events) not in self.crossings:
            found.append(f"{crossings_in(events)} crossings")
        if self.objects is not None and objects_in(events) != self.objects:
            found.append(f"objects {objects_in(events)}")
        late = self.quiet_after
        if late is not None and any(each["type"].startswith("motion.") and each["offset"] > late for each in events):
            found.append(f"motion after {late} s")
        return found


def crossings_in(events: list[Json]) -> int:
    return sum(each["type"] == "line.cross" for each in events)


def objects_in(events: list[Json]) -> dict[str, int]:
    return dict(Counter(each["label"] for each in events if each["type"] == "object.start"))


NINE = range(9, 10)
WEATHER = Counted(objects={}, quiet_after=10)
HIGHWAY = Counted(range(27, 29), camera={"lines": ACROSS})
COUNTED = {
    "doorbell.mkv": Counted(objects={"person": 1}),
    "highway.mp4": HIGHWAY,
    "shaking-highway.mp4": replace(HIGHWAY, crossings=range(26, 30)),
    "reference.mp4": Counted(NINE),
    "dark.mp4": Counted(NINE),
    "two-fps.mp4": Counted(NINE),
    "one-fps.mp4": Counted(range(8, 10)),
    "wide-pixels.mp4": Counted(NINE),
    "mounted-sideways.mp4": Counted(NINE, camera={"lines": MIDDLE_LINE, "rotate": 90}),
    "fast-car.mp4": Counted(range(1, 2), {"car": 1}),
    # The photograph of the bus has a person standing beside it.
    "parked-car-hidden.mp4": Counted(objects={"car": 1, "bus": 1, "person": 1}),
    "night-rain.mp4": WEATHER,
    "waving-trees.mp4": WEATHER,
    "water.mp4": WEATHER,
}


def make_counted(folder: Path) -> dict[str, Path]:
    output_of(SHARED / "tools/make-hard-inputs", "video", folder)
    ffmpeg("-y", "-i", SCENES / "highway.mp4", "-vf", SHAKE, *ENCODING, folder / "shaking-highway.mp4")
    return {name: SCENES / name if (SCENES / name).exists() else folder / name for name in COUNTED}
