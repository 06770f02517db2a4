"""Find similar and colour search, on scenes that a server watches once. Each benchmark yields a table's rows."""

import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from bench.search.labels import PEOPLE, SAME_PERSON, VEHICLES
from bench.support.accuracy import MODELS, SHARED, STREET, STREET_TRUTH
from bench.support.processes import ffmpeg, output_of, wait_for
from bench.support.program import Json, Server
from bench.vision.offline import Rows

SCENES = SHARED / "data/scenes"
TRACKS = "/api/v1/tracks"
LEAD = 2
type Box = tuple[float, float, float, float]


def probe(video: Path) -> tuple[int, int, float, float]:
    """Its width, height, frame rate and length."""
    entries = ["-select_streams", "v", "-show_entries", "stream=width,height,r_frame_rate:format=duration"]
    width, height, rate, seconds = output_of(
        "ffprobe", "-v", "error", *entries, "-of", "default=nw=1:nk=1", video
    ).split()
    frames, per = rate.split("/")
    return int(width), int(height), int(frames) / int(per), float(seconds)


@contextmanager
def watched(videos: dict[str, Path], labels: list[str]) -> Iterator[tuple[Server, dict[str, float]]]:
    """A server that has seen the videos side by side, and about when each began."""
    with tempfile.TemporaryDirectory() as name:
        folder, cameras = Path(name), {}
        for camera, video in videos.items():
            # The model loads during the still start, and the tracks end in the dark.
            padding = f"tpad=start_duration={LEAD}:start_mode=clone:stop_duration=20"
            ffmpeg("-i", video, "-vf", padding, "-preset", "ultrafast", "-crf", 18, folder / f"{camera}.mp4")
            cameras[camera] = {"url": str(folder / f"{camera}.mp4"), "labels": labels}
        with Server(folder, "--models", MODELS, configuration={"cameras": cameras}) as server:
            began = dict.fromkeys(videos, time.time() + LEAD)
            time.sleep(LEAD + max(probe(video)[3] for video in videos.values()) + 10)
            wait_for(lambda: not server.get(TRACKS, min_stay=0)["describing"], "the descriptions")
        with Server(folder, configuration={}) as server:
            yield server, began


def seconds_of(point: Json) -> float:
    return datetime.fromisoformat(point["time"]).timestamp()


def overlap(a: Box, b: Box) -> float:
    width, height = (max(0, min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i])) for i in (0, 1))
    return width * height / (a[2] * a[3] + b[2] * b[3] - width * height)


def identities(tracks: list[Json], video: Path, truth: Path, began: float, left: int = 0) -> dict[int, int]:
    """The true id of each track that mostly follows one person. The video is cut `left` pixels in."""
    width, height, rate, _ = probe(video)
    frames: dict[int, list[tuple[int, Box]]] = defaultdict(list)
    for line in truth.read_text().splitlines():
        frame, person, x, y, w, h = map(float, line.split(",")[:6])
        frames[int(frame)].append((int(person), ((x - left) / width, y / height, w / width, h / height)))

    def matches(track: Json, start: float) -> list[tuple[float, int]]:
        return [
            max(
                (
                    (overlap(point["box"], box), who)
                    for who, box in frames[1 + round((seconds_of(point) - start) * rate)]
                ),
                default=(0, 0),
            )
            for point in track["path"]
        ]

    starts = (began + tenths / 10 for tenths in range(-10, 30))
    start = max(starts, key=lambda start: sum(share for track in tracks for share, _ in matches(track, start)))
    found = {}
    for track in tracks:
        for who, count in Counter(who for share, who in matches(track, start) if share > 0.3).most_common(1):
            if count > len(track["path"]) / 2:
                found[track["id"]] = who
    return found


def of(server: Server, **query: Json) -> list[Json]:
    return list(server.get(TRACKS, limit=1000, **query)["tracks"])


def share(hits: list[bool]) -> str:
    return f"{sum(hits)} of {len(hits)} ({sum(hits) / max(1, len(hits)):.0%})"


