"""Runs watchword, as a command or as a server, cut off from the user's models and from downloads."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx
from websockets.sync.client import ClientConnection, connect

from bench.support.processes import PATIENCE, ROOT, Process, free_port, plain_environment, wait_for

type Json = Any

PROGRAM = Path(os.environ.get("WATCHWORD_PROGRAM", ROOT / "build/watchword")).resolve()
WATCHDOG_MESSAGE = "stopped without waiting"
OUTCOMES = ["completed", "failed", "replaced", "evicted", "expired", "cancelled"]


def offline_environment(folder: Path) -> dict[str, str]:
    closed = f"http://127.0.0.1:{free_port()}"
    return plain_environment() | {"XDG_CACHE_HOME": str(folder / "cache"), "HF_ENDPOINT": closed, "https_proxy": closed}


def watchword(*arguments: object, status: int = 0) -> subprocess.CompletedProcess[str]:
    """Runs a command in an empty folder. Another exit status than the one given is an error."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)],
            cwd=folder,
            env=offline_environment(Path(folder)),
            capture_output=True,
            text=True,
            timeout=10 * PATIENCE,
        )
    if done.returncode != status:
        raise RuntimeError(f"watchword exited with {done.returncode}, not {status}:\n{done.stderr}")
    return done


def json_lines(text: str) -> list[Json]:
    return [json.loads(line) for line in text.splitlines()]


def balances(stage: Json) -> bool:
    accounted = stage["queued"] + stage["running"] + sum(stage[outcome] for outcome in OUTCOMES)
    return bool(
        stage["offered"] == stage["refused"] + stage["accepted"]
        and stage["accepted"] == accounted
        and stage["stale"] <= stage["completed"]
    )


def camera_path(camera: str) -> str:
    return f"/api/v1/cameras/{quote(camera, safe='')}"


class Server(Process):
    """`watchword serve` on a free loopback port. Its configuration, data and cache are in `folder`.

    Speech is off unless the configuration mentions it.
    """

    def __init__(
        self, folder: Path, *arguments: object, configuration: Json = None, launcher: Sequence[str] = (), port: int = 0
    ):
        file = folder / "watchword.yml"
        if configuration is not None or not file.exists():
            file.write_text(json.dumps({"speech": {"enabled": False}} | (configuration or {}), ensure_ascii=False))
        command = [*launcher, PROGRAM, "serve", "--listen", f"127.0.0.1:{port}", *arguments]
        super().__init__(*command, folder=folder, environment=offline_environment(folder))
        self.wait_for_log("Viewer: ")
        self.origin: str = re.findall(r"Viewer: (\S+)/", self.log)[0]
        self.grpc: str | None = next(iter(re.findall(r"gRPC: (\S+)", self.log)), None)
        self.wyoming: str | None = next(iter(re.findall(r"Wyoming: (\S+)", self.log)), None)
        self.http = httpx.Client(base_url=self.origin, timeout=PATIENCE, trust_env=False)

    def __exit__(self, *_: object) -> None:
        self.http.close()
        super().__exit__()

    def get(self, path: str, **query: Any) -> Json:
        return self.http.get(path, params=query).raise_for_status().json()

    def put(self, camera: str, **settings: Json) -> Json:
        return self.http.put(camera_path(camera), json=settings).raise_for_status().json()

    def patch(self, camera: str, **changes: Json) -> Json:
        return self.http.patch(camera_path(camera), json=changes).raise_for_status().json()

    def events(self, **query: Any) -> list[Json]:
        """All that match, newest first, or one page of them if the query has a limit."""
        pages = [self.get("/api/v1/events", **{"limit": 1000, **query})]
        while "limit" not in query and pages[-1]["next"]:
            pages.append(self.get("/api/v1/events", limit=1000, cursor=pages[-1]["next"], **query))
        return [event for page in pages for event in page["events"]]

    def figures(self, camera: str) -> Json:
        return next(each for each in self.get("/api/v1/stats")["cameras"] if each["id"] == camera)

    def stage(self, camera: str | None, name: str) -> Json:
        return next(s for s in self.get("/api/v1/stats")["stages"] if (s["camera"], s["name"]) == (camera, name))

    def websocket(self, target: str, **options: Any) -> ClientConnection:
        address = f"ws{self.origin.removeprefix('http')}{target}"
        return connect(address, proxy=None, open_timeout=PATIENCE, max_queue=None, **options)

    def live(self, query: str = "", **options: Any) -> ClientConnection:
        return self.websocket(f"/api/v1/live?{query}", **options)

    def wait_for_state(self, camera: str, state: str) -> Json:
        def reached() -> Json:
            described = self.get(camera_path(camera))
            return described if described["state"] == state else None

        return wait_for(reached, f"{camera} to be {state}")

    def wait_for_frames(self, camera: str, count: int = 5) -> None:
        """Waits until this many more frames have been analysed."""
        wanted = self.stage(camera, "motion")["completed"] + count
        wait_for(lambda: self.stage(camera, "motion")["completed"] >= wanted, f"frames from {camera}")

    def wait_for_models(self) -> None:
        wait_for(lambda: all(model["state"] != "loading" for model in self.get("/api/v1/stats")["models"]), "models")
        self.http.get("/readyz").raise_for_status()
