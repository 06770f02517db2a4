"""Nodes on one database, behind HAProxy with the configuration that is shipped."""

import csv
import os
import shutil
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

import httpx

from bench.support.processes import PATIENCE, ROOT, Process, free_port, plain_environment, wait_for
from bench.support.program import Json, Server, camera_path

HAPROXY_FILE = ROOT / "deploy/haproxy.cfg"
NAMES = ["node1", "node2", "node3"]


def installed_haproxy() -> str | None:
    return shutil.which("haproxy", path=f"{os.environ['PATH']}:/usr/sbin")


class Balancer(Process):
    def __init__(self, ports: dict[str, dict[str, int]], file: Path = HAPROXY_FILE):
        self.port, self.grpc, self._stats = free_port(), f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
        addresses = {"FRONT": f"127.0.0.1:{self.port}", "GRPC_FRONT": self.grpc, "STATS": self._stats}
        for number, own in enumerate(ports.values(), 1):
            addresses[f"NODE{number}"] = f"127.0.0.1:{own['http']}"
            addresses[f"GRPC{number}"] = f"127.0.0.1:{own['grpc']}"
            addresses[f"AGENT{number}"] = str(own["agent"])
        environment = plain_environment() | {f"WATCHWORD_{name}": value for name, value in addresses.items()}
        super().__init__(installed_haproxy(), "-W", "-f", file, environment=environment)
        self.wait_for_log("Loading success")
        self.origin = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.origin, timeout=PATIENCE, trust_env=False)

    def __exit__(self, *_: object) -> None:
        self.http.close()
        super().__exit__()

    def servers(self, backend: str = "speech") -> dict[str, dict[str, str]]:
        """HAProxy's own figures, such as `status`, `weight` and `stot`."""
        rows = csv.DictReader(httpx.get(f"http://{self._stats}/;csv", trust_env=False).text.splitlines())
        return {row["svname"]: row for row in rows if row["# pxname"] == backend and row["svname"] in NAMES}

    def wait_for_speech(self, *names: str) -> None:
        def serving() -> bool:
            rows = self.servers()
            return all(rows[name]["status"] == "UP" and rows[name]["agent_status"].endswith("L7OK") for name in names)

        wait_for(serving, f"HAProxy to use {names}")


class Cluster:
    """`nodes` holds those that run, by name. All have the same `configuration`."""

    def __init__(self, folder: Path, database: str, count: int = 3, **configuration: Json):
        self.folder, self.database, self.configuration = folder, database, configuration
        self.ports = {name: {kind: free_port() for kind in ["http", "agent", "grpc"]} for name in NAMES}
        self.nodes: dict[str, Server] = {}
        self.on_start: Callable[[Server], object] = id
        self._stack = ExitStack()
        self._count = count

    def __enter__(self) -> Self:
        try:
            for name in NAMES[: self._count]:
                self.start(name)
        except BaseException:
            self._stack.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def start(self, name: str, *arguments: object, launcher: Sequence[str] = (), **changes: Json) -> Server:
        folder, ports = self.folder / name, self.ports[name]
        folder.mkdir(exist_ok=True)
        own: Json = (
            {"node": name, "database": self.database, "cluster": {"agent": ports["agent"]}}
            | self.configuration
            | changes
        )
        if "speech" in own:
            own["speech"] = own["speech"] | {"grpc": ports["grpc"]}
        node = self._stack.enter_context(
            Server(folder, *arguments, configuration=own, launcher=launcher, port=ports["http"])
        )
        self._stack.callback(node.process.kill)
        self.on_start(node)
        self.nodes[name] = node
        return node

    def balancer(self, file: Path = HAPROXY_FILE) -> Balancer:
        return self._stack.enter_context(Balancer(self.ports, file))

    def kill(self, name: str) -> None:
        process = self.nodes.pop(name).process
        process.kill()
        process.wait()

    @contextmanager
    def frozen(self, name: str) -> Iterator[None]:
        node = self.nodes.pop(name)
        node.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            node.process.send_signal(signal.SIGCONT)
            self.nodes[name] = node

    def any(self, but: str = "") -> Server:
        return next(node for name, node in self.nodes.items() if name != but)

    def owner(self, camera: str) -> str:
        """Waits until all nodes agree that a running one has the camera online."""

        def agreed() -> str | None:
            replies = [node.http.get(camera_path(camera)).json() for node in self.nodes.values()]
            (owner, state), *others = {(reply.get("node"), reply.get("state")) for reply in replies}
            return owner if not others and state == "online" and owner in self.nodes else None

        return wait_for(agreed, f"a node to run {camera}")
