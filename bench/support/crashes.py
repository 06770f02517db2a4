"""Kills a recording server, and looks at what the next one finds."""

import json
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from websockets.exceptions import ConnectionClosed

from bench.support.footage import complaints, files_of, recordings, save_clip, seconds_of
from bench.support.processes import wait_for
from bench.support.program import Json, Server, watchword


@dataclass
class Aftermath:
    recordings: int
    undecodable: int
    events: int
    events_lost: int
    seconds_lost: float | None  # None if no camera had come online.


def crash(folder: Path, configuration: Json, seconds: float, after_footage: bool = False) -> Aftermath:
    """Only what this run recorded is decoded. An event counts as acknowledged once the live feed has told of it."""
    started = time.time()
    with Server(folder, configuration=configuration) as server, server.live() as feed:
        if after_footage:
            wait_for(lambda: any(seconds_of(each["end"]) > started for each in recordings(server)), "footage")
        time.sleep(seconds)
        killed = time.time()
        server.process.kill()
        told = []
        with suppress(ConnectionClosed):
            for message in map(json.loads, feed):
                if message["kind"] == "event":
                    told.append(message["event"])
    with (
        Server(folder, configuration=configuration | {"cameras": {}}) as server,
        tempfile.TemporaryDirectory() as clips,
    ):
        listed = [each for each in recordings(server) if seconds_of(each["end"]) > started]
        spans = [(each["camera"], {"from": each["start"], "to": each["end"]}) for each in listed]
        spoiled = [complaints(save_clip(server, camera, Path(clips) / "clip.mp4", span)) for camera, span in spans]
        stored = {event["id"]: event for event in server.events()}
    watchword("check", "--data", folder / "data", "--deep")
    spoiled += [complaints(file) for file in files_of(folder / "data") if file.stat().st_mtime > started]

    online = [event for event in stored.values() if event["type"] == "camera.online"]
    reached = {each["camera"]: seconds_of(each["time"]) for each in online if seconds_of(each["time"]) > started}
    reached |= {each["camera"]: seconds_of(each["end"]) for each in listed}
    lost = [event for event in told if stored.get(event["id"], {}).get("time") != event["time"]]
    return Aftermath(
        len(listed), sum(map(bool, spoiled)), len(told), len(lost), killed - min(reached.values()) if reached else None
    )
