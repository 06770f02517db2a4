"""Calls the peers, which have a Python of their own. It is installed at the first call."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

from bench.processes import ROOT
from bench.program import Json

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "watchword/bench"


@cache
def peer_python() -> str:
    script = 'set -e; source scripts/environment.sh; use_python "$root/bench/peer-requirements.txt"; type -P python'
    return subprocess.check_output(["bash", "-c", script], cwd=ROOT, text=True).strip()


def peer(function: str, *arguments: object, module: str = "peer_functions") -> Json:
    """Runs a function of one of the peer_*.py files in a new process."""
    program = ROOT / f"bench/{module}.py"
    command = [peer_python(), "-I", str(program), function, json.dumps(arguments, default=str)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{function} failed:\n{done.stderr}")
    return json.loads(done.stdout)
