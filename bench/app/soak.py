"""A long run with everything in use, and faults at random."""

import statistics
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import psutil

from bench.app.soak_load import Load
from bench.camera.online import camera_clip, small_street_clip
from bench.support.accuracy import MIDDLE_LINE, MODELS
from bench.support.cameras import Relay, RtspServer
from bench.support.footage import talking_clip
from bench.support.plots import draw
from bench.support.postgres import Postgres
from bench.support.processes import wait_for
from bench.support.program import Json, Server, balances, camera_path, watchword
from bench.support.whisper import whisper_folder
from bench.vision.offline import HEADING, Rows

MINUTES = 60
SCENES = ["street", "talking", *["still"] * 6]
WARM_UP = 0.25  # Of the run.
SAMPLE_SECONDS = 2


def private_memory(pid: int) -> float:
    """In MiB. Mapped libraries are left out, since the kernel drops and reads their pages at will."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return sum(int(status[name].split()[0]) for name in ["RssAnon", "VmSwap"]) / 1024


def unexplained_frames(stats: Json) -> int:
    """Of stopped cameras: each frame that was read was offered to the decoder, and no stage still holds one."""
    offered = {each["camera"]: each["offered"] for each in stats["stages"] if each["name"] == "decode"}
    held = sum(each["queued"] + each["running"] for each in stats["stages"] if each["camera"])
    return int(held + sum(abs(each["frames_read"] - offered[each["id"]]) for each in stats["cameras"]))


def start_site(stack: ExitStack, folder: Path) -> tuple[Server, Postgres, dict[str, Relay]]:
    clips = {
        "street": small_street_clip(),
        "talking": talking_clip(folder / "talking.mkv", "-s 384x288 -bf 0"),
        "still": camera_clip(
            "still-tiny.mp4", "-t 20 -vf scale=320:180,trim=end_frame=1,loop=-1:1,noise=alls=4:allf=t -g 20 -b:v 100k"
        ),
    }
    postgres, rtsp = stack.enter_context(Postgres()), stack.enter_context(RtspServer(folder))
    for scene, clip in clips.items():
        stack.enter_context(rtsp.publish(scene, clip, seconds=24 * 3600))
    relays = {f"{scene}-{number}": stack.enter_context(Relay(rtsp.port)) for number, scene in enumerate(SCENES)}
    cameras = {
        name: {"url": relay.url(scene), "lines": MIDDLE_LINE, "record": "continuous", "transcribe": scene == "talking"}
        for (name, relay), scene in zip(relays.items(), SCENES, strict=True)
    }
    configuration = {
        "database": postgres.create(),
        "storage": {"max_size": "100MB", "events": {"max_count": 1000}},
        "speech": {"model": str(whisper_folder("tiny")), "language": "en"},
        "cameras": cameras,
    }
    server = stack.enter_context(Server(folder, "--models", MODELS, configuration=configuration))
    server.wait_for_models()
    return server, postgres, relays


def soak(minutes: float = MINUTES) -> Rows:
    """Eight recorded cameras on PostgreSQL, one busy and one transcribed, with viewers, speech and faults at random.

    Memory is the private kind. Growth compares the median of the last quarter of the run with that of the second.
    """
    curves: dict[str, dict[float, float]] = {
        name: {} for name in ["Memory, MiB", "Descriptors", "Threads", "Frame age p95, ms"]
    }
    ledgers: Counter[bool] = Counter()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server, postgres, relays = start_site(stack, folder)
        process, start = psutil.Process(server.process.pid), time.monotonic()
        with Load(server, postgres, relays) as load:
            while (now := (time.monotonic() - start) / 60) < minutes:
                if server.process.poll() is not None:
                    raise SystemExit(f"the server died after {now:.1f} minutes:\n{server.log[-4000:]}")
                stats = server.get("/api/v1/stats")
                ledgers[all(map(balances, stats["stages"]))] += 1
                age = max(each["frame_age_ms"]["p95"] for each in stats["cameras"])
                figures = private_memory(process.pid), process.num_fds(), process.num_threads(), age
                for curve, figure in zip(curves.values(), figures, strict=True):
                    curve[now] = figure
                time.sleep(SAMPLE_SECONDS)
        wait_for(
            lambda: server.get("/api/v1/stats")["database"] == {"kind": "postgresql", "error": None, "spooled": 0},
            "the database",
        )
        server.http.delete(camera_path("guest"))
        for name in relays:
            server.patch(name, enabled=False)
        time.sleep(5)
        stats, status = server.get("/api/v1/stats"), server.stop()
        checked = watchword("check", "--deep", "--config", folder / "watchword.yml", "--data", folder / "data")
    draw("soak", {title: {"": {"": curve}} for title, curve in curves.items()}, "Minutes")

    def quarters(title: str) -> tuple[float, float]:
        early, late = (
            [each for at, each in curves[title].items() if low <= at / minutes < low + 0.25] for low in (WARM_UP, 0.75)
        )
        return statistics.median(early), statistics.median(late)

    def lost(*names: str) -> int:
        ways = ["refused", "failed", "evicted", "expired", "cancelled"]
        return sum(stage[way] for stage in stats["stages"] if stage["name"] in names for way in ways)

    early, late = quarters("Memory, MiB")
    yield HEADING
    yield f"Exit status after {minutes:g} minutes", 0, status
    yield "Samples with a wrong ledger", 0, f"{ledgers[False]} of {ledgers.total()}"
    yield (
        "Unexplained frames",
        0,
        f"{unexplained_frames(stats)} of {sum(each['frames_read'] for each in stats['cameras']):,}",
    )
    yield "Memory growth", "< 2%", f"{late / early - 1:+.1%}, from {early:.1f} to {late:.1f} MiB"
    for title in list(curves)[1:]:
        yield title, "", "from {:.0f} to {:.0f}".format(*quarters(title))
    yield "Pictures not recorded; events not stored", 0, f"{lost('record')}; {lost('events', 'events.spool')}"
    yield "`check --deep`", "", checked.stdout.splitlines()[-1]
    yield "Faults", "", ", ".join(f"{count} {name}" for name, count in sorted(load.faults.items()))
    yield "Clients' results", "", ", ".join(f"{count} {name}" for name, count in sorted(load.results.items()))