def ranking(server: Server, known: dict[str, dict[int, int]], same: dict[int, int]) -> tuple[str, str, str]:
    who = {track: same.get(person, person) for each in known.values() for track, person in each.items()}
    first, three, anywhere = [], [], []
    for own, other in [("left", "right"), ("right", "left")]:
        for track in known[own]:
            if who[track] in {who[each] for each in known[other]}:
                there = [who.get(each["id"]) for each in of(server, similar_to=track, camera=other)[:3]]
                first.append(who[track] in there[:1])
                three.append(who[track] in there)
                anywhere.append(who[track] in [who.get(each["id"]) for each in of(server, similar_to=track)[:3]])
    return share(first), share(three), share(anywhere)


def similar() -> Rows:
    """The left and the right half of the street are two cameras, and the right one is made brighter and warmer.

    Each track whose person is on the other camera too is looked for. The truth gives a new id to one who comes back,
    and those ids are also scored as one person, by model-made labels.
    """
    yield "The same", "First on the other camera", "In its first three", "In the first three of both cameras"
    half = probe(STREET)[0] // 2
    cuts = {"left": f"crop={half}:ih:0:0", "right": f"crop={half}:ih:{half}:0,lutyuv=y=val*1.08:u=val-2:v=val+2"}
    with tempfile.TemporaryDirectory() as folder:
        halves = {side: Path(folder, f"{side}.mp4") for side in cuts}
        for side, cut in cuts.items():
            ffmpeg("-i", STREET, "-vf", cut, "-preset", "ultrafast", "-crf", 20, halves[side])
        with watched(halves, ["person"]) as (server, began):
            known = {
                side: identities(of(server, camera=side), halves[side], STREET_TRUTH, began[side], left)
                for side, left in [("left", 0), ("right", half)]
            }
            yield "True id", *ranking(server, known, {})
            yield "Person", *ranking(server, known, SAME_PERSON)


def colour_scores(server: Server, labels: dict[int, str]) -> tuple[str, str]:
    names = ["black", "grey", "white", "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown"]
    given = {(track["id"], name) for name in names for track in of(server, colour=name) if track["id"] in labels}
    found = [(track, name) in given for track, label in labels.items() for name in label.split("/")[0].split()]
    return share(found), share([name in labels[track].replace("/", " ").split() for track, name in given])


def colours() -> Rows:
    """Searches for each colour, scored on model-labelled tracks."""
    yield "Scene", "Held out", "Plain colours that are found", "Results that are right"
    for name, labels in PEOPLE.items():
        street = name == "street"
        video, truth = (STREET, STREET_TRUTH) if street else (SCENES / f"{name}.mp4", SCENES / f"{name}.truth.txt")
        with watched({name: video}, ["person"]) as (server, began):
            known = identities(of(server), video, truth, began[name])
            yield name, "no" if street else "yes", *colour_scores(server, {t: labels[who] for t, who in known.items()})

    video = SCENES / "highway.mp4"
    rate = probe(video)[2]
    with watched({"highway": video}, ["car", "truck", "bus"]) as (server, began):
        points = [
            (seconds_of(point) - began["highway"], point["box"], t["id"]) for t in of(server) for point in t["path"]
        ]

        def nearest(frame: int, x: float, y: float, delay: float) -> tuple[float, int]:
            return min(
                (abs(at - delay - frame / rate) / 4 + abs(left + w / 2 - x) + abs(top + h / 2 - y), track)
                for at, (left, top, w, h), track in points
            )

        delays = (tenths / 10 for tenths in range(-10, 30))
        delay = min(delays, key=lambda delay: sum(nearest(*vehicle[:3], delay)[0] for vehicle in VEHICLES))
        for name, held_out, vehicles in ("first half", "no", VEHICLES[:13]), ("second half", "yes", VEHICLES[13:]):
            labelled = {nearest(frame, x, y, delay)[1]: label for frame, x, y, label in vehicles}
            yield f"highway, {name}", held_out, *colour_scores(server, labelled)
