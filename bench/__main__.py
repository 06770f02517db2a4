"""Runs the benchmarks, and prints a Markdown table for each."""

import argparse
import inspect
import os
import re
from pathlib import Path

import psutil

from bench import (
    history,
    listening,
    live,
    nodes,
    offline,
    online,
    overload,
    pools,
    recording,
    sharing,
    sizing,
    speech,
    speech_accuracy,
)
from bench.accuracy import SHARED

OVERLOAD = [pools.pools, pools.empty, overload.uploads, overload.mixed, sharing.burst, sharing.crowd]
CLUSTER = [nodes.owners, nodes.restarts, nodes.routing, nodes.scaling, sizing.units]
BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in [
        offline.street,
        offline.cars,
        offline.tracker,
        offline.detect,
        online.live,
        live.view,
        online.busy,
        online.stop,
        speech_accuracy.reference,
        speech_accuracy.wer,
        speech.speech,
        speech.long,
        recording.kills,
        recording.stall,
        recording.trouble,
        recording.cost,
        listening.talking,
        listening.hiss,
        history.history,
        *OVERLOAD,
        sharing.steady,
        *CLUSTER,
    ]
}
GROUPS = {
    None: list(BENCHMARKS),
    "live": ["live", "view"],
    "overload": [benchmark.__name__ for benchmark in OVERLOAD],
    "cluster": [benchmark.__name__ for benchmark in CLUSTER],
}


def describe_machine() -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    cores, memory = len(os.sched_getaffinity(0)), psutil.virtual_memory().total / (1 << 30)
    return f"Machine: {processor}, {cores} cores, {memory:.0f} GiB; load average {os.getloadavg()[0]:.1f} at the start."


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("name", nargs="?", choices=[*BENCHMARKS, "overload", "cluster"], help="default: all")
    parser.add_argument("--minutes", type=float, default=live.MINUTES, help="how long the live view is watched")
    options = parser.parse_args()
    name = options.name
    if not 0 < options.minutes <= live.MAX_MINUTES:
        parser.error(f"--minutes must be over 0 and at most {live.MAX_MINUTES}")
    if not (SHARED / "data").is_dir():
        parser.exit(1, f"the benchmarks need the footage and models in {SHARED / 'data'}\n")

    print(describe_machine())
    for each in GROUPS.get(name, [name]):
        print(f"\n## {each}\n\n{inspect.getdoc(BENCHMARKS[each])}\n", flush=True)
        heading, *rows = live.view(options.minutes) if each == "view" else BENCHMARKS[each]()
        for row in [heading, ["---"] * len(heading), *rows]:
            print("|", " | ".join(map(str, row)), "|", flush=True)


main()
