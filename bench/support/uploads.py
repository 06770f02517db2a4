"""Sends many uploads at once. It shares the cores with the server, so it writes prepared bytes to bare sockets."""

import asyncio
import itertools
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from bench.support.cluster import Balancer
from bench.support.program import Server
from bench.support.traffic import Fate, Trial

REFUSALS = 429, 503


def prepare(clip: Path, headers: Mapping[str, str] | None = None) -> bytes:
    request = httpx.Request(
        "POST",
        "http://localhost/v1/audio/transcriptions",
        files={"file": clip.read_bytes()},
        data={"language": "en"},
        headers=headers,
    )
    lines = [f"POST {request.url.path} HTTP/1.1", *(f"{name}: {value}" for name, value in request.headers.items())]
    return "\r\n".join([*lines, "", ""]).encode() + request.read()


async def status_of(server: Server | Balancer, request: bytes) -> int:
    reader, writer = await asyncio.open_connection("127.0.0.1", server.http.base_url.port)
    try:
        writer.write(request)
        return int((await reader.readline()).split()[1])
    finally:
        writer.transport.abort()


def offer(
    server: Server, trial: Trial, schedule: Iterable[tuple[float, bytes]], each_second: Callable[[], object] = tuple
) -> Trial:
    """Sends each request when it is due, whatever became of those before it, and waits for every answer."""
    start, process = time.monotonic(), psutil.Process(server.process.pid)

    async def send(fate: Fate, request: bytes) -> None:
        status = await status_of(server, request)
        if status not in (200, 504, *REFUSALS):
            raise RuntimeError(f"an upload got {status}")
        fate.accepted = status not in REFUSALS
        fate.latency = time.monotonic() - start - fate.due if status == 200 else None

    async def sample() -> None:
        for tenth in itertools.count():
            trial.memory[time.monotonic() - start] = process.memory_info().rss / (1 << 20)
            if tenth % 10 == 0:
                await asyncio.to_thread(each_second)
            await asyncio.sleep(0.1)

    async def send_all() -> None:
        sampler = asyncio.create_task(sample())
        async with asyncio.TaskGroup() as group:
            for due, request in schedule:
                await asyncio.sleep(start + due - time.monotonic())
                trial.fates.append(Fate(due, False, None))
                group.create_task(send(trial.fates[-1], request))
        sampler.cancel()
        with suppress(asyncio.CancelledError):
            await sampler

    asyncio.run(send_all())
    return trial


def capacity_of(server: Server | Balancer, requests: list[bytes], seconds: float = 8) -> float:
    """In requests a second, from six clients that each wait for an answer."""
    start, turns = time.monotonic(), itertools.cycle(requests)

    async def client() -> int:
        done = 0
        while time.monotonic() < start + seconds:
            status = await status_of(server, next(turns))
            done += status == 200
        return done

    async def all_clients() -> int:
        return sum(await asyncio.gather(*(client() for _ in range(6))))

    return asyncio.run(all_clients()) / (time.monotonic() - start)
