"""Kills a server again and again while it sends alerts, and compares what it told with what it stored."""

import getpass
import json
import random
import shutil
import subprocess
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from websockets.exceptions import ConnectionClosed

from bench.support.accuracy import MIDDLE_LINE
from bench.support.postgres import Postgres
from bench.support.processes import Process, ffmpeg, free_port, output_of, wait_for
from bench.support.program import PROGRAM, Json, Server, offline_environment
from bench.vision.offline import HEADING, Rows

ENDS = {"object.start": "object.end", "zone.enter": "zone.exit", "motion.start": "motion.end"}
LONGEST_LIFE = 2.5


@dataclass
class Outcome:
    events: int
    spans: int
    tracks: int
    events_lost: int
    webhook_alerts_lost: int
    broker_alerts_lost: int
    alerts_with_two_ids: int
    not_ended_once: int
    numbers_used_again: int


def busy_scene(file: Path) -> Path:
    """Two chequered boxes cross a still picture in turns, so that one is always under way."""
    still = "color=s={}:r=20:d=0.05,format=yuv420p,geq=lum='{}':cb=128:cr=128,loop=-1:1"
    box = still.format("40x56", "20+210*mod(floor(X/8)+floor(Y/8),2)")
    graph = (
        f"{still.format('320x240', '90+Y/6+8*sin(X/9)')}[ground];{box},split[a][b];"
        "[ground][a]overlay=x='200*mod(t,2)-60':y=40[one];[one][b]overlay=x='340-200*mod(t+1,2)':y=150"
    )
    ffmpeg("-f", "lavfi", "-i", graph, "-t", 4, "-preset", "veryfast", "-bf", 0, "-g", 20, file)
    return file


