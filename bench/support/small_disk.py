"""A server whose data folder is a small tmpfs, which only that server and its parent see. It needs no root."""

import contextlib
import subprocess
from pathlib import Path

from bench.support.program import Json, Server


def can_mount() -> bool:
    return (
        subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "small", "/mnt"], capture_output=True).returncode == 0
    )


class CrampedServer(Server):
    def __init__(self, folder: Path, megabytes: int, configuration: Json, share_megabytes: int = 0):
        """With `share_megabytes`, there is a second small disk at `share`."""
        (folder / "data").mkdir()
        mount = f'mount -t tmpfs -o size={megabytes}m small data && exec "$@"'
        if share_megabytes:
            (folder / "share").mkdir()
            mount = f"mount -t tmpfs -o size={share_megabytes}m small share && {mount}"
        super().__init__(folder, configuration=configuration, launcher=["unshare", "-rm", "sh", "-c", mount, "sh"])
        self.data = Path(f"/proc/{self.process.pid}/cwd/data")

    def fill(self) -> None:
        """Takes all the free space, as another program might."""
        with contextlib.suppress(OSError), (self.data / "ballast").open("ab", buffering=0) as ballast:
            while ballast.write(bytes(4096)):
                pass

    def make_room(self) -> None:
        (self.data / "ballast").unlink()
