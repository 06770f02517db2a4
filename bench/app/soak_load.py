"""The clients and the faults of a soak. Each kind has a thread, which picks one thing to do after another."""

import json
import random
import signal
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Self

import httpx
from websockets.exceptions import WebSocketException

from bench.support.cameras import Relay
from bench.support.footage import spelled
from bench.support.postgres import Postgres
from bench.support.program import Server, camera_path
from bench.support.uploads import prepare
from bench.support.whisper import JFK, librispeech

type Step = Callable[[random.Random], object]


class Load:
    def __init__(self, server: Server, postgres: Postgres, relays: dict[str, Relay]):
        self.server, self.postgres, self.relays = server, postgres, relays
        self.faults: Counter[str] = Counter()
        self.results: Counter[str] = Counter()
        self._over = threading.Event()
        viewing: list[Step] = [self.watch_video, self.watch_feed, self.watch_preview, self.watch_hls, self.browse]
        routines: list[tuple[Sequence[Step], float]] = [
            (viewing, 1),
            (viewing, 1),
            ([self.upload, self.upload, self.batch, self.speak], 6),
            (
                [
                    self.camera_drops,
                    self.camera_hangs,
                    self.setting_changes,
                    self.camera_comes_and_goes,
                    self.file_reloads,
                ],
                10,
            ),
            ([self.client_vanishes], 10),
            ([self.database_restarts], 300),
        ]
        self._threads = [
            threading.Thread(target=self._repeat, args=(seed, *each)) for seed, each in enumerate(routines)
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        for thread in self._threads:
            thread.join()

    def _repeat(self, seed: int, steps: Sequence[Step], mean_pause: float) -> None:
        chance = random.Random(seed)
        while not self._over.wait(chance.uniform(0, 2 * mean_pause)):
            try:
                chance.choice(steps)(chance)
            except (httpx.TransportError, WebSocketException, OSError) as error:
                self.results[type(error).__name__] += 1

    def _camera(self, chance: random.Random) -> str:
        return camera_path(chance.choice(list(self.relays)))

    def _note(self, reply: httpx.Response) -> httpx.Response:
        self.results[f"× {reply.status_code}"] += 1
        return reply

    def _follow(self, target: str, chance: random.Random) -> None:
        with self.server.websocket(target, max_size=None):
            self._over.wait(chance.uniform(1, 10))
        self.results["sockets"] += 1

    def watch_video(self, chance: random.Random) -> None:
        self._follow(f"{self._camera(chance)}/video", chance)

    def watch_feed(self, chance: random.Random) -> None:
        self._follow(f"/api/v1/live?history=1&tuning={chance.randrange(2)}", chance)

    def watch_preview(self, chance: random.Random) -> None:
        end = time.monotonic() + chance.uniform(1, 5)
        with self.server.http.stream("GET", f"{self._camera(chance)}/preview.mjpg") as reply:
            any(time.monotonic() > end for _ in self._note(reply).iter_bytes())

    def watch_hls(self, chance: random.Random) -> None:
        folder = f"{self._camera(chance)}/hls"
        playlist = self._note(self.server.http.get(f"{folder}/index.m3u8")).text
        for name in [line for line in playlist.splitlines() if line.endswith(".m4s")]:
            self._note(self.server.http.get(f"{folder}/{name}"))

    def browse(self, chance: random.Random) -> None:
        camera, moment = self._camera(chance), time.time() - chance.uniform(0, 120)
        query = {"from": spelled(moment - 10), "to": spelled(moment), "time": spelled(moment), "q": "country"}
        for path in [f"{camera}/clip.mp4", f"{camera}/frame.jpg", f"{camera}/timeline", "/api/v1/events", "/metrics"]:
            self._note(self.server.http.get(path, params=query))

    def upload(self, chance: random.Random) -> None:
        self._note(
            self.server.http.post("/v1/audio/transcriptions", files={"file": chance.choice(librispeech()).read_bytes()})
        )

    def batch(self, chance: random.Random) -> None:
        self._note(
            self.server.http.post("/api/v1/transcriptions", files={"file": chance.choice(librispeech()).read_bytes()})
        )

    def speak(self, chance: random.Random) -> None:
        """Half of the speakers leave without waiting for their words."""
        with self.server.websocket("/api/v1/transcribe") as stream:
            stream.send(JFK.read_bytes()[1000 : 1000 + 2 * chance.randrange(16_000, 160_000)])
            if chance.randrange(2):
                stream.send(json.dumps({"kind": "end"}))
                list(stream)
        self.results["sockets"] += 1

    def client_vanishes(self, chance: random.Random) -> None:
        """In the middle of its upload, or of the work on it."""
        request = prepare(chance.choice(librispeech()))
        with socket.create_connection(("127.0.0.1", self.server.http.base_url.port)) as client:
            client.sendall(request[: chance.choice([len(request) // 2, len(request)])])
            time.sleep(chance.uniform(0, 0.2))
        self.faults["clients gone"] += 1

    def camera_drops(self, chance: random.Random) -> None:
        relay = chance.choice(list(self.relays.values()))
        relay.mode = "drop"
        self._over.wait(chance.uniform(0.2, 4))
        relay.mode = "pass"
        self.faults["cameras dropped"] += 1

    def camera_hangs(self, chance: random.Random) -> None:
        relay = chance.choice(list(self.relays.values()))
        relay.mode = "hang"
        self._over.wait(chance.uniform(1, 8))
        relay.mode = "pass"
        self.faults["cameras hung"] += 1

    def setting_changes(self, chance: random.Random) -> None:
        zone = {"polygon": [[chance.random() / 2, 0], [1, 0], [1, 1]]}
        change = {"motion": {"threshold": chance.randrange(12, 30)}, "zones": {"zone": chance.choice([zone, None])}}
        self._note(self.server.http.patch(self._camera(chance), json=change))
        self.faults["settings changed"] += 1

    def camera_comes_and_goes(self, chance: random.Random) -> None:
        url = chance.choice(list(self.relays.values())).url("still")
        self._note(self.server.http.put(camera_path("guest"), json={"url": url, "record": "continuous"}))
        self._over.wait(chance.uniform(0, 4))
        self._note(self.server.http.delete(camera_path("guest")))
        self.faults["cameras added and removed"] += 1

    def file_reloads(self, _chance: random.Random) -> None:
        self.server.process.send_signal(signal.SIGHUP)
        self.faults["reloads"] += 1

    def database_restarts(self, chance: random.Random) -> None:
        with self.postgres.outage():
            self._over.wait(chance.uniform(1, 20))
        self.faults["database crashes"] += 1
