"""Deadlines on a machine that other programs share. Each benchmark yields a table's rows, its heading first."""

import asyncio
import time
from contextlib import ExitStack

from bench.camera.online import busy_clip
from bench.overload.sharing import site
from bench.support.processes import Process
from bench.support.program import Server
from bench.support.uploads import REFUSALS, prepare, status_of
from bench.support.whisper import JFK, whisper_folder
from bench.vision.offline import Rows

UPLOADS = 300
DEADLINE = 20
SETTLING = 10

# When the other program starts, in seconds from the burst.
RIVALS = {"None": None, "10 s before": -10, "Just before": -0.5, "5 s into it": 5}


def take_a_core() -> Process:
    return Process("timeout", SETTLING + 2 * DEADLINE, "sh", "-c", "while :; do :; done")


async def send_burst(server: Server, rival: float | None, stack: ExitStack) -> list[tuple[int, float]]:
    """Each upload's status, and when it came."""
    request = prepare(JFK, {"X-Deadline-Ms": str(1000 * DEADLINE)})
    if rival is not None:
        asyncio.get_running_loop().call_later(SETTLING + rival, lambda: stack.enter_context(take_a_core()))
    await asyncio.sleep(SETTLING)
    start = time.monotonic()

    async def send() -> tuple[int, float]:
        return await status_of(server, request), time.monotonic() - start

    return await asyncio.gather(*(send() for _ in range(UPLOADS)))


def burst_figures(size: str, rival: float | None, earlier_clips: int) -> tuple[object, ...]:
    with site(busy_clip(), 1, speech={"model": str(whisper_folder(size))}) as server, ExitStack() as stack:
        for _ in range(earlier_clips):
            asyncio.run(status_of(server, prepare(JFK)))
        answers = asyncio.run(send_burst(server, rival, stack))
        ledger = server.stage(None, "speech")
    if strange := {status for status, _ in answers} - {200, 504, *REFUSALS}:
        raise RuntimeError(f"uploads got {strange}")
    refusals = [at for status, at in answers if status in REFUSALS]
    on_time = sum(status == 200 and at <= DEADLINE for status, at in answers)
    return (
        on_time,
        UPLOADS - len(refusals) - on_time,
        ledger["refused"],
        ledger["evicted"],
        sum(at > DEADLINE / 2 for at in refusals),
        f"{max(refusals, default=0):.1f}",
    )


def burst() -> Rows:
    """300 uploads of jfk.wav at once to whisper-tiny, with 20 s to finish, beside the busy camera.

    Another program may take a core. Each row is a new server, which has heard three clips or none. Every 504 counts as
    late. A job that is turned away was queued, and then got 429 before it began.
    """
    outcomes = "On time", "Late, ≤ 1%", "Refused", "Turned away", "429 after 10 s", "Last 429, s"
    yield "The other program starts", "Earlier clips", *outcomes
    for name, rival in RIVALS.items():
        for earlier_clips in 3, 0:
            yield name, earlier_clips, *burst_figures("tiny", rival, earlier_clips)
