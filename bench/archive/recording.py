"""Recording under kills, overload and failures, and its cost. Each benchmark yields a table's rows, heading first."""

import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from bench.camera.online import busy_clip
from bench.overload.uploads import excerpts
from bench.support.accuracy import MIDDLE_LINE, MODELS
from bench.support.cameras import RtspServer
from bench.support.crashes import crash
from bench.support.footage import ALL_TIME, is_run_of_loop, picture_hashes, probe, save_clip, talking_clip
from bench.support.postgres import Postgres
from bench.support.processes import ffmpeg, wait_for
from bench.support.program import Json, Server, camera_path
from bench.support.second_folder import kill_while_moving
from bench.support.small_disk import CrampedServer
from bench.support.uploads import capacity_of
from bench.support.whisper import JFK, whisper_folder
from bench.vision.offline import HEADING, Rows

KILLS = 50
TROUBLE_SECONDS = 60


@contextmanager
def talking_camera(picture: str = "") -> Iterator[tuple[Path, Path, Json]]:
    """A folder, the clip, and the settings of a camera that shows it and is recorded."""
    with tempfile.TemporaryDirectory() as name, RtspServer(folder := Path(name)) as rtsp:
        clip = talking_clip(folder / "talking.mkv", picture)
        with rtsp.publish("gate", clip):
            yield (
                folder,
                clip,
                {"url": rtsp.url("gate"), "record": "continuous", "labels": ["unknown"], "lines": MIDDLE_LINE},
            )


def add_speech(clip: Path, seconds: int, file: Path) -> None:
    sources = "-stream_loop", -1, "-i", clip, "-stream_loop", -1, "-i", JFK
    ffmpeg(*sources, "-t", seconds, "-c:v", "copy", "-c:a", "pcm_alaw", "-ar", 8000, file)


def kills() -> Rows:
    """SIGKILL at a random moment in the 8 s after the start, with two cameras, on one data folder that is pruned.

    After each, a new server lists the recordings, and FFmpeg decodes each as a clip and as a file.
    """
    chance = random.Random(1)
    with talking_camera() as (folder, _, camera):
        configuration = {"cameras": {"gate": camera, "yard": camera}, "storage": {"max_size": "16MB"}}
        outcomes = [crash(folder, configuration, chance.uniform(0, 8)) for _ in range(KILLS)]
    losses = [each.seconds_lost for each in outcomes if each.seconds_lost is not None]
    yield HEADING
    yield (
        "Recordings that do not decode",
        0,
        f"{sum(e.undecodable for e in outcomes)} of {sum(e.recordings for e in outcomes)}",
    )
    yield (
        f"Footage lost in {len(losses)} kills with a camera online: median, most",
        "≤ 2 s",
        f"{statistics.median(losses):.2f}, {max(losses):.2f} s",
    )
    yield "Announced events lost", 0, f"{sum(e.events_lost for e in outcomes)} of {sum(e.events for e in outcomes)}"


def stall() -> Rows:
    """The busy camera with sound for 60 s, while every sweep hangs for a minute and six clients saturate speech.

    The recording is decoded, and compared picture by picture with what was sent, from the keyframe that was joined.
    """
    detector = {"region": {"enabled": False}, "sweep": {"delay": "1m"}}
    configuration = {"detector": detector, "speech": {"model": str(whisper_folder("tiny"))}}
    with (
        tempfile.TemporaryDirectory() as name,
        RtspServer(folder := Path(name)) as rtsp,
        Server(folder, "--models", MODELS, configuration=configuration) as server,
    ):
        sent, requests = folder / "sent.mkv", excerpts(3, 60)
        add_speech(busy_clip(), TROUBLE_SECONDS, sent)
        server.wait_for_models()
        with rtsp.publish("gate", sent, TROUBLE_SECONDS) as publisher:
            server.put("gate", url=rtsp.url("gate"), record="continuous", transcribe=True)
            rate = capacity_of(server, requests, TROUBLE_SECONDS)
            publisher.process.wait()
        wait_for(lambda: not server.get(camera_path("gate"))["recorder"]["active"], "the recording to end")
        clip = save_clip(server, "gate", folder / "clip.mp4")
        recorded, offered = picture_hashes(clip), server.stage("gate", "record")["offered"]
        lengths = ", ".join(f"{float(stream['duration']):.2f}" for stream in probe(clip)["streams"])
        yield HEADING
        yield "Speech clips a second, beside it", "", f"{rate:.1f}"
        yield "Pictures recorded, of those received", "all", f"{len(recorded)} of {offered}"
        yield "They are the last that were sent, in order", True, recorded == picture_hashes(sent)[-len(recorded) :]
        yield "Seconds of picture and of sound", "equal", lengths


