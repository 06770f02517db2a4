"""A PostgreSQL server of our own, on loopback."""

import itertools
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from bench.support.processes import PATIENCE, ROOT, Process, free_port, output_of


class Postgres:
    def __init__(self) -> None:
        self.port = free_port()
        self._folder = tempfile.TemporaryDirectory()
        self._numbers = itertools.count()
        self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop(signal.SIGQUIT)
        self._folder.cleanup()

    @property
    def pid(self) -> int:
        return self._server.process.pid

    def url(self, name: str) -> str:
        return f"postgresql://watchword@127.0.0.1:{self.port}/{name}"

    def create(self) -> str:
        """Gives the URL of a new, empty database."""
        name = f"store{next(self._numbers)}"
        psql(self.url("postgres"), f"CREATE DATABASE {name}")
        return self.url(name)

    @contextmanager
    def outage(self) -> Iterator[None]:
        """It stops as in a crash."""
        self._stop(signal.SIGQUIT)
        try:
            yield
        finally:
            self._start()

    def _start(self) -> None:
        self._server = Process(ROOT / "scripts/postgres.sh", self._folder.name, self.port)
        self._server.wait_for_log("ready to accept connections")

    def _stop(self, how: signal.Signals) -> None:
        with self._server:
            self._server.process.send_signal(how)
            self._server.process.wait(PATIENCE)


def psql(url: str, *statements: str) -> str:
    return output_of(
        "psql", "-XqAt", "-v", "ON_ERROR_STOP=1", url, *[f"--command={each}" for each in statements]
    ).strip()
