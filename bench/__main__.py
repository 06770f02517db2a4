"""Runs the benchmarks, and prints a Markdown table for each."""

import argparse
import inspect
import os
import re
from itertools import chain
from pathlib import Path

import psutil

from bench.app import fuzzing, hours, soak, targets
from bench.archive import changes, recording
from bench.camera import capacity, idling, listening, live, online, watching
from bench.cluster import nodes, sizing
from bench.overload import deadlines, elastic, sharing
from bench.overload import uploads as overload
from bench.review import visits
from bench.sched import pools
from bench.search import appearance, million
from bench.speech import accuracy as speech_accuracy
from bench.speech import engines, hard, service
from bench.speech import speed as speech
from bench.store import history, kills
from bench.support.accuracy import SHARED
from bench.vision import offline, suite

PEERS = [offline.street, capacity.still, capacity.many, capacity.growth, speech.speech, speech.file, targets.targets]
ACCURACY = [suite.scenes, suite.variants, suite.hard, suite.models, suite.rtsp]
OVERLOAD = [
    pools.pools,
    pools.empty,
    elastic.elastic,
    overload.uploads,
    overload.mixed,
    deadlines.burst,
    sharing.flood,
    sharing.crowd,
]
CLUSTER = [nodes.owners, nodes.restarts, nodes.routing, nodes.scaling, sizing.units]
BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in [
        *PEERS,
        *ACCURACY,
        offline.crossings,
        offline.cars,
        offline.tracker,
        offline.detect,
        online.live,
        live.view,
        watching.sound,
        online.busy,
        capacity.hundreds,
        idling.waking,
        idling.large,
        online.stop,
        speech_accuracy.reference,
        speech_accuracy.wer,
        speech.long,
        speech.lead,
        hard.turns,
        hard.speakers,
        hard.subtitles,
        hard.vocabulary,
        service.settling,
        service.fairness,
        kills.kills,
        recording.moves,
        recording.stall,
        recording.trouble,
        recording.cost,
        listening.talking,
        listening.hiss,
        history.history,
        visits.visits,
        changes.changes,
        appearance.similar,
        appearance.colours,
        million.tracks,
        *OVERLOAD,
        sharing.steady,
        *CLUSTER,
        soak.soak,
        hours.hours,
        watching.wall,
        fuzzing.fuzz,
    ]
} | {"footage_kills": recording.kills}
GROUPS = {
    None: [name for name in BENCHMARKS if name not in {"soak", "hours", "wall", "fuzz"}],
    "live": ["live", "view"],
    "accuracy": [benchmark.__name__ for benchmark in ACCURACY],
    "peers": [benchmark.__name__ for benchmark in PEERS],
    "overload": [benchmark.__name__ for benchmark in OVERLOAD],
    "cluster": [benchmark.__name__ for benchmark in CLUSTER],
}

TIMED = {"view": live.view, "soak": soak.soak, "hours": hours.hours, "wall": watching.wall, "fuzz": fuzzing.fuzz}
MOST_MINUTES = 1380  # Within the day for which the soak's cameras send.
MOST_KILLS = 10_000


def describe_machine() -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    cores, memory = len(os.sched_getaffinity(0)), psutil.virtual_memory().total / (1 << 30)
    return f"Machine: {processor}, {cores} cores, {memory:.0f} GiB; load average {os.getloadavg()[0]:.1f} at the start."


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument(
        "name",
        nargs="?",
        choices=[*BENCHMARKS, "accuracy", "peers", "overload", "cluster"],
        help="default: all but soak, hours and fuzz",
    )
    parser.add_argument("--minutes", type=float, help="how long view, soak, hours and each fuzzer run")
    parser.add_argument("--url", help="an OpenAI-compatible server to add to the speech peers, up to its /v1")
    parser.add_argument("--model", default="whisper-1", help="the model to ask it for; {size} becomes tiny or base")
    parser.add_argument("--count", type=int, help="how many kills there are; default: 200")
    options = parser.parse_args()
    if options.url:
        engines.other_servers.append(engines.OtherServer(options.url, options.model))
    name = options.name
    if options.minutes is not None and not 0 < options.minutes <= MOST_MINUTES:
        parser.error(f"--minutes must be over 0 and at most {MOST_MINUTES}")
    if options.count is not None and not 0 < options.count <= MOST_KILLS:
        parser.error(f"--count must be from 1 to {MOST_KILLS}")
    if not (SHARED / "data").is_dir():
        parser.exit(1, f"the benchmarks need the footage and models in {SHARED / 'data'}\n")

    print(describe_machine())
    for each in GROUPS.get(name, [name]):
        print(f"\n## {each}\n\n{inspect.getdoc(BENCHMARKS[each])}\n", flush=True)
        if options.minutes and each in TIMED:
            rows = iter(TIMED[each](options.minutes))
        else:
            rows = iter(kills.kills(options.count) if options.count and each == "kills" else BENCHMARKS[each]())
        heading = next(rows)
        for row in chain([heading, ["---"] * len(heading)], rows):
            print("|", " | ".join(map(str, row)), "|", flush=True)


main()
