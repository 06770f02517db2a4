"""Several nodes, with real PostgreSQL and HAProxy. Each benchmark yields a table's rows, its heading first."""

import asyncio
import itertools
import os
import signal
import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bench.camera.online import camera_clip
from bench.support import failover
from bench.support.accuracy import MIDDLE_LINE, MODELS
from bench.support.cameras import RtspServer
from bench.support.cluster import HAPROXY_FILE, NAMES, Balancer, Cluster
from bench.support.postgres import Postgres, psql
from bench.support.processes import free_port, wait_for
from bench.support.program import Json, Server
from bench.support.traffic import percentile, poisson
from bench.support.uploads import capacity_of, prepare, status_of
from bench.support.whisper import flac_seconds, librispeech, whisper_folder
from bench.vision.offline import HEADING, Rows

JOBS = 200
# Of a core. Each waking costs a little, so a third of the speed takes more than a third of the time.
CORE_SHARE, SLOW_SHARE = 0.6, 0.28
ROUTING_SECONDS = 45
SCALING_SECONDS = 12


@contextmanager
def empty_cluster(**configuration: Json) -> Iterator[tuple[Cluster, Postgres]]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres() as postgres,
        Cluster(Path(folder), postgres.create(), 0, **configuration) as cluster,
    ):
        yield cluster, postgres


def tiny_speech() -> Json:
    return {"model": str(whisper_folder("tiny"))}


def short_clips() -> list[Path]:
    return [clip for clip in librispeech() if flac_seconds([clip]) < 8]


def owners() -> Rows:
    """Three nodes, and the street at 640x360 over RTSP, recorded all the time."""
    clip = camera_clip("street-small.mp4", "-vf scale=640:360,fps=14 -g 28")
    with empty_cluster() as (cluster, postgres), RtspServer(cluster.folder) as rtsp, rtsp.publish("street", clip):
        cluster.configuration["cameras"] = {
            "street": {"url": rtsp.url("street"), "lines": MIDDLE_LINE, "record": "continuous"}
        }
        for name in NAMES:
            cluster.start(name, "--models", MODELS)
        moves = []
        for _ in range(3):
            owner = cluster.owner("street")
            time.sleep(3)
            killed = time.monotonic()
            cluster.kill(owner)
            cluster.owner("street")
            moves.append(time.monotonic() - killed)
            cluster.start(owner, "--models", MODELS)
        yield HEADING
        yield (
            "From a kill until all nodes show the camera online",
            "≤ 15 s",
            ", ".join(f"{each:.1f} s" for each in moves),
        )

        with cluster.frozen(late := cluster.owner("street")):
            cluster.owner("street")
            time.sleep(5)
        time.sleep(5)
        stored = psql(
            cluster.database,
            """SELECT count(*) FROM events e JOIN leases l
            ON l.camera = e.camera AND l.epoch > e.epoch AND l.since_ms <= e.time_ms""",
        )
        refused = cluster.nodes[late].stage(None, "events")["stale"]
        yield "Events stored under a lease that had passed", 0, f"{stored}, and {refused} refused"

        node = cluster.nodes[cluster.owner("street")]
        gaps, stale = failover.footage_gaps(node, "street"), node.stage(None, "events")["stale"]
        with postgres.outage():
            time.sleep(15)
        wait_for(lambda: node.get("/api/v1/stats")["database"]["spooled"] == 0, "the spool to empty")
        time.sleep(3)
        spool, events = node.stage(None, "events.spool"), node.stage(None, "events")
        lost = (
            spool["offered"]
            - spool["completed"]
            + spool["stale"]
            + events["stale"]
            - stale
            + events["refused"]
            + events["failed"]
        )
        yield "Events lost while PostgreSQL was down for 15 s", 0, f"{lost} of {spool['offered']}"
        yield "Gaps in the footage from that", 0, len(failover.footage_gaps(node, "street")) - len(gaps)


def restarts() -> Rows:
    """Three nodes with Whisper tiny behind HAProxy, and LibriSpeech clips."""
    with empty_cluster(speech=tiny_speech()) as (cluster, _):
        for name in NAMES:
            cluster.start(name)
        balancer = cluster.balancer()
        balancer.wait_for_speech(*NAMES)
        with failover.speech_load(balancer, short_clips()[0], clients=6) as statuses:
            for _round in range(2):
                failover.restart_in_turn(cluster, balancer)
        yield HEADING
        yield (
            "Requests that failed in two rolling restarts",
            0,
            f"{statuses.total() - statuses[200]} of {statuses.total()}",
        )

        clips = list(itertools.islice(itertools.cycle(short_clips()), JOBS))
        alerts = {"webhooks": {"closed": {"url": f"http://127.0.0.1:{free_port()}", "secret": "x" * 32}}}
        cluster.any().http.patch("/api/v1/alerts", json=alerts).raise_for_status()
        time.sleep(1)
        jobs = failover.run_batches_through_kills(cluster, balancer, clips, kills=6, webhook="closed")
        texts = Counter(
            clip for clip, _ in {(clip, job["result"]["text"]) for clip, job in zip(clips, jobs, strict=True)}
        )
        yield "Batch jobs with a result, through six kills", JOBS, sum(job["status"] == "completed" for job in jobs)
        yield "Webhook messages queued for them", JOBS, psql(cluster.database, "SELECT count(*) FROM outbox")
        yield "Jobs that outlived a node", "", sum(job["attempts"] > 1 for job in jobs)
        yield "Clips whose text differed between jobs", 0, sum(count > 1 for count in texts.values())