def after_trouble(server: Server, folder: Path, clip: Path) -> tuple[object, ...]:
    def is_well() -> bool:
        stats, recorder = server.get("/api/v1/stats"), server.get(camera_path("gate"))["recorder"]
        return not any(
            [recorder["error"], stats["storage"]["error"], stats["database"]["error"], stats["database"]["spooled"]]
        )

    ended = time.monotonic()
    wait_for(is_well, "the recovery")
    recovery = time.monotonic() - ended
    server.patch("gate", enabled=False)
    time.sleep(3)
    events, recorded = server.events(), picture_hashes(save_clip(server, "gate", folder / "clip.mp4"))
    distinct = {(each["type"], each["time"], each.get("track")) for each in events}
    return (
        f"{recovery:.1f} s",
        f"{len(recorded)} of {server.stage('gate', 'record')['offered']}",
        is_run_of_loop(recorded, picture_hashes(clip)),
        f"{len(distinct)} of {server.stage(None, 'events')['offered']}",
        len(events) - len(distinct),
    )


def trouble() -> Rows:
    """One camera, through 60 s of each failure. All footage is starred, so nothing can be pruned to make room."""
    yield "Failure", "Well again after", "Pictures recorded", "In order", "Events stored", "Duplicates"
    in_order = "-bf 0"  # With B-frames, stopping the camera leaves a hole among its last pictures.
    with (
        talking_camera(in_order) as (folder, clip, camera),
        CrampedServer(folder, 128, {"cameras": {"gate": camera}}) as cramped,
    ):
        cramped.http.post("/api/v1/stars", json={"camera": "gate", **ALL_TIME}).raise_for_status()
        cramped.wait_for_frames("gate", 50)
        cramped.fill()
        time.sleep(TROUBLE_SECONDS)
        cramped.make_room()
        yield "Another program fills the disk, a tmpfs", *after_trouble(cramped, folder, clip)
    with (
        talking_camera(in_order) as (folder, clip, camera),
        Postgres() as postgres,
        Server(folder, configuration={"cameras": {"gate": camera}, "database": postgres.create()}) as server,
    ):
        server.wait_for_frames("gate", 50)
        with postgres.outage():
            time.sleep(TROUBLE_SECONDS)
        yield "PostgreSQL crashes", *after_trouble(server, folder, clip)


def recording_seconds(process: psutil.Process) -> float:
    """The CPU time of the threads that write, sync and prune."""
    tasks = Path(f"/proc/{process.pid}/task").iterdir()
    ours = (task for task in tasks if (task / "comm").read_text().startswith("record"))
    return sum(int((task / "schedstat").read_text().split()[0]) for task in ours) / 1e9


def cost() -> Rows:
    """Four busy 4 Mbit/s cameras with G.711 sound, for 65 s a row. A small still stream is analysed in their place.

    The figures are in percent of a core for each camera.
    """
    yield "Mode", "The whole server", "The recording threads"
    count, seconds = 4, 65
    with tempfile.TemporaryDirectory() as name, RtspServer(folder := Path(name)) as rtsp:
        main, still = folder / "main.mkv", folder / "still.mp4"
        add_speech(busy_clip(), 30, main)
        ffmpeg("-f", "lavfi", "-i", "color=gray:s=160x90:r=5:d=10", "-g", 5, "-bf", 0, still)
        no_detector = {"region": {"enabled": False}, "sweep": {"enabled": False}}
        with rtsp.publish("main", main), rtsp.publish("still", still):
            for mode in "manual", "continuous":
                camera = {"url": rtsp.url("main"), "analysis_url": rtsp.url("still"), "record": mode}
                cameras = dict.fromkeys(map(str, range(count)), camera)
                with Server(folder, configuration={"cameras": cameras, "detector": no_detector}) as server:
                    server.wait_for_frames("0", 25)
                    process = psutil.Process(server.process.pid)
                    before = recording_seconds(process)
                    whole = process.cpu_percent(seconds) / count
                    yield mode, f"{whole:.2f}", f"{100 * (recording_seconds(process) - before) / seconds / count:.2f}"


def moves() -> Rows:
    """SIGKILL while four cameras' footage moves to a second folder. Every fifth time, that is taken away first."""
    with tempfile.TemporaryDirectory() as name, RtspServer(Path(name)) as rtsp:
        clip = Path(name, "small.mp4")
        ffmpeg("-f", "lavfi", "-i", "testsrc=s=160x90:r=10:d=60", "-pix_fmt", "yuv420p", "-g", 5, clip)
        with rtsp.publish("small", clip):
            counts = kill_while_moving(Path(name), {camera: {"url": rtsp.url("small")} for camera in "abcd"}, KILLS)
    yield tuple(heading.capitalize() for heading in counts)
    yield tuple(counts.values())
