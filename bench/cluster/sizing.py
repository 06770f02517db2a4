"""The unit costs from which docs/cluster.md sizes a large site."""

import json
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from bench.camera.online import small_still_clip, small_street_clip
from bench.cluster.nodes import empty_cluster
from bench.support.accuracy import MIDDLE_LINE, MODELS
from bench.support.cameras import RtspServer
from bench.support.cluster import NAMES
from bench.support.postgres import psql
from bench.support.processes import PATIENCE, ffmpeg, wait_for
from bench.support.program import Server
from bench.support.whisper import join, librispeech, speech_server
from bench.vision.offline import Rows

SECONDS = 20


def cpu_seconds(pids: Sequence[int]) -> float:
    """With their children, living or not."""
    roots = [psutil.Process(pid) for pid in pids]
    return float(sum(sum(each.cpu_times()[:4]) for root in roots for each in [root, *root.children()]))


def cores_used(
    groups: Sequence[Sequence[int]], meanwhile: Callable[[], object] = lambda: time.sleep(SECONDS)
) -> list[float]:
    start, before = time.monotonic(), [cpu_seconds(pids) for pids in groups]
    meanwhile()
    return [(cpu_seconds(pids) - used) / (time.monotonic() - start) for pids, used in zip(groups, before, strict=True)]


def resident(server: Server) -> float:
    return float(psutil.Process(server.process.pid).memory_info().rss) / (1 << 20)


def camera_costs() -> Rows:
    for title, clip, count in [("A still camera", small_still_clip(), 8), ("A busy camera", small_street_clip(), 2)]:
        with empty_cluster() as (cluster, postgres), RtspServer(cluster.folder) as rtsp, rtsp.publish("scene", clip):
            node = cluster.start("node1", "--models", MODELS)
            node.wait_for_models()
            for index in range(count):
                node.put(str(index), url=rtsp.url("scene"), lines=MIDDLE_LINE, record="continuous")
            time.sleep(5)
            events = len(node.events())
            own, database = cores_used([[node.process.pid], [postgres.pid]])
            rate = (len(node.events()) - events) / SECONDS / count
            yield (
                f"{title}, of {count} on a node",
                f"{own / count:.3f} cores",
                f"{resident(node):.0f} MiB in all; {rate:.2f} events a second; PostgreSQL {database:.3f} cores in all",
            )


def stream_costs() -> Rows:
    with speech_server("base") as server, TemporaryDirectory() as folder:
        ffmpeg(
            "-i",
            join(librispeech()[:8], Path(folder) / "talk.wav"),
            "-t",
            SECONDS,
            "-f",
            "s16le",
            raw := Path(folder) / "talk.raw",
        )
        sound, tenth = raw.read_bytes(), 3200

        def speak(partials: bool) -> None:
            with server.websocket(f"/api/v1/transcribe?language=en&partials={int(partials)}") as socket:
                for offset in range(0, len(sound), tenth):
                    socket.send(sound[offset : offset + tenth])
                    time.sleep(0.1)
                socket.send(json.dumps({"kind": "end"}))
                while json.loads(socket.recv(PATIENCE))["kind"] not in {"done", "error"}:
                    pass

        def speak_together(count: int, partials: bool) -> None:
            with ThreadPoolExecutor(count) as pool:
                list(pool.map(speak, [partials] * count))

        for title, count, partials in [("finals only", 4, False), ("with partials", 1, True)]:
            before = cpu_seconds([server.process.pid])
            speak_together(count, partials)
            used = (cpu_seconds([server.process.pid]) - before) / count / (len(sound) / tenth / 10)
            yield (
                f"A stream of unbroken speech, {title}",
                f"{used:.3f} cores",
                f"{resident(server):.0f} MiB in all, with {count} at once",
            )


def roster_costs() -> Rows:
    cameras = {f"camera-{index}": {"url": "rtsp://127.0.0.1/never-opened", "enabled": False} for index in range(1000)}
    with empty_cluster(cameras=cameras) as (cluster, postgres):
        nodes = [cluster.start(name) for name in NAMES]
        wait_for(
            lambda: sum(len(each["cameras"]) for each in nodes[0].get("/api/v1/nodes")["nodes"]) == len(cameras),
            "leases",
        )
        time.sleep(2)
        own, database = cores_used([[node.process.pid for node in nodes], [postgres.pid]])
        reports = int(psql(cluster.database, "SELECT sum(length(report)) FROM nodes")) / 1000
        yield (
            "Following 1,000 stopped cameras, for each of 3 nodes",
            f"{own / 3:.3f} cores",
            f"{resident(nodes[0]):.0f} MiB; PostgreSQL {database / 3:.3f} cores; {reports:.0f} kB of reports",
        )


def units() -> Rows:
    """Cameras are 640x360 at 14 fps, recorded all the time, on PostgreSQL. Speech is Whisper base, in real time."""
    yield "Unit", "CPU", "Beside that"
    yield from camera_costs()
    yield from stream_costs()
    yield from roster_costs()
