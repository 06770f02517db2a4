"""How many small cameras the cores carry. Each benchmark yields a table's rows, its heading first."""

import statistics
import time
from dataclasses import dataclass
from functools import cache, partial

from bench.camera.online import (
    SMALL,
    STILL_CLIP_SECONDS,
    camera_clip,
    ready_servers,
    small_still_clip,
    small_street_clip,
)
from bench.overload.sharing import analysed, frame_age
from bench.support.accuracy import MIDDLE_LINE
from bench.support.cameras import RtspServer
from bench.support.processes import Process, peak_memory
from bench.support.program import Json, Server
from bench.support.rounds import ROUNDS, alternate, median_ratio
from bench.vision.offline import Rows, decode, with_cpu_seconds

LEAD_IN, STREET_SECONDS = 5, 40
SETTLING = 8
COUNTS = 3, 30
OURS, AWAKE = "Watchword", "Watchword, with `idle_frames: all`"
EMPTY, ADDED = "Watchword, with no camera", "What the camera adds"
STREAM_FLOOR, FILE_FLOOR = "FFmpeg, decoding the same stream", "FFmpeg, decoding it from a file"


def cores_of(*programs: Process, seconds: float) -> list[float]:
    def used(program: Process) -> float:
        # The kernel's id for a process's CPU clock. That is exact, where /proc counts in hundredths.
        return time.clock_gettime(~program.process.pid << 3 | 2)

    before = list(map(used, programs))
    time.sleep(seconds)
    return [(used(program) - start) / seconds for program, start in zip(programs, before, strict=True)]


def add_cameras(server: Server, rtsp: RtspServer, scene: str, count: int) -> None:
    for number in range(count):
        server.put(f"{scene}-{number}", url=rtsp.url(scene), lines=MIDDLE_LINE)


@cache
def still_costs() -> dict[str, list[float]]:
    """In cores, for each round. A round is one pass of the clip."""
    costs: dict[str, list[float]] = {OURS: [], AWAKE: [], EMPTY: [], STREAM_FLOOR: [], FILE_FLOOR: []}
    with (
        ready_servers() as (rtsp, server),
        ready_servers() as (_, awake),
        ready_servers() as (_, empty),
        rtsp.publish("still", small_still_clip()),
        Process(*f"ffmpeg -v error -threads 1 -rtsp_transport tcp -i {rtsp.url('still')} -f null -".split()) as floor,
    ):
        server.put("still", url=rtsp.url("still"))
        awake.put("still", url=rtsp.url("still"), idle_frames="all")
        time.sleep(SETTLING)
        for _ in range(ROUNDS):
            live = cores_of(server, awake, empty, floor, seconds=STILL_CLIP_SECONDS)
            from_file = with_cpu_seconds(lambda: decode(small_still_clip()))[1] / STILL_CLIP_SECONDS
            for each, cost in zip(costs.values(), [*live, from_file], strict=True):
                each.append(cost)
    return costs | {ADDED: [whole - bare for whole, bare in zip(costs[OURS], costs[EMPTY], strict=True)]}


def still() -> Rows:
    """A whole server with one still 640x360 camera at 14 fps, with sensor noise, beside FFmpeg's decoding alone."""
    yield "Program", "% of a core", "Of decoding the stream"
    for name, costs in still_costs().items():
        yield name, f"{100 * statistics.median(costs):.2f}", f"{median_ratio(costs, still_costs()[STREAM_FLOOR]):.2f}"


@dataclass
class Site:
    cores: float
    peak_memory: float
    frame_age: float
    analysed: str
    crossings: list[int]

    def row(self) -> tuple[object, ...]:
        return f"{self.cores:.2f}", f"{self.peak_memory:.0f}", f"{self.frame_age:.0f}", self.analysed


SITE_HEADING = "Cores", "Peak MiB", "Frame age p95 of the worst busy one, ms", "Their frames analysed"


def of_street(stats: Json) -> Json:
    return {
        "cameras": [each for each in stats["cameras"] if each["id"].startswith("street")],
        "stages": [each for each in stats["stages"] if (each["camera"] or "").startswith("street")],
    }


def watch_site(busy: int, quiet: int, seconds: float, *, once: bool = False) -> Site:
    """With `once`, the street stands still while its cameras connect, so that they all see the whole of it."""
    held = f"-t {LEAD_IN + STREET_SECONDS + 10} -vf {SMALL},tpad=start_mode=clone:start_duration={LEAD_IN} -g 28"
    street = camera_clip("street-small-with-lead-in.mp4", held) if once else small_street_clip()
    with ready_servers() as (rtsp, server), rtsp.publish("still", small_still_clip()):
        add_cameras(server, rtsp, "still", quiet)
        time.sleep(SETTLING if quiet else 0)
        with rtsp.publish("street", street):
            add_cameras(server, rtsp, "street", busy)
            time.sleep(LEAD_IN)
            [cores] = cores_of(server, seconds=seconds)
            stats = of_street(server.get("/api/v1/stats"))
            crossings = [len(server.events(camera=f"street-{number}", type="line.cross")) for number in range(busy)]
        return Site(cores, peak_memory(server.process.pid), frame_age(stats), analysed(stats), crossings)


@cache
def many_sites() -> tuple[Site, Site]:
    return watch_site(1, 0, STREET_SECONDS, once=True), watch_site(4, 28, STREET_SECONDS, once=True)


def many() -> Rows:
    """640x360 cameras at 14 fps over RTSP, for 40 s. The busy ones show the street in step, so their peaks coincide."""
    yield "Cameras", *SITE_HEADING, "Crossings on each busy one"
    for name, site in zip(["One, busy", "32, four of them busy"], many_sites(), strict=True):
        yield name, *site.row(), ", ".join(map(str, site.crossings))


def hundreds() -> Rows:
    """The same with eight busy cameras, among ever more still ones."""
    yield "Cameras", *SITE_HEADING, "Crossings on each busy one"
    for count in 128, 160, 192:
        site = watch_site(8, count - 8, STREET_SECONDS, once=True)
        yield count, *site.row(), ", ".join(map(str, site.crossings))


@cache
def growing_sites() -> dict[str, list[Site]]:
    sites = {str(count): partial(watch_site, count // 3, count - count // 3) for count in COUNTS}
    return alternate(sites, [10.0] * ROUNDS)


def growth() -> Rows:
    """The same cameras, one in three of them busy. A row is the round with the median CPU."""
    yield "Cameras", *SITE_HEADING
    for count, sites in growing_sites().items():
        yield count, *sorted(sites, key=lambda site: site.cores)[ROUNDS // 2].row()
