"""Calls the peers, which have a Python of their own. It is installed at the first call."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

from bench.support.processes import ROOT
from bench.support.program import Json

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "watchword/bench"


@cache
def peer_python() -> str:
    script = 'set -e; source scripts/environment.sh; use_python "$root/bench/peers/requirements.txt"; type -P python'
    return subprocess.check_output(["bash", "-c", script], cwd=ROOT, text=True).strip()


def peer(function: str, *arguments: object, module: str = "functions") -> Json:
    """Runs a function of one of the files in bench/peers in a new process."""
    program = ROOT / f"bench/peers/{module}.py"
    command = [peer_python(), "-I", str(program), function, json.dumps(arguments, default=str)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{function} failed:\n{done.stderr}")
    return json.loads(done.stdout)
