"""What becomes of cameras, requests and jobs when nodes or the database fail. Tests and benchmarks share these."""

import itertools
import random
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bench.support.clients import running_clients
from bench.support.cluster import Balancer, Cluster
from bench.support.footage import ALL_TIME, recordings, seconds_of
from bench.support.processes import PATIENCE, wait_for
from bench.support.program import Json, Server


def intervals(server: Server, camera: str, kind: str = "line.cross") -> list[float]:
    """The seconds between one event and the next."""
    times = sorted(seconds_of(each["time"]) for each in server.events(camera=camera, type=kind, **ALL_TIME))
    return [later - earlier for earlier, later in itertools.pairwise(times)]


def footage_gaps(server: Server, camera: str) -> list[float]:
    """In seconds, over all nodes' recordings."""
    gaps, reached = [], None
    for each in recordings(server, camera):
        if reached is not None and seconds_of(each["start"]) - reached > 0.005:
            gaps.append(seconds_of(each["start"]) - reached)
        reached = max(reached or 0.0, seconds_of(each["end"]))
    return gaps


@contextmanager
def speech_load(balancer: Balancer, clip: Path, clients: int) -> Iterator[Counter[int]]:
    """Each client sends the clip again as soon as it has an answer. Counts the statuses."""
    statuses: Counter[int] = Counter()
    sound = clip.read_bytes()

    def client(over: threading.Event) -> None:
        while not over.is_set():
            reply = balancer.http.post("/v1/audio/transcriptions", files={"file": sound}, data={"language": "en"})
            statuses[reply.status_code] += 1

    with running_clients(client, clients):
        yield statuses


def restart_in_turn(cluster: Cluster, balancer: Balancer) -> None:
    """Each node has served a request before the next is stopped."""
    for name in list(cluster.nodes):
        if (status := cluster.nodes.pop(name).stop()) != 0:
            raise RuntimeError(f"{name} exited with {status}")
        node = cluster.start(name)
        balancer.wait_for_speech(name)
        wait_for(lambda: node.stage(None, "speech")["completed"], "a request to the new node")  # noqa: B023


def run_batches_through_kills(
    cluster: Cluster, balancer: Balancer, clips: Sequence[Path], kills: int, webhook: str
) -> list[Json]:
    """Sends a job for each clip, kills a busy node now and then, and gives the jobs once all have ended."""

    def submit(clip: Path) -> str:
        reply = balancer.http.post(
            "/api/v1/transcriptions", files={"file": clip.read_bytes()}, data={"language": "en", "webhook": webhook}
        )
        return str(reply.raise_for_status().json()["id"])

    def jobs(*statuses: str) -> list[Json]:
        listed = cluster.any().get("/api/v1/transcriptions", limit=1000)["transcriptions"]
        return [job for job in listed if job["status"] in statuses]

    ids = [submit(clip) for clip in clips]
    chance = random.Random(1)
    for _ in range(kills):
        if running := jobs("running"):
            victim = chance.choice(running)["node"]
            cluster.kill(victim)
            cluster.start(victim).wait_for_models()
            time.sleep(chance.uniform(0, len(clips) / 100))
    wait_for(lambda: not jobs("queued", "running"), "the jobs to end", 5 * PATIENCE)
    return [cluster.any().get(f"/api/v1/transcriptions/{each}") for each in ids]