def pinned(cluster: Cluster, name: str, core: int) -> Server:
    node = cluster.start(name, "--threads", 1, launcher=["taskset", "-c", str(sorted(os.sched_getaffinity(0))[core])])
    node.wait_for_models()
    return node


@contextmanager
def throttled(fast: Server, other: Server, slow: Server) -> Iterator[None]:
    """Stops and wakes each node every 50 ms. `slow` has its turn after `other`, whose core it shares."""
    over, period = threading.Event(), 0.05
    turns: list[tuple[list[Server], float]] = [
        ([fast, other], CORE_SHARE),
        ([slow], SLOW_SHARE),
        ([], 1 - CORE_SHARE - SLOW_SHARE),
    ]

    def send(nodes: Sequence[Server], what: signal.Signals) -> None:
        for node in nodes:
            node.process.send_signal(what)

    def take_turns() -> None:
        send([fast, other, slow], signal.SIGSTOP)
        while not over.is_set():
            for nodes, share in turns:
                send(nodes, signal.SIGCONT)
                time.sleep(period * share)
                send(nodes, signal.SIGSTOP)
        send([fast, other, slow], signal.SIGCONT)

    (thread := threading.Thread(target=take_turns)).start()
    try:
        yield
    finally:
        over.set()
        thread.join()


async def latencies(balancer: Balancer, requests: list[bytes], rate: float) -> list[float]:
    """From when each request was due. One that fails counts as endless."""
    start = time.monotonic()

    async def send(due: float, request: bytes) -> float:
        await asyncio.sleep(due)
        return time.monotonic() - start - due if await status_of(balancer, request) == 200 else float("inf")

    return await asyncio.gather(*map(send, poisson(rate, ROUTING_SECONDS), itertools.cycle(requests)))


def routing() -> Rows:
    """Three nodes, one at a third of the others' speed. Clips of under 8 s come at random, at 70% of their capacity.

    Round robin is the shipped HAProxy file with that balance and no agent. Both get the same arrivals.
    """
    requests = [prepare(clip) for clip in short_clips()]
    with empty_cluster(speech=tiny_speech()) as (cluster, _):
        nodes = [pinned(cluster, name, core) for name, core in zip(NAMES, [0, 1, 1], strict=True)]
        plain = cluster.folder / "round-robin.cfg"
        plain.write_text(HAPROXY_FILE.read_text().replace("leastconn", "roundrobin").replace(" agent-check", ""))
        throughput(nodes, requests, 3)
        with throttled(*nodes):
            rates = [throughput([node], requests, 2) for node in nodes]
            yield (
                "Routing",
                "p50",
                "p99",
                f"Requests to nodes that do {', '.join(f'{rate:.2f}' for rate in rates)} a second",
            )
            for title, file in [("Round robin", plain), ("Load-aware", HAPROXY_FILE)]:
                balancer = cluster.balancer(file)
                time.sleep(1.5)
                times = asyncio.run(latencies(balancer, requests, 0.7 * sum(rates)))
                shares = ", ".join(row["stot"] for row in balancer.servers().values())
                yield title, f"{percentile(times, 50):.2f} s", f"{percentile(times, 99):.2f} s", shares
                balancer.stop()


def throughput(targets: Sequence[Server | Balancer], requests: list[bytes], clients: int) -> float:
    """Of the answers that come within a window, after the clients have got going. The targets share the clients."""
    start, turns = time.monotonic() + 1, itertools.cycle(requests)

    async def client(target: Server | Balancer) -> int:
        done = 0
        while await status_of(target, next(turns)) == 200 and time.monotonic() < start + SCALING_SECONDS:
            done += time.monotonic() > start
        return done

    async def all_clients() -> int:
        return sum(await asyncio.gather(*map(client, itertools.islice(itertools.cycle(targets), clients))))

    return asyncio.run(all_clients()) / SCALING_SECONDS


def scaling() -> Rows:
    """Nodes that are pinned to a core each, and four clients for each node, which wait for their answers.

    One node's figure is the mean of both, each alone. With no balancer, the two show what the machine allows.
    """
    requests = [prepare(clip) for clip in short_clips()]
    with empty_cluster(speech=tiny_speech()) as (cluster, _):
        nodes = [pinned(cluster, name, core) for core, name in enumerate(NAMES[:2])]
        balancer = cluster.balancer()
        balancer.wait_for_speech(*cluster.nodes)
        capacity_of(balancer, requests, 3)
        yield "Requests a second: one node", "Two behind HAProxy", "Ratio, ≥ 1.8", "Two with no balancer"
        for _round in range(3):
            one = statistics.mean(throughput([node], requests, 4) for node in nodes)
            two, direct = throughput([balancer], requests, 8), throughput(nodes, requests, 8)
            yield f"{one:.2f}", f"{two:.2f}", f"{two / one:.2f}", f"{direct:.2f}"
