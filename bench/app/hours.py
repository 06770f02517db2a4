"""Hours of an even, mixed load, to find what drifts."""

import itertools
import math
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from bench.app.soak import private_memory
from bench.camera.capacity import add_cameras
from bench.camera.online import small_still_clip, small_street_clip
from bench.overload.sharing import cpu_seconds, frame_age
from bench.overload.uploads import excerpts
from bench.support.accuracy import MIDDLE_LINE, MODELS
from bench.support.cameras import RtspServer
from bench.support.plots import draw
from bench.support.program import Server, balances, camera_path
from bench.support.traffic import Trial, percentile, poisson
from bench.support.uploads import offer
from bench.support.whisper import whisper_folder
from bench.vision.offline import Rows

MINUTES = 120
PARTS = 12
CLIPS_A_SECOND = 0.5
SAMPLE_SECONDS = 5
DAY = 24 * 3600


def hours(minutes: float = MINUTES) -> Rows:
    """One busy and seven still cameras, all recorded, a 3 s clip for whisper-tiny every 2 s, and a user who browses.

    Every twelfth of the run gets the same clips at the same random moments, so that chance does not look like drift.
    """
    part = 60 * minutes / PARTS
    samples: dict[str, dict[float, float]] = defaultdict(dict)
    configuration = {"speech": {"model": str(whisper_folder("tiny"))}, "storage": {"max_size": "500MB"}}
    with (
        tempfile.TemporaryDirectory() as folder,
        RtspServer(Path(folder)) as rtsp,
        rtsp.publish("still", small_still_clip(), DAY),
        rtsp.publish("street", small_street_clip(), DAY),
        Server(Path(folder), "--models", MODELS, configuration=configuration) as server,
    ):
        server.wait_for_models()
        add_cameras(server, rtsp, "still", 7)
        server.put("street", url=rtsp.url("street"), lines=MIDDLE_LINE, record="continuous")
        for number in range(7):
            server.patch(f"still-{number}", record="continuous")
        turn = list(zip(poisson(CLIPS_A_SECOND, part), itertools.cycle(excerpts(3, 60))))
        seconds, start = itertools.count(), time.monotonic()

        def browse() -> None:
            if next(seconds) % max(1, min(SAMPLE_SECONDS, part // 10)):
                return
            asked = time.monotonic()
            for path in "/api/v1/visits", "/api/v1/events", f"{camera_path('street')}/snapshot.jpg":
                server.http.get(path)
            now, stats = time.monotonic(), server.get("/api/v1/stats")
            samples["Browsing, ms"][now - start] = 1000 * (now - asked)
            samples["Frame age p95, ms"][now - start] = frame_age({"cameras": [server.figures("street")]})
            samples["Private memory, MiB"][now - start] = private_memory(server.process.pid)
            samples["cpu"][now - start] = cpu_seconds(server)[0]
            samples["wrong"][now - start] = not all(map(balances, stats["stages"]))

        schedule = ((number * part + due, request) for number in range(PARTS) for due, request in turn)
        trial = offer(server, Trial(0, math.inf), schedule, browse)

    def figures(number: int) -> dict[str, float]:
        within = {name: [v for at, v in curve.items() if at // part == number] for name, curve in samples.items()}
        latencies = [1000 * fate.latency for fate in trial.fates if fate.latency and fate.due // part == number]
        cpu, wrong = within.pop("cpu"), within.pop("wrong")
        return {
            "Speech p50, ms": percentile(latencies, 50),
            "Speech p95, ms": percentile(latencies, 95),
            "CPU for a clip, ms": 1000 * (cpu[-1] - cpu[0]) / len(latencies),
            **{name: statistics.median(values) for name, values in within.items()},
            "Clips unanswered": len(turn) - len(latencies),
            "Samples with a wrong ledger": sum(wrong),
        }

    parts = [figures(number) for number in range(PARTS)]
    curves = {name: {(n + 0.5) * part / 60: each[name] for n, each in enumerate(parts)} for name in parts[0]}
    times = {name.removesuffix(", ms"): curve for name, curve in curves.items() if name.endswith("ms")}
    draw("hours", {"Time, ms": {"": times}, "Memory, MiB": {"": {"": curves["Private memory, MiB"]}}}, "Minutes")
    yield "From minute", *(f"{number * part / 60:g}" for number in range(PARTS))
    yield from ((name, *(f"{each[name]:.1f}" for each in parts)) for name in curves)
