"""Starts, watches and stops programs."""

import contextlib
import itertools
import os
import secrets
import shlex
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Self

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 60.0


def wait_for[T](condition: Callable[[], T | None], what: str, patience: float = PATIENCE) -> T:
    """Returns the condition's first true value."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {patience:.0f} s for {what}")
        time.sleep(0.1)
    return value


# Below those that the kernel gives to outgoing connections, one of which could take a port before its server does.
PORTS = range(10_000, 32_000)
PORTS_IN_TURN = itertools.islice(itertools.cycle(PORTS), secrets.randbelow(len(PORTS)), None)


def free_port() -> int:
    for port in itertools.islice(PORTS_IN_TURN, len(PORTS)):
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise RuntimeError("no port is free")


def plain_environment() -> dict[str, str]:
    """Ours, without the user's proxies, tokens and models."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.lower().endswith("_proxy") and not name.startswith(("WATCHWORD_", "HF_"))
    }


def output_of(*command: object) -> str:
    words = list(map(str, command))
    done = subprocess.run(words, capture_output=True, text=True, env=plain_environment(), timeout=10 * PATIENCE)
    if done.returncode != 0:
        raise RuntimeError(f"{shlex.join(words)} failed: {done.stderr}")
    return done.stdout


def ffmpeg(*arguments: object) -> str:
    return output_of("ffmpeg", "-nostdin", "-v", "error", "-y", *arguments)


def peak_memory(pid: int) -> float:
    """In MiB."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


class Process:
    """A program in the background, with its output kept. It is stopped when its `with` block ends."""

    def __init__(self, *command: object, folder: Path | None = None, environment: Mapping[str, str] | None = None):
        self._log = tempfile.NamedTemporaryFile("ab")  # noqa: SIM115
        self.process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=environment or plain_environment(),
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._log.close()

    @property
    def log(self) -> str:
        return Path(self._log.name).read_text(errors="replace")

    def wait_for_log(self, text: str) -> None:
        try:
            wait_for(lambda: text in self.log or self.process.poll() is not None, repr(text))
        finally:
            if text not in self.log:
                self.stop()
                raise RuntimeError(f"{self.process.args!r} did not say {text!r}:\n{self.log}")

    def stop(self) -> int:
        """Sends SIGTERM, and returns the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()