@contextmanager
def webhook(posted: list[tuple[str, Json]]) -> Iterator[Json]:
    """Gives its settings, and notes each whole request's id and alert."""

    class Handler(BaseHTTPRequestHandler):
        def handle(self) -> None:
            with suppress(OSError, ValueError, TypeError):  # The sender dies at any moment.
                super().handle()

        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            posted.append((self.headers["webhook-id"], body["data"]))
            self.send_response_only(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as receiver:
        threading.Thread(target=receiver.serve_forever, args=[0.05]).start()
        try:
            yield {"url": f"http://127.0.0.1:{receiver.server_port}/", "secret": "kills"}
        finally:
            receiver.shutdown()


@contextmanager
def broker(folder: Path) -> Iterator[tuple[str, Process]]:
    """Gives its URL, and a subscriber that prints each alert."""
    port, file = free_port(), folder / "mosquitto.conf"
    file.write_text(f"user {getpass.getuser()}\nlistener {port} 127.0.0.1\nallow_anonymous true\n")
    address = ["-h", "127.0.0.1", "-p", port]
    with Process(Path(str(shutil.which("mosquitto_sub"))).parent.parent / "sbin/mosquitto", "-c", file) as server:
        server.wait_for_log(" running")
        output_of("mosquitto_pub", *address, "-q", 1, "-r", "-t", "ready", "-m", "ready")
        with Process("mosquitto_sub", *address, "-t", "+/+/cameras/+/alerts/#", "-t", "ready") as subscriber:
            subscriber.wait_for_log("ready")
            yield f"mqtt://127.0.0.1:{port}", subscriber


def run_and_kill(folder: Path, configuration: Json, seconds: float) -> list[Json]:
    """Gives the events that the live feed told of."""
    with Server(folder, configuration=configuration) as server, server.live() as feed:
        time.sleep(seconds)
        server.process.kill()
        messages = []
        with suppress(ConnectionClosed):
            for message in feed:
                messages.append(json.loads(message))
    return [message["event"] for message in messages if message["kind"] == "event"]


def kill_while_starting(folder: Path, seconds: float) -> None:
    command = [str(PROGRAM), "serve", "--listen", "127.0.0.1:0"]
    with suppress(subprocess.TimeoutExpired):
        subprocess.run(command, cwd=folder, env=offline_environment(folder), capture_output=True, timeout=seconds)


def not_ended_once(events: list[Json]) -> int:
    """Counts the starts with no end, and the ends with no start or before it. `events` are in the order of storing."""
    begun: dict[tuple[object, ...], Json] = {}
    wrong = 0
    for event in events:
        span = event["camera"], event.get("track"), event.get("zone")
        if event["type"] in ENDS:
            wrong += span in begun
            begun[span] = event
        elif event["type"] in ENDS.values():
            start = begun.pop(span, None)
            wrong += start is None or start["time"] > event["time"]
    return wrong + len(begun)


def kill_under_alerts(folder: Path, count: int, settings: Json = None, shortest: float = 0) -> Outcome:
    """Every event is an alert, so the stored events say which alerts are due."""
    chance, scene = random.Random(1), busy_scene(folder / "scene.mp4")
    zones = {"middle": {"polygon": [[0.25, 0], [0.75, 0], [0.75, 1], [0.25, 1]]}}
    camera = {"url": str(scene), "labels": ["unknown"], "zones": zones, "lines": MIDDLE_LINE, "record": "manual"}
    posted: list[tuple[str, Json]] = []
    told: list[Json] = []
    with webhook(posted) as receiver, broker(folder) as (url, subscriber):
        alerts = {"rules": {"all": {"cooldown": 0}}, "webhooks": {"home": receiver}, "mqtt": {"url": url}}
        configuration: Json = {"alerts": alerts, "cameras": dict.fromkeys(["gate", "yard", "shed"], camera)}
        configuration |= settings or {}
        for number in range(1, count + 1):
            if number % 10 == 0:
                kill_while_starting(folder, chance.uniform(0.01, 0.3))
            else:
                told += run_and_kill(folder, configuration, chance.uniform(shortest, shortest + LONGEST_LIFE))

        def published() -> list[Json]:
            return [json.loads(line) for line in subscriber.log.split("\n")[1:-1]]

        def unsent(events: list[Json], sent: list[Json]) -> int:
            return len({event["id"] for event in events} - {alert["event"]["id"] for alert in sent})

        stopped = {name: camera | {"enabled": False} for name in configuration["cameras"]}
        with Server(folder, configuration=configuration | {"cameras": stopped}) as server:

            def stored() -> list[Json]:
                return sorted(server.events(), key=lambda event: event["id"])

            def is_settled() -> bool:
                events = stored()
                return not (
                    not_ended_once(events)
                    or unsent(events, [each for _, each in posted])
                    or unsent(events, published())
                )

            with suppress(TimeoutError):  # The figures tell what is missing.
                wait_for(is_settled, "the last ends and alerts")
            events = stored()
        hooked, heard = [alert for _, alert in posted], published()

    ids = defaultdict(set)
    for message, alert in posted:
        ids["webhook", alert["event"]["id"]].add(message)
    for alert in hooked + heard:
        ids["alert", alert["event"]["id"]].add(alert.get("id"))
    facts = {(event["id"], event["camera"], event["type"], event["time"]) for event in events}
    claimed = {(e["id"], e["camera"], e["type"], e["time"]) for e in told + [a["event"] for a in hooked + heard]}
    numbers = Counter(event["track"] for event in events if event["type"] == "object.start")
    return Outcome(
        events=len(events),
        spans=sum(event["type"] in ENDS for event in events),
        tracks=len(numbers),
        events_lost=len(claimed - facts),
        webhook_alerts_lost=unsent(events, hooked),
        broker_alerts_lost=unsent(events, heard),
        alerts_with_two_ids=sum(len(each) > 1 for each in ids.values()),
        not_ended_once=not_ended_once(events),
        numbers_used_again=sum(times > 1 for times in numbers.values()),
    )


def kills(count: int = 200) -> Rows:
    """SIGKILL at a random moment, with three busy cameras whose every event is an alert to a webhook and a broker.

    Nine kills in ten come in the first 2.5 s of serving, and the tenth during the start. An event is lost if the live
    feed or an alert told of it and it is not stored. PostgreSQL gets a quarter as many kills as SQLite.
    """
    yield HEADING
    with Postgres() as postgres:
        for name, times, settings in [
            ("SQLite", count, {}),
            ("PostgreSQL", count // 4, {"database": postgres.create()}),
        ]:
            with tempfile.TemporaryDirectory() as folder:
                found = kill_under_alerts(Path(folder), times, settings)
            yield f"{name}, {times} kills: events lost", 0, f"{found.events_lost} of {found.events}"
            yield "Alerts lost: webhook, broker", 0, f"{found.webhook_alerts_lost}, {found.broker_alerts_lost}"
            yield "Alerts sent under two ids", 0, found.alerts_with_two_ids
            yield "Tracks, zone visits and motions not ended once", 0, f"{found.not_ended_once} of {found.spans}"
            yield "Track numbers used again", 0, f"{found.numbers_used_again} of {found.tracks}"
