"""How the running server sizes its pools. Each benchmark yields a table's rows, its heading first."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from bench.support.cameras import Relay
from bench.support.clients import running_clients
from bench.support.plots import draw
from bench.support.postgres import Postgres
from bench.support.processes import PATIENCE
from bench.support.program import Json, Server
from bench.support.whisper import JFK, speech_server
from bench.vision.offline import Rows

CLIENTS = 16
DELAY = 0.05
PAUSE = 0.1
BEFORE, SLOW, AFTER = 10, 60, 20
FIXED_SECONDS = 10


@dataclass
class Watch:
    """One pool's threads and queue, and the answers a second, each by the second since the start."""

    server: Server
    pool: str
    answers: list[float]
    threads: dict[float, float] = field(default_factory=dict)
    queued: dict[float, float] = field(default_factory=dict)
    rates: dict[float, float] = field(default_factory=dict)

    def follow(self, seconds: int) -> float:
        """Gives the mean rate."""
        began, first = time.monotonic(), len(self.answers)
        for second in range(1, seconds + 1):
            before = len(self.answers)
            time.sleep(max(0, began + second - time.monotonic()))
            load, at = self.server.get("/api/v1/load")["pools"][self.pool], len(self.rates) + 1
            self.threads[at], self.queued[at] = load["threads"], load["queue_length"]
            self.rates[at] = len(self.answers) - before
        return (len(self.answers) - first) / seconds


@contextmanager
def asking(server: Server, ask: Callable[[httpx.Client], httpx.Response], clients: int) -> Iterator[list[float]]:
    """Each client pauses after an answer, and asks again. The list gains the time of each answer."""
    answers: list[float] = []

    def client(over: threading.Event) -> None:
        with httpx.Client(base_url=server.origin, timeout=PATIENCE, trust_env=False) as http:
            while not over.wait(PAUSE):
                ask(http).raise_for_status()
                answers.append(time.monotonic())

    with running_clients(client, clients):
        yield answers


def list_events(http: httpx.Client) -> httpx.Response:
    return http.get("/api/v1/events")


@contextmanager
def behind_relay(postgres: Postgres, **sizes: Json) -> Iterator[tuple[Relay, Watch]]:
    with tempfile.TemporaryDirectory() as folder, Relay(postgres.port) as relay:
        database = postgres.create().replace(f":{postgres.port}/", f":{relay.server_address[1]}/")
        configuration = {"database": database, "pools": {"database": sizes}}
        with Server(Path(folder), configuration=configuration) as server, asking(server, list_events, CLIENTS) as got:
            yield relay, Watch(server, "database", got)


def elastic() -> Rows:
    """Sixteen clients list events while PostgreSQL is 50 ms away for a minute. Then four keep speech busy."""
    yield "Work", "Pool", "Answers a second", "Threads: first, most, last"
    with Postgres() as postgres:
        for size in 4, 8, 16, 32:
            with behind_relay(postgres, core_threads=size, max_threads=size) as (relay, watch):
                relay.delay = DELAY
                watch.follow(4)
                yield "Slow database", f"Fixed at {size}", f"{watch.follow(FIXED_SECONDS):.1f}", size
        with behind_relay(postgres) as (relay, database):
            database.follow(BEFORE)
            relay.delay = DELAY
            rate = database.follow(SLOW)
            relay.delay = 0
            database.follow(AFTER)
    yield "Slow database", "The default", f"{rate:.1f}", course_of(database)

    clip = JFK.read_bytes()
    with (
        speech_server("tiny") as server,
        asking(server, lambda http: http.post("/v1/audio/transcriptions", files={"file": clip}), 4) as answers,
    ):
        speech = Watch(server, "speech", answers)
        rate = speech.follow(30)
    yield "Speech", "The default", f"{rate:.1f}", course_of(speech)

    watches = {f"The database is slow from {BEFORE} to {BEFORE + SLOW} s": database, "Speech fills the cores": speech}
    draw(
        "elastic",
        {
            "Threads and jobs": {
                title: {"Threads": each.threads, "Jobs that wait": each.queued} for title, each in watches.items()
            },
            "Answers a second": {title: {"": each.rates} for title, each in watches.items()},
        },
    )


def course_of(watch: Watch) -> str:
    counts = list(watch.threads.values())
    return f"{counts[0]}, {max(counts)}, {counts[-1]}"
