"""A second folder for footage, which can be taken away as a share is, and kills while footage moves to it."""

import hashlib
import random
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.support.footage import ALL_TIME
from bench.support.processes import wait_for
from bench.support.program import Json, Server, watchword


@contextmanager
def taken_away(share: Path) -> Iterator[None]:
    """Leaves an empty mount point, and fails if anything is written under it."""
    elsewhere = share.rename(share.with_suffix(".away"))
    share.mkdir()
    yield
    share.rmdir()
    elsewhere.rename(share)


def filed(folder: Path) -> dict[str, str]:
    """The checksum of each finished recording, by its place in the folder."""
    return {
        str(file.relative_to(folder)): hashlib.sha256(file.read_bytes()).hexdigest()
        for file in folder.glob("*/*/*.mp4")
    }


def starts(server: Server) -> list[tuple[str, str]]:
    return [(each["camera"], each["start"]) for each in server.get("/api/v1/recordings", **ALL_TIME)["recordings"]]


def kill_while_moving(folder: Path, cameras: Json, kills: int, seed: int = 1) -> dict[str, int]:
    """Before each start, all that has moved is put back, so that there is much to move when the kill comes."""
    chance, share = random.Random(seed), folder / "share"
    first, second = folder / "data/recordings", share / "watchword-footage"
    second.mkdir(parents=True)
    recorded = {name: camera | {"record": "continuous"} for name, camera in cameras.items()}
    settings = {"cameras": recorded, "storage": {"second": {"path": str(share), "after": "1s"}}}
    known: dict[str, str] = {}
    counts = {"kills": kills, "in mid-move": 0, "while away": 0}
    for number in range(kills):
        for name in filed(second):
            if not (first / name).exists():
                (first / name).parent.mkdir(exist_ok=True)
                shutil.move(second / name, first / name)
        (second / "moving.part").unlink(missing_ok=True)
        with Server(folder, configuration=settings) as server:
            wait_for(lambda: starts(server), "footage")
            waiting = len(list(first.glob("*/*/*.mp4")))
            left, limit = chance.randrange(max(waiting, 1)), time.monotonic() + 3
            while (not waiting or len(list(first.glob("*/*/*.mp4"))) > left + 1) and time.monotonic() < limit:
                time.sleep(0.0005)
            if number % 5 == 4:
                with taken_away(share):
                    time.sleep(1.5)
                    server.process.kill()
                    server.process.wait()
                counts["while away"] += 1
            server.process.kill()
        here, there = filed(first), filed(second)
        counts["in mid-move"] += (second / "moving.part").exists() or bool(here.keys() & there.keys())
        lost = [name for name, checksum in known.items() if (there | here).get(name) != checksum]
        if lost:
            raise RuntimeError(f"after kill {number + 1}, these are lost or changed: {lost}")
        known = there | here

    with Server(folder, configuration={"storage": settings["storage"]}) as server:
        wait_for(lambda: not [*first.glob("*/*/*.mp4"), *first.glob("*/*.mp4")], "all footage to move")
        listed = starts(server)
    watchword("check", "--deep", "--data", folder / "data")
    moved = filed(second)
    return counts | {
        "recordings": len(moved),
        "lost": len(known.items() - moved.items()),
        "doubled or unlisted": abs(len(listed) - len(moved)) + len(listed) - len(set(listed)),
    }
